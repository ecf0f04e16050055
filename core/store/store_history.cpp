// Each run's worst sample in each five minutes, and the targets' histories that they make.
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

void Store::addPeaks(std::int64_t id, const Peaks& peaks) {
    SQLite::Statement insert(
        *m_database, "INSERT INTO peaks (run, position, max_ns) VALUES (?, ?, ?) ON CONFLICT "
                     "DO UPDATE SET max_ns = max(max_ns, excluded.max_ns)");
    for (const auto& [position, maxNs] : peaks) {
        SQLite::bind(insert, id, position, maxNs);
        insert.exec();
        insert.reset();
    }
}

std::vector<History> Store::histories(std::int64_t sinceMs) {
    const std::string ownRuns = " FROM runs JOIN run_targets t ON t.run = id AND t.position = 0 "
                                "WHERE NOT received AND deleted_at IS NULL";
    std::vector<History> histories;
    std::map<std::string, std::size_t> places;
    SQLite::Statement latest(*m_database, "SELECT max(id)" + ownRuns + " GROUP BY t.name");
    while (latest.executeStep()) {
        const std::int64_t id = latest.getColumn(0).getInt64();
        Run run = readRun(id, Detail::Figures);
        run.checks = readChecks(id);
        run.state = isAbandoned(id) ? RunState::Interrupted : run.state;
        const bool isFollowed = run.state == RunState::Running && m_locks.isClaimed(id);
        places[run.target] = histories.size();
        histories.push_back({std::move(run), isFollowed});
    }
    SQLite::Statement run(
        *m_database, "SELECT * FROM (SELECT id, t.name, test, CAST(round((julianday(started_at) "
                     "- 2440587.5) * 86400000) AS INTEGER) AS start_ms, elapsed_ns / 1000000 AS "
                     "length_ms" +
                         ownRuns +
                         ") WHERE start_ms + length_ms > ? AND id NOT IN (SELECT run FROM trials) "
                         "ORDER BY start_ms");
    run.bind(1, sinceMs);
    SQLite::Statement peak(*m_database, "SELECT position, max_ns FROM peaks WHERE run = ? AND "
                                        "position BETWEEN ? AND ? ORDER BY position");
    constexpr std::int64_t windowMs = peakWindowNs / 1'000'000;
    while (run.executeStep()) {
        const auto place = places.find(run.getColumn(1).getString());
        if (place == places.end() ||
            histories[place->second].latest.plan.test != run.getColumn(2).getString()) {
            continue;
        }
        const std::int64_t startMs = run.getColumn(3).getInt64();
        const std::int64_t lengthMs = run.getColumn(4).getInt64();
        SQLite::bind(peak, run.getColumn(0).getInt64(),
                     std::max<std::int64_t>(sinceMs - startMs, 0) / windowMs, lengthMs / windowMs);
        while (peak.executeStep()) {
            const std::int64_t fromMs = peak.getColumn(0).getInt64() * windowMs;
            histories[place->second].peaks.push_back(
                {startMs + fromMs, startMs + std::min(fromMs + windowMs, lengthMs),
                 peak.getColumn(1).getInt64()});
        }
        peak.reset();
    }
    return histories;
}

} // namespace latlab
