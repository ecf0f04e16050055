#include "core/store/run_reader.h"

#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/model/run_labels.h"
#include "core/model/tally_blob.h"
#include "core/store/check_store.h"
#include "core/store/query.h"
#include "core/store/reading_rows.h"
#include "core/store/sample_store.h"
#include "core/store/slice_rows.h"
#include "core/store/spike_store.h"
#include "core/store/target_store.h"

namespace latlab {
namespace {

/// The file is untrusted input.
std::string textIn(Query& row, const char* column) {
    return printable(row.text(column));
}

Json jsonIn(Query& row, const char* column) {
    return parseBounded(row.text(column));
}

template <typename T> std::optional<T> optionalIn(Query& row, const char* column) {
    if (row.isColumnNull(column)) {
        return std::nullopt;
    }
    return static_cast<T>(row.integer(column));
}

Failure noSuchRun(const std::string& reference) {
    return usageFailure("no-such-run", "There is no run " + inQuotes(reference) + ".",
                        "\"latlab runs\" lists the stored runs. A run from another computer comes "
                        "in a .latlab file.");
}

std::vector<Series> readSeries(SQLite::Database& database, std::int64_t id) {
    Query row(database, "SELECT * FROM series WHERE run = ? ORDER BY position", id);
    std::vector<Series> series;
    while (row.executeStep()) {
        series.push_back({{textIn(row, "key"), textIn(row, "name"), textIn(row, "quantity"),
                           optionalIn<int>(row, "cpu"), settingsFrom(jsonIn(row, "in_force"))},
                          unpackedTally(row.text("tally"))});
    }
    return series;
}

std::optional<Run::Peer> readPeer(SQLite::Database& database, std::int64_t id) {
    Query row(database, "SELECT * FROM run_targets WHERE run = ? AND position = 1", id);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    return Run::Peer{textIn(row, "name"), factsFrom(jsonIn(row, "facts"))};
}

std::vector<Event> readEvents(SQLite::Database& database, std::int64_t id) {
    Query row(database, "SELECT * FROM events WHERE run = ? ORDER BY id", id);
    std::vector<Event> events;
    while (row.executeStep()) {
        events.push_back({row.integer("at_ns"),
                          enumNamed<Event::Kind>(eventKindNames, textIn(row, "kind"))
                              .value_or(Event::Kind::Unknown),
                          textIn(row, "subject"), settingsFrom(jsonIn(row, "settings"))});
    }
    return events;
}

} // namespace

RunState RunReader::storedState(const std::string& name) {
    if (const auto state = stateNamed(name)) {
        return *state;
    }
    throw std::invalid_argument("a run has an unknown state");
}

Run RunReader::readProgress(std::int64_t id) {
    Query row(sql(),
              "SELECT runs.*, t.name AS target, coalesce(t.facts, '{}') AS facts FROM "
              "runs LEFT JOIN run_targets t ON t.run = id AND position = 0 WHERE id = ?",
              id);
    if (!row.executeStep()) {
        throw noSuchRun(std::to_string(id));
    }
    // While this row is held, the queries below see the same snapshot of the database.
    Run run;
    run.id = id;
    run.uuid = textIn(row, "uuid");
    run.name = textIn(row, "name");
    run.startedAt = textIn(row, "started_at");
    run.origin = originNamed(textIn(row, "origin"));
    run.target = textIn(row, "target");
    run.facts = factsFrom(jsonIn(row, "facts"));
    run.peer = readPeer(sql(), id);
    run.plan = {textIn(row, "test"), settingsFrom(jsonIn(row, "settings")),
                listFrom(jsonIn(row, "loads"), loadFrom)};
    run.effective = settingsFrom(jsonIn(row, "in_force"));
    run.deadline = optionalIn<Nanoseconds>(row, "deadline_ns");
    run.state = storedState(textIn(row, "state"));
    run.received = row.getColumn("received").getInt() != 0;
    run.tags = parseTags(row.text("tags"));
    run.notes = checkedNotes(row.text("notes"));
    if (!row.isColumnNull("failure")) {
        run.failure = failureFrom(jsonIn(row, "failure"));
    }
    run.cursor = row.integer("cursor");
    run.elapsedNs = row.integer("elapsed_ns");
    run.keptSamples = static_cast<std::uint64_t>(row.integer("kept_samples"));
    for (const Json& warning : jsonIn(row, "warnings")) {
        run.warnings.push_back(warningFrom(warning));
    }
    run.metrics = metricsFrom(jsonIn(row, "metrics"));
    run.series = readSeries(sql(), id);
    return run;
}

Run RunReader::readRun(std::int64_t id, Detail detail) {
    Query snapshot(sql(), "SELECT 1 FROM runs"); // lasts as long as it has a row
    snapshot.executeStep();
    Run run = readProgress(id);
    run.events = readEvents(sql(), id);
    for (std::size_t i = 0; detail == Detail::WithTimeline && i < run.series.size(); ++i) {
        run.series[i].timeline = SliceRows(sql(), id, i).timeline();
    }
    return run;
}

/// The lock is tested first: a writer that ends properly stores the state before it unlocks.
bool RunReader::isAbandoned(std::int64_t id) {
    if (locks().isClaimed(id)) {
        return false;
    }
    Query row(sql(),
              "SELECT 1 FROM runs WHERE id = ? AND state = 'running' AND "
              "id NOT IN (SELECT run FROM detached_runs)",
              id);
    return row.executeStep();
}

Run RunReader::loadRun(std::int64_t id, Detail detail) {
    const bool abandoned = isAbandoned(id);
    Query snapshot(sql(), "SELECT 1 FROM runs"); // a running run may gain series meanwhile
    snapshot.executeStep();
    Run run = readRun(id, detail);
    if (detail != Detail::Statistics) {
        run.readings = readReadings(sql(), id);
    }
    run.detached = TargetStore(database()).readDetachment(id);
    run.checks = CheckStore(database()).readChecks(id);
    run.spikes = SpikeStore(database()).readSpikes(run);
    run.threads = SpikeStore(database()).readThreads(run);
    if (abandoned) {
        run.state = RunState::Interrupted;
        run.failure = brokenFailure("interrupted",
                                    "The program that was recording this run ended, or could no "
                                    "longer write, before the run was over.",
                                    "What was stored until then is here.");
    }
    return run;
}

WholeRun RunReader::loadWhole(std::int64_t id) {
    SQLite::Transaction snapshot(sql()); // the run may still be running
    WholeRun whole{loadRun(id, Detail::Totals), packedSlices(sql(), id)};
    whole.samples = SampleStore(database()).readBlocks(id);
    if (!whole.run.checks.findings.empty()) {
        whole.snapshot = std::make_shared<Snapshot>(CheckStore(database()).loadSnapshot(id));
    }
    return whole;
}

std::vector<Tally> RunReader::loadTallies(std::int64_t id, TimeSpan span) {
    SQLite::Transaction snapshot(sql());
    std::vector<Tally> tallies(readSeries(sql(), id).size());
    if (tallies.empty()) {
        throw noSuchRun(std::to_string(id));
    }
    for (std::size_t i = 0; i < tallies.size(); ++i) {
        tallies[i] = SliceRows(sql(), id, i).total(span);
    }
    return tallies;
}

std::int64_t RunReader::findRun(const std::string& reference) {
    Query row(sql(), "SELECT id FROM runs WHERE (id = ? OR uuid = lower(?)) AND deleted_at IS NULL",
              parseInteger(reference).value_or(0), reference);
    if (!row.executeStep()) {
        throw noSuchRun(reference);
    }
    return row.integer(0);
}

} // namespace latlab
