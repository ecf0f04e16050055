// Reading runs.
#include "agent/protocol/json.h"
#include "agent/protocol/text.h"
#include "core/store/database.h"
#include "core/store/reading_rows.h"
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
                          unpackedTally(row.getColumn("tally").getString())});
    }
    return series;
}

std::optional<Run::Peer> readPeer(SQLite::Database& database, std::int64_t id) {
    SQLite::Statement row(database, "SELECT * FROM run_targets WHERE run = ? AND position = 1");
    row.bind(1, id);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return Run::Peer{textIn(row, "name"), factsFrom(jsonIn(row, "facts"))};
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

} // namespace

RunState Store::storedState(const std::string& name) {
    if (const auto state = stateNamed(name)) {
        return *state;
    }
    throw std::invalid_argument("a run has an unknown state");
}

Run Store::readProgress(std::int64_t id) {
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
    run.peer = readPeer(*m_database, id);
    run.plan = {textIn(row, "test"), settingsFrom(jsonIn(row, "settings")),
                listFrom(jsonIn(row, "loads"), loadFrom)};
    run.inForce = settingsFrom(jsonIn(row, "in_force"));
    run.deadline = optionalIn<Nanoseconds>(row, "deadline_ns");
    run.state = storedState(textIn(row, "state"));
    run.received = row.getColumn("received").getInt() != 0;
    run.tags = parseTags(row.getColumn("tags").getString());
    run.notes = checkedNotes(row.getColumn("notes").getString());
    if (!row.isColumnNull("failure")) {
        run.failure = failureFrom(jsonIn(row, "failure"));
    }
    run.cursor = row.getColumn("cursor").getInt64();
    run.elapsedNs = row.getColumn("elapsed_ns").getInt64();
    for (const Json& warning : jsonIn(row, "warnings")) {
        run.warnings.push_back(warningFrom(warning));
    }
    run.metrics = metricsFrom(jsonIn(row, "metrics"));
    run.series = readSeries(*m_database, id);
    return run;
}

Run Store::readRun(std::int64_t id, Detail detail) {
    SQLite::Statement oneMoment(*m_database, "SELECT 1 FROM runs"); // for as long as it has a row
    oneMoment.executeStep();
    Run run = readProgress(id);
    run.events = readEvents(*m_database, id);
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
    SQLite::Statement row(*m_database, "SELECT 1 FROM runs WHERE id = ? AND state = 'running' AND "
                                       "id NOT IN (SELECT run FROM detached_runs)");
    row.bind(1, id);
    return row.executeStep();
}

Run Store::loadRun(std::int64_t id, Detail detail) {
    const bool abandoned = isAbandoned(id);
    Run run = readRun(id, detail);
    if (detail != Detail::Figures) {
        run.readings = readReadings(*m_database, id);
    }
    run.detached = readDetachment(id);
    run.checks = readChecks(id);
    run.spikes = readSpikes(run);
    if (abandoned) {
        run.state = RunState::Interrupted;
        run.failure = brokenFailure("interrupted",
                                    "The program that was recording this run ended, or could no "
                                    "longer write, before the run was over.",
                                    "What was stored until then is here.");
    }
    return run;
}

WholeRun Store::loadWhole(std::int64_t id) {
    SQLite::Transaction oneMoment(*m_database); // the run may be going on
    WholeRun whole{loadRun(id, Detail::Totals), packedSlices(*m_database, id)};
    if (!whole.run.checks.findings.empty()) {
        whole.snapshot = std::make_shared<Snapshot>(loadSnapshot(id));
    }
    return whole;
}

std::vector<Tally> Store::loadTallies(std::int64_t id, TimeSpan span) {
    SQLite::Transaction oneMoment(*m_database);
    std::vector<Tally> tallies(readSeries(*m_database, id).size());
    if (tallies.empty()) {
        throw noSuchRun(std::to_string(id));
    }
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        tallies[i] = SliceRows(*m_database, id, i).total(span);
    }
    return tallies;
}

std::int64_t Store::findRun(const std::string& reference) {
    SQLite::Statement row(
        *m_database,
        "SELECT id FROM runs WHERE (id = ? OR uuid = lower(?)) AND deleted_at IS NULL");
    row.bind(1, parseInteger(reference).value_or(0));
    row.bind(2, reference);
    if (!row.executeStep()) {
        throw noSuchRun(reference);
    }
    return row.getColumn(0).getInt64();
}

} // namespace latlab
