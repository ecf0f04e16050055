#include "core/store/history_store.h"

#include "core/store/check_store.h"
#include "core/store/query.h"
#include "core/store/run_reader.h"

namespace latlab {

void HistoryStore::addPeaks(std::int64_t id, const Peaks& peaks) {
    Query insert(sql(), "INSERT INTO peaks (run, position, max_ns) VALUES (?, ?, ?) ON CONFLICT "
                        "DO UPDATE SET max_ns = max(max_ns, excluded.max_ns)");
    for (const auto& [position, maxNs] : peaks) {
        insert.execWith(id, position, maxNs);
    }
}

std::vector<History> HistoryStore::histories(std::int64_t sinceMs) {
    const std::string ownRuns = " FROM runs JOIN run_targets t ON t.run = id AND t.position = 0 "
                                "WHERE NOT received AND deleted_at IS NULL";
    std::vector<History> histories;
    std::map<std::string, std::size_t> places;
    Query latest(sql(), "SELECT max(id)" + ownRuns + " GROUP BY t.name");
    while (latest.executeStep()) {
        const std::int64_t id = latest.integer(0);
        Run run = RunReader(database()).readRun(id, RunReader::Detail::Statistics);
        run.checks = CheckStore(database()).readChecks(id);
        run.state = RunReader(database()).isAbandoned(id) ? RunState::Interrupted : run.state;
        const bool isFollowed = run.state == RunState::Running && locks().isClaimed(id);
        places[run.target] = histories.size();
        histories.push_back({std::move(run), isFollowed});
    }
    Query run(sql(),
              "SELECT * FROM (SELECT id, t.name, test, CAST(round((julianday(started_at) "
              "- 2440587.5) * 86400000) AS INTEGER) AS start_ms, elapsed_ns / 1000000 AS "
              "length_ms" +
                  ownRuns +
                  ") WHERE start_ms + length_ms > ? AND id NOT IN (SELECT run FROM trials) "
                  "ORDER BY start_ms",
              sinceMs);
    Query peak(sql(), "SELECT position, max_ns FROM peaks WHERE run = ? AND "
                      "position BETWEEN ? AND ? ORDER BY position");
    constexpr std::int64_t windowMs = peakWindowNs / 1'000'000;
    while (run.executeStep()) {
        const auto place = places.find(run.text(1));
        if (place == places.end() || histories[place->second].latest.plan.test != run.text(2)) {
            continue;
        }
        const std::int64_t startMs = run.integer(3);
        const std::int64_t lengthMs = run.integer(4);
        peak.bindAll(run.integer(0), std::max<std::int64_t>(sinceMs - startMs, 0) / windowMs,
                     lengthMs / windowMs);
        while (peak.executeStep()) {
            const std::int64_t fromMs = peak.integer(0) * windowMs;
            histories[place->second].peaks.push_back(
                {startMs + fromMs, startMs + std::min(fromMs + windowMs, lengthMs),
                 peak.integer(1)});
        }
        peak.reset();
    }
    return histories;
}

} // namespace latlab
