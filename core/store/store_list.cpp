// The list of runs, and keeping it in order: labels, deleting and undoing that.
#include "agent/protocol/json.h"
#include "agent/protocol/text.h"
#include "core/analysis/verdict.h"
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {

std::pair<std::int64_t, std::int64_t> Store::revision() {
    return {m_database->execAndGet("PRAGMA data_version").getInt64(),
            m_database->getTotalChanges()};
}

std::vector<RunSummary> Store::listRuns() {
    SQLite::Statement row(
        *m_database,
        "SELECT id, runs.name, tags, notes, started_at, test, t.name, received, "
        "json_extract(facts, '$.hostname'), json_extract(facts, '$.kernel_release'), "
        "origin = 'imported', state, elapsed_ns, "
        "(SELECT group_concat(json_extract(value, '$.id')) FROM json_each(warnings)), "
        "max_ns, deadline_ns, max_is_lower_bound, json_extract(facts, "
        "'$.source_time'), verdict, verdict_quantity FROM runs LEFT JOIN run_targets t "
        "ON t.run = id AND position = 0 WHERE deleted_at IS NULL ORDER BY id DESC");
    const auto raw = [&](int column) { return row.getColumn(column).getString(); };
    const auto text = [&](int column) { return printable(raw(column)); };
    const auto number = [&](int column) { return row.getColumn(column).getInt64(); };
    std::vector<RunSummary> runs;
    std::vector<std::size_t> unjudged; // going on, or in an older file that cannot be written
    while (row.executeStep()) {
        std::vector<std::string> warnings = split(text(13), ',');
        std::ranges::stable_partition(warnings,
                                      [](const auto& id) { return id != "virtual-machine"; });
        runs.push_back(
            {number(0),
             {text(1), parseTags(raw(2)), checkedNotes(raw(3))},
             text(4),
             text(5),
             targetLabel(text(6), number(7) != 0, text(8)),
             text(9),
             number(10) != 0,
             storedState(raw(11)),
             number(12),
             join(warnings, ", "),
             row.isColumnNull(14) ? std::nullopt : std::optional(number(14)),
             row.isColumnNull(15) ? std::nullopt : std::optional(Nanoseconds(number(15))),
             number(16) != 0,
             number(10) == 0 || !row.isColumnNull(17),
             raw(18) == verdictName(Verdict::Met)      ? Verdict::Met
             : raw(18) == verdictName(Verdict::Missed) ? Verdict::Missed
                                                       : Verdict::None,
             text(19)});
        if (runs.back().deadline && row.isColumnNull(18)) {
            unjudged.push_back(runs.size() - 1);
        }
    }
    for (RunSummary& run : runs) {
        if (run.state == RunState::Running && isAbandoned(run.id)) {
            run.state = RunState::Interrupted;
        }
    }
    for (const std::size_t position : unjudged) {
        RunSummary& summary = runs[position];
        Run run = readRun(summary.id, Detail::Figures);
        run.state = brokeOff(summary.state) ? summary.state : run.state;
        const Judgement judgement = judgementOf(run);
        summary.verdict = judgement.verdict;
        summary.quantity = judgement.quantity;
        summary.isMetSoFar = judgement.isMetSoFar();
    }
    return runs;
}

void Store::relabel(std::int64_t id, const RunLabels& labels) {
    SQLite::Statement update(*m_database,
                             "UPDATE runs SET name = ?, tags = ?, notes = ? WHERE id = ?");
    SQLite::bind(update, labels.name, join(labels.tags, ","), labels.notes, id);
    update.exec();
}

void Store::deleteRuns(const std::vector<std::int64_t>& ids) {
    for (const std::int64_t id : ids) {
        SQLite::Statement detached(*m_database, "SELECT 1 FROM detached_runs JOIN runs ON id = run "
                                                "WHERE run = ? AND state = 'running'");
        detached.bind(1, id);
        if (m_locks.isClaimed(id) || detached.executeStep()) {
            throw usageFailure(
                "run-in-progress", "Run " + std::to_string(id) + " is still going on.",
                "Stop it first. The Overview page can also give up on one whose target is gone.");
        }
    }
    SQLite::Statement update(*m_database, "UPDATE runs SET deleted_at = strftime('%s') WHERE id IN "
                                          "(SELECT value FROM json_each(?))");
    update.bind(1, dumped(ids));
    update.exec();
}

void Store::restoreRuns(const std::vector<std::int64_t>& ids) {
    SQLite::Statement update(*m_database, "UPDATE runs SET deleted_at = NULL WHERE id IN "
                                          "(SELECT value FROM json_each(?))");
    update.bind(1, dumped(ids));
    if (update.exec() < std::ssize(ids)) {
        throw usageFailure("no-such-run", "Not every deleted run could be brought back.",
                           "A run is gone once it has been deleted for a day.");
    }
}

void Store::purgeRuns(const std::vector<std::int64_t>& ids) {
    SQLite::Statement remove(*m_database,
                             "DELETE FROM runs WHERE deleted_at IS NOT NULL AND (deleted_at < "
                             "strftime('%s') - 86400 OR id IN (SELECT value FROM json_each(?)))");
    remove.bind(1, dumped(ids));
    if (remove.exec() > 0) {
        returnFreeSpace(*m_database);
    }
}

} // namespace latlab
