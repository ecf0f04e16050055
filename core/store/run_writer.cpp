#include "core/store/run_writer.h"

#include "agent/common/wire/json.h"
#include "core/analysis/verdict.h"
#include "core/model/tally_blob.h"
#include "core/store/check_store.h"
#include "core/store/history_store.h"
#include "core/store/query.h"
#include "core/store/reading_rows.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/store/sample_store.h"
#include "core/store/slice_rows.h"
#include "core/store/spike_store.h"
#include "core/store/sqlite_file.h"
#include "core/store/target_store.h"

namespace latlab {
namespace {

constexpr const char* unjudgedRuns =
    "SELECT id FROM runs WHERE verdict IS NULL AND (deadline_ns IS NOT NULL OR own_deadlines) AND "
    "state != 'running'";

std::optional<std::string> failureColumn(const std::optional<Failure>& failure) {
    return failure ? std::optional(dumped(toJson(*failure))) : std::nullopt;
}

void writeSeries(SQLite::Database& database, std::int64_t id, const Run& run) {
    Query insert(database,
                 "INSERT OR REPLACE INTO series (run, position, key, name, quantity, in_force, "
                 "cpu, tally) VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    std::int64_t position = 0;
    for (const auto& [info, tally, timeline] : run.series) {
        insert.execWith(id, position++, info.key, info.name, info.quantity,
                        dumped(toJson(info.effective)), info.cpu, Blob{packedTally(tally)});
    }
}

void insertEvent(SQLite::Database& database, std::int64_t id, const Event& event) {
    executeSql(database,
               "INSERT INTO events (run, at_ns, kind, subject, settings) VALUES (?, ?, ?, ?, ?)",
               id, event.atNs, nameIn(eventKindNames, event.kind), event.subject,
               dumped(toJson(event.settings)));
}

} // namespace

std::int64_t RunWriter::insertRun(const Run& run) {
    executeSql(sql(),
               "INSERT INTO runs (uuid, name, started_at, origin, test, settings, "
               "loads, in_force, warnings, deadline_ns, own_deadlines, state) "
               "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running')",
               run.uuid, run.name, run.startedAt, nameIn(originNames, run.origin), run.plan.test,
               dumped(toJson(run.plan.settings)), dumped(toJson(run.plan.loads)),
               dumped(toJson(run.effective)), dumped(toJson(run.warnings)), run.deadline,
               run.followsProgram());
    const std::int64_t id = sql().getLastInsertRowid();
    Query target(sql(), "INSERT INTO run_targets (run, position, name, facts) VALUES (?, ?, ?, ?)");
    target.execWith(id, 0, run.target, dumped(run.facts));
    if (run.peer) {
        target.execWith(id, 1, run.peer->name, dumped(run.peer->facts));
    }
    writeSeries(sql(), id, run);
    RunListStore(database()).relabel(id, {run.name, run.tags, run.notes});
    return id;
}

std::int64_t RunWriter::insertWhole(const WholeRun& whole) {
    Run run = whole.run;
    run.id = insertRun(run);
    writeProgress(run);
    executeSql(sql(), "UPDATE runs SET received = 1 WHERE id = ?", run.id);
    for (const Event& event : run.events) {
        insertEvent(sql(), run.id, event);
    }
    insertReadings(sql(), run.id, run.readings);
    SpikeStore(database()).addSpikes(run.id, run.spikes);
    SpikeStore(database()).writeThreads(run.id, run.threads);
    insertSlices(sql(), run.id, whole.slices);
    for (const auto& [series, packed] : whole.samples) {
        SampleStore(database()).addSamples(run.id, series, unpackedSamples(packed));
    }
    if (whole.snapshot) {
        CheckStore(database()).writeChecks(run.id, run.checks, *whole.snapshot);
    }
    return run.id;
}

std::vector<RunWriter::Added> RunWriter::addRuns(std::span<const WholeRun> runs) {
    WriteTransaction transaction(sql());
    std::vector<Added> added;
    for (const WholeRun& whole : runs) {
        Query same(
            sql(),
            "SELECT id, deleted_at IS NOT NULL, received AND cursor < ? FROM runs WHERE uuid = ?",
            whole.run.cursor, whole.run.uuid);
        const std::int64_t oldId = same.executeStep() ? same.integer(0) : 0;
        const bool deleted = oldId != 0 && same.getColumn(1).getInt() != 0;
        // A copy that was exported while its run was still running is replaced by a later one.
        const bool outdated = oldId != 0 && !deleted && same.getColumn(2).getInt() != 0;
        same.reset();
        if (oldId != 0 && !deleted && !outdated) {
            added.push_back({oldId, true});
            continue;
        }
        const Run old =
            outdated ? RunReader(database()).readRun(oldId, RunReader::Detail::Totals) : Run();
        sql().exec("DELETE FROM runs WHERE id = " + std::to_string(oldId));
        added.push_back({insertWhole(whole), false});
        if (outdated) { // the user's labels are kept
            RunListStore(database())
                .relabel(added.back().id, {old.name, old.tags.empty() ? whole.run.tags : old.tags,
                                           old.notes.empty() ? whole.run.notes : old.notes});
        }
    }
    judgeEndedRuns();
    transaction.commit();
    return added;
}

std::int64_t RunWriter::createRun(const Run& run) {
    WriteTransaction transaction(sql());
    // A deleted run with this UUID is being fetched from its target again.
    executeSql(sql(), "DELETE FROM runs WHERE uuid = ? AND deleted_at IS NOT NULL", run.uuid);
    const std::int64_t id = insertRun(run);
    if (run.detached) {
        TargetStore(database()).writeDetachment(id, *run.detached);
    }
    locks().claim(id); // before anyone can see the run
    try {
        transaction.commit();
    } catch (...) {
        locks().release(id);
        throw;
    }
    return id;
}

std::int64_t RunWriter::append(std::int64_t id, std::span<const Update> updates, bool replace) {
    WriteTransaction transaction(sql());
    Run run = RunReader(database()).readProgress(id);
    if (replace) { // the raw samples stay, and the peaks, since adding one twice does no harm
        run.startOver(updates);
        for (const std::string table : {"slices", "events", "readings", "spikes", "run_threads"}) {
            sql().exec("DELETE FROM " + table + " WHERE run = " + std::to_string(id));
        }
    }
    const std::int64_t oldElapsedNs = run.elapsedNs;
    std::vector<std::vector<StoredSlice>> slices(run.series.size());
    std::map<std::size_t, RawSamples> samples;
    for (const Update& update : updates) {
        if (!run.apply(update)) {
            continue;
        }
        slices.resize(run.series.size());
        if (!update.series.empty()) {
            writeSeries(sql(), id, run);
        }
        for (std::size_t i = 0; i < update.slices.size(); ++i) {
            if (update.slices[i].moments.samples > 0) {
                slices[i].push_back({update.startNs, update.endNs, update.slices[i]});
            }
        }
        for (const Event& event : update.events) {
            insertEvent(sql(), id, event);
        }
        for (const auto& [series, more] : update.samples) {
            samples[series].insert(samples[series].end(), more.begin(), more.end());
        }
        insertReadings(sql(), id, update.readings);
        HistoryStore(database()).addPeaks(id, update.peaks);
    }
    for (const auto& [series, all] : samples) {
        SampleStore(database()).addSamples(id, series, all);
    }
    mergeStoredReadings(sql(), id, oldElapsedNs, run.elapsedNs);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        SliceRows(sql(), id, i)
            .append(slices[i], sliceWidthNs(oldElapsedNs), sliceWidthNs(run.elapsedNs));
    }
    SpikeStore(database())
        .addSpikes(id, run.spikes); // only the new ones, since readProgress leaves spikes out
    SpikeStore(database()).writeThreads(id, run.threads);
    writeProgress(run);
    judgeEndedRuns();
    transaction.commit();
    if (run.state != RunState::Running && TargetStore(database()).readDetachment(id)) {
        // The target is about to erase its record, so ours must outlast a power cut.
        sql().exec("PRAGMA wal_checkpoint(PASSIVE)");
    }
    return run.cursor;
}

void RunWriter::writeProgress(const Run& run) {
    Query series(sql(), "UPDATE series SET tally = ? WHERE run = ? AND position = ?");
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        series.execWith(Blob{packedTally(run.series[i].tally)}, run.id,
                        static_cast<std::int64_t>(i));
    }
    Moments total = run.totalMoments();
    if (run.plan.settings.nsOf(key::onlyPeriod) > 0) { // the list shows it beside the deadline
        total.maxNs = judgementOf(run).maxNs.value_or(total.maxNs);
    }
    executeSql(sql(),
               "UPDATE runs SET state = ?, warnings = ?, metrics = ?, cursor = ?, elapsed_ns = ?, "
               "samples = ?6, max_is_lower_bound = ?, max_ns = iif(?6 > 0, ?, NULL), failure = ?, "
               "kept_samples = ? WHERE id = ?",
               stateName(run.state), dumped(toJson(run.warnings)), dumped(run.metrics), run.cursor,
               run.elapsedNs, static_cast<std::int64_t>(total.samples), run.maxIsLowerBound(),
               total.maxNs, failureColumn(run.failure), static_cast<std::int64_t>(run.keptSamples),
               run.id);
}

bool RunWriter::hasUnjudgedRuns() {
    return sql().execAndGet(std::string("SELECT EXISTS (") + unjudgedRuns + ')').getInt() != 0;
}

void RunWriter::judgeEndedRuns() {
    std::vector<std::int64_t> ids;
    for (Query row(sql(), unjudgedRuns); row.executeStep();) {
        ids.push_back(row.integer(0));
    }
    Query update(sql(), "UPDATE runs SET verdict = ?, verdict_quantity = ? WHERE id = ?");
    for (const std::int64_t id : ids) {
        Judgement judgement;
        try {
            judgement =
                judgementOf(RunReader(database()).readRun(id, RunReader::Detail::Statistics));
        } catch (const SQLite::Exception&) {
            throw;
        } catch (const std::exception&) { // a damaged run gets no verdict; the others still do
            judgement.verdict = Verdict::None;
        }
        update.execWith(verdictName(judgement.verdict), judgement.quantity, id);
    }
}

void RunWriter::closeRun(std::int64_t id, RunState state, const std::optional<Failure>& failure) {
    try {
        WriteTransaction transaction(sql());
        executeSql(sql(),
                   "UPDATE runs SET state = ?, failure = ? WHERE id = ? AND state = 'running'",
                   stateName(state), failureColumn(failure), id);
        judgeEndedRuns();
        transaction.commit();
    } catch (...) {
        locks().release(id); // so that it reads as interrupted
        throw;
    }
    locks().release(id);
}

} // namespace latlab
