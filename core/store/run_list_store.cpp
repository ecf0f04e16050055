#include "core/store/run_list_store.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/analysis/verdict.h"
#include "core/store/query.h"
#include "core/store/run_reader.h"
#include "core/store/sqlite_file.h"

namespace latlab {

std::vector<RunSummary> RunListStore::listRuns() {
    std::map<std::int64_t, std::string> experimentNames;
    for (Query named(sql(), "SELECT id, json_extract(plan, '$.name') FROM experiments");
         named.executeStep();) {
        experimentNames[named.integer(0)] = printable(named.text(1));
    }
    Query row(sql(), "SELECT id, runs.name, tags, notes, started_at, test, t.name, received, "
                     "json_extract(facts, '$.hostname'), json_extract(facts, '$.kernel_release'), "
                     "origin = 'imported', state, elapsed_ns, "
                     "(SELECT group_concat(json_extract(value, '$.id')) FROM json_each(warnings)), "
                     "max_ns, deadline_ns, max_is_lower_bound, json_extract(facts, "
                     "'$.source_time'), verdict, verdict_quantity, experiment, "
                     "json_extract(settings, '$.allow_misses') FROM runs LEFT JOIN "
                     "trials ON trials.run = id LEFT JOIN run_targets t "
                     "ON t.run = id AND position = 0 WHERE deleted_at IS NULL ORDER BY id DESC");
    const auto text = [&](int column) { return printable(row.text(column)); };
    std::vector<RunSummary> runs;
    std::vector<std::size_t> unjudged; // still running, or in an older read-only file
    while (row.executeStep()) {
        std::vector<std::string> warnings = split(text(13), ',');
        std::ranges::stable_partition(warnings,
                                      [](const auto& id) { return id != "virtual-machine"; });
        runs.push_back(
            {row.integer(0),
             {text(1), parseTags(row.text(2)), checkedNotes(row.text(3))},
             text(4),
             text(5),
             targetLabel(text(6), row.integer(7) != 0, text(8)),
             text(9),
             row.integer(10) != 0,
             RunReader::storedState(row.text(11)),
             row.integer(12),
             join(warnings, ", "),
             row.isColumnNull(14) ? std::nullopt : std::optional(row.integer(14)),
             row.isColumnNull(15) ? std::nullopt : std::optional(Nanoseconds(row.integer(15))),
             row.integer(16) != 0,
             row.integer(10) == 0 || !row.isColumnNull(17),
             row.text(18) == verdictName(Verdict::Met)      ? Verdict::Met
             : row.text(18) == verdictName(Verdict::Missed) ? Verdict::Missed
                                                            : Verdict::None,
             text(19),
             false,
             row.integer(20),
             experimentNames[row.integer(20)],
             text(21)});
        if (runs.back().hasDeadline() && row.isColumnNull(18)) {
            unjudged.push_back(runs.size() - 1);
        }
    }
    for (RunSummary& run : runs) {
        if (run.state == RunState::Running && RunReader(database()).isAbandoned(run.id)) {
            run.state = RunState::Interrupted;
        }
    }
    for (const std::size_t position : unjudged) {
        RunSummary& summary = runs[position];
        Run run = RunReader(database()).readRun(summary.id, RunReader::Detail::Statistics);
        run.state = brokeOff(summary.state) ? summary.state : run.state;
        const Judgement judgement = judgementOf(run);
        summary.verdict = judgement.verdict;
        summary.quantity = judgement.quantity;
        summary.isMetSoFar = judgement.isMetSoFar();
    }
    return runs;
}

void RunListStore::relabel(std::int64_t id, const RunLabels& labels) {
    executeSql(sql(), "UPDATE runs SET name = ?, tags = ?, notes = ? WHERE id = ?", labels.name,
               join(labels.tags, ","), labels.notes, id);
}

void RunListStore::deleteRuns(const std::vector<std::int64_t>& ids) {
    for (const std::int64_t id : ids) {
        Query detached(
            sql(),
            "SELECT 1 FROM detached_runs JOIN runs ON id = run WHERE run = ? AND state = 'running'",
            id);
        if (locks().isClaimed(id) || detached.executeStep()) {
            throw usageFailure("run-in-progress",
                               "Run " + std::to_string(id) + " is still in progress.",
                               "Stop it first. On the Dashboard, you can also abandon a run whose "
                               "target is gone.");
        }
    }
    executeSql(sql(),
               "UPDATE runs SET deleted_at = strftime('%s') WHERE id IN "
               "(SELECT value FROM json_each(?))",
               dumped(ids));
}

void RunListStore::restoreRuns(const std::vector<std::int64_t>& ids) {
    const int restored = executeSql(
        sql(), "UPDATE runs SET deleted_at = NULL WHERE id IN (SELECT value FROM json_each(?))",
        dumped(ids));
    if (restored < std::ssize(ids)) {
        throw usageFailure("no-such-run", "Not every deleted run could be restored.",
                           "A run is gone once it has been deleted for a day.");
    }
}

void RunListStore::purgeRuns(const std::vector<std::int64_t>& ids) {
    const int purged =
        executeSql(sql(),
                   "DELETE FROM runs WHERE deleted_at IS NOT NULL AND (deleted_at < "
                   "strftime('%s') - 86400 OR id IN (SELECT value FROM json_each(?)))",
                   dumped(ids));
    if (purged > 0) {
        returnFreeSpace(sql());
    }
}

std::optional<std::int64_t> RunListStore::lastRunOn(const std::string& target) {
    Query row(
        sql(),
        "SELECT run FROM run_targets t JOIN runs ON id = run WHERE t.name = ? AND position = 0 "
        "AND NOT received AND deleted_at IS NULL ORDER BY run DESC LIMIT 1",
        target);
    return row.executeStep() ? std::optional(row.integer(0)) : std::nullopt;
}

} // namespace latlab
