// Reading runs.
#include "agent/protocol/json.h"
#include "agent/protocol/text.h"
#include "core/store/database.h"
#include "core/store/slice_rows.h"
#include "core/store/store.h"
#include "core/store/tally_blob.h"

namespace latlab {
namespace {

/// The file may have come from anywhere.
std::string textIn(SQLite::Statement& row, const char* column) {
    return printable(row.getColumn(column).getString());
}

Json jsonIn(SQLite::Statement& row, const char* column) {
    return parseBounded(row.getColumn(column).getString());
}

template <typename T> std::optional<T> optionalIn(SQLite::Statement& row, const char* column) {
    if (row.isColumnNull(column)) {
        return std::nullopt;
    }
    return static_cast<T>(row.getColumn(column).getInt64());
}

RunState stateIn(SQLite::Statement& row) {
    if (const auto state = stateNamed(textIn(row, "state"))) {
        return *state;
    }
    throw std::invalid_argument("a run has an unknown state");
}

Failure noSuchRun(const std::string& reference) {
    return usageFailure("no-such-run", "There is no run " + inQuotes(reference) + ".",
                        "\"latlab runs\" lists the stored runs.");
}

std::vector<Series> readSeries(SQLite::Database& database, std::int64_t id) {
    SQLite::Statement row(database, "SELECT * FROM series WHERE run = ? ORDER BY position");
    row.bind(1, id);
    std::vector<Series> series;
    while (row.executeStep()) {
        series.push_back({{textIn(row, "key"), textIn(row, "name"), textIn(row, "quantity"),
                           optionalIn<int>(row, "cpu"), settingsFrom(jsonIn(row, "in_force"))},
                          tallyIn(row.getColumn("tally"))});
    }
    return series;
}

std::vector<Event> readEvents(SQLite::Database& database, std::int64_t id) {
    SQLite::Statement row(database, "SELECT * FROM events WHERE run = ? ORDER BY id");
    row.bind(1, id);
    std::vector<Event> events;
    while (row.executeStep()) {
        events.push_back({row.getColumn("at_ns").getInt64(), textIn(row, "kind"),
                          textIn(row, "subject"), settingsFrom(jsonIn(row, "settings"))});
    }
    return events;
}

std::vector<Reading> readReadings(SQLite::Database& database, std::int64_t id) {
    std::vector<Reading> readings;
    SQLite::Statement row(database, "SELECT * FROM readings WHERE run = ? AND abs(value) < 1e18 "
                                    "AND start_ns BETWEEN 0 AND end_ns ORDER BY id");
    row.bind(1, id);
    while (row.executeStep()) {
        readings.push_back({textIn(row, "name"), row.getColumn("start_ns").getInt64(),
                            row.getColumn("end_ns").getInt64(),
                            row.getColumn("value").getDouble()});
    }
    return readings;
}

} // namespace

Run Store::readRun(std::int64_t id, Detail detail) {
    SQLite::Statement row(
        *m_database, "SELECT runs.*, t.name AS target, coalesce(t.facts, '{}') AS facts FROM "
                     "runs LEFT JOIN run_targets t ON t.run = id AND position = 0 WHERE id = ?");
    row.bind(1, id);
    if (!row.executeStep()) {
        throw noSuchRun(std::to_string(id));
    }
    // While this row is held, the queries below see the same moment of the database.
    Run run;
    run.id = id;
    run.uuid = textIn(row, "uuid");
    run.name = textIn(row, "name");
    run.startedAt = textIn(row, "started_at");
    run.origin = textIn(row, "origin");
    run.target = textIn(row, "target");
    run.facts = factsFrom(jsonIn(row, "facts"));
    run.plan = {textIn(row, "test"), settingsFrom(jsonIn(row, "settings")),
                listFrom(jsonIn(row, "loads"), loadFrom)};
    run.inForce = settingsFrom(jsonIn(row, "in_force"));
    run.deadline = optionalIn<Nanoseconds>(row, "deadline_ns");
    run.state = stateIn(row);
    if (!row.isColumnNull("failure")) {
        run.failure = failureFrom(jsonIn(row, "failure"));
    }
    run.cursor = row.getColumn("cursor").getInt64();
    run.elapsedNs = row.getColumn("elapsed_ns").getInt64();
    for (const Json& warning : jsonIn(row, "warnings")) {
        run.warnings.push_back(warningFrom(warning));
    }
    run.metrics = metricsFrom(jsonIn(row, "metrics"));
    run.events = readEvents(*m_database, id);
    run.series = readSeries(*m_database, id);
    for (std::size_t i = 0; detail == Detail::WithTimeline && i < run.series.size(); ++i) {
        run.series[i].timeline = SliceRows(*m_database, id, i).timeline();
    }
    return run;
}

/// The lock is tested first: a writer that ends properly stores the state before it lets go.
bool Store::isAbandoned(std::int64_t id) {
    if (m_locks.isClaimed(id)) {
        return false;
    }
    SQLite::Statement row(*m_database, "SELECT 1 FROM runs WHERE id = ? AND state = 'running'");
    row.bind(1, id);
    return row.executeStep();
}

Run Store::loadRun(std::int64_t id, Detail detail) {
    const bool abandoned = isAbandoned(id);
    Run run = readRun(id, detail);
    run.readings = readReadings(*m_database, id);
    run.checks = readChecks(id);
    if (abandoned) {
        run.state = RunState::Interrupted;
        run.failure = brokenFailure("interrupted",
                                    "The program that was recording this run ended, or could no "
                                    "longer write, before the run was over.",
                                    "What was stored until then is here.");
    }
    return run;
}

std::vector<RunSummary> Store::listRuns() {
    SQLite::Statement row(
        *m_database,
        "SELECT id, runs.name, started_at, t.name AS target, state, elapsed_ns, "
        "(SELECT group_concat(kind, ', ') FROM (SELECT json_extract(value, '$.id') AS kind FROM "
        "json_each(warnings) ORDER BY kind = 'virtual-machine', key)) AS "
        "warning_ids, max_ns, deadline_ns, max_is_lower_bound FROM runs LEFT JOIN run_targets t "
        "ON t.run = id AND position = 0 ORDER BY id DESC");
    std::vector<RunSummary> runs;
    while (row.executeStep()) {
        runs.push_back({row.getColumn("id").getInt64(), textIn(row, "name"),
                        textIn(row, "started_at"), textIn(row, "target"), stateIn(row),
                        row.getColumn("elapsed_ns").getInt64(), textIn(row, "warning_ids"),
                        optionalIn<std::int64_t>(row, "max_ns"),
                        optionalIn<Nanoseconds>(row, "deadline_ns"),
                        row.getColumn("max_is_lower_bound").getInt() != 0});
    }
    for (RunSummary& run : runs) {
        if (run.state == RunState::Running && isAbandoned(run.id)) {
            run.state = RunState::Interrupted;
        }
    }
    return runs;
}

std::int64_t Store::findRun(const std::string& reference) {
    SQLite::Statement row(*m_database, "SELECT id FROM runs WHERE id = ? OR uuid = lower(?)");
    row.bind(1, parseInteger(reference).value_or(0));
    row.bind(2, reference);
    if (!row.executeStep()) {
        throw noSuchRun(reference);
    }
    return row.getColumn(0).getInt64();
}

} // namespace latlab
