// Writing runs.
#include "agent/protocol/json.h"
#include "core/store/database.h"
#include "core/store/slice_rows.h"
#include "core/store/store.h"
#include "core/store/tally_blob.h"

#include "core/analysis/verdict.h"
#include "core/store/reading_rows.h"
#include <SQLiteCpp/VariadicBind.h>

namespace latlab {
namespace {

constexpr const char* unjudgedRuns =
    "SELECT id FROM runs WHERE verdict IS NULL AND deadline_ns IS NOT NULL AND state != 'running'";

void bindFailure(SQLite::Statement& statement, const std::optional<Failure>& failure) {
    if (failure) {
        statement.bind(":failure", dumped(toJson(*failure)));
    }
}

void insertSeries(SQLite::Database& database, std::int64_t id, const Run& run) {
    std::int64_t position = 0;
    for (const Series& series : run.series) {
        SQLite::Statement insert(
            database, "INSERT INTO series (run, position, key, name, quantity, in_force, "
                      "cpu, tally) VALUES (?, ?, ?, ?, ?, ?, :cpu, :tally)");
        const SeriesInfo& info = series.info;
        SQLite::bind(insert, id, position++, info.key, info.name, info.quantity,
                     dumped(toJson(info.inForce)));
        if (info.cpu) {
            insert.bind(":cpu", *info.cpu);
        }
        bindBlob(insert, ":tally", packedTally(series.tally));
        insert.exec();
    }
}

void insertEvent(SQLite::Database& database, std::int64_t id, const Event& event) {
    SQLite::Statement insert(
        database,
        "INSERT INTO events (run, at_ns, kind, subject, settings) VALUES (?, ?, ?, ?, ?)");
    SQLite::bind(insert, id, event.atNs, event.kind, event.subject, dumped(toJson(event.settings)));
    insert.exec();
}

} // namespace

Store::Store(const std::string& path)
    : m_database(std::make_unique<SQLite::Database>(openDatabase(path))), m_locks(path) {
    m_database->exec("SELECT 1 FROM runs LIMIT 1"); // opens the log
    if (m_database->execAndGet("PRAGMA journal_mode").getString() == "wal") {
        m_guard.hold(path);
    }
    if (!isReadOnly(*m_database) &&
        m_database->execAndGet(std::string("SELECT EXISTS (") + unjudgedRuns + ')').getInt() != 0) {
        WriteTransaction transaction(*m_database);
        judgeEndedRuns();
        transaction.commit();
    }
}

Store::~Store() {
    m_guard.release();
}

void Store::requireWritable() {
    WriteTransaction transaction(*m_database);
    m_database->exec("PRAGMA application_id = " + std::to_string(applicationId)); // a real write
    transaction.commit();
}

std::int64_t Store::insertRun(const Run& run) {
    SQLite::Statement insert(*m_database,
                             "INSERT INTO runs (uuid, name, started_at, origin, test, settings, "
                             "loads, in_force, warnings, deadline_ns, state) "
                             "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, :deadline, 'running')");
    SQLite::bind(insert, run.uuid, run.name, run.startedAt, run.origin, run.plan.test,
                 dumped(toJson(run.plan.settings)), dumped(toJson(run.plan.loads)),
                 dumped(toJson(run.inForce)), dumped(toJson(run.warnings)));
    if (run.deadline) {
        insert.bind(":deadline", std::int64_t{run.deadline->count()});
    }
    insert.exec();
    const std::int64_t id = m_database->getLastInsertRowid();
    SQLite::Statement target(*m_database, "INSERT INTO run_targets (run, position, name, facts) "
                                          "VALUES (?, ?, ?, ?)");
    SQLite::bind(target, id, 0, run.target, dumped(run.facts));
    target.exec();
    if (run.peer) {
        target.reset();
        SQLite::bind(target, id, 1, run.peer->name, dumped(run.peer->facts));
        target.exec();
    }
    insertSeries(*m_database, id, run);
    relabel(id, {run.name, run.tags, run.notes});
    return id;
}

std::int64_t Store::insertWhole(const WholeRun& whole) {
    Run run = whole.run;
    run.id = insertRun(run);
    writeProgress(run);
    SQLite::Statement mark(*m_database, "UPDATE runs SET received = 1 WHERE id = ?");
    mark.bind(1, run.id);
    mark.exec();
    for (const Event& event : run.events) {
        insertEvent(*m_database, run.id, event);
    }
    insertReadings(*m_database, run.id, run.readings);
    addSpikes(run.id, run.spikes);
    insertSlices(*m_database, run.id, whole.slices);
    if (whole.snapshot) {
        writeChecks(run.id, run.checks, *whole.snapshot);
    }
    return run.id;
}

std::vector<Store::Added> Store::addRuns(std::span<const WholeRun> runs) {
    WriteTransaction transaction(*m_database);
    std::vector<Added> added;
    for (const WholeRun& whole : runs) {
        SQLite::Statement same(*m_database,
                               "SELECT id, deleted_at IS NOT NULL, received AND cursor < ? "
                               "FROM runs WHERE uuid = ?");
        SQLite::bind(same, whole.run.cursor, whole.run.uuid);
        const std::int64_t oldId = same.executeStep() ? same.getColumn(0).getInt64() : 0;
        const bool deleted = oldId != 0 && same.getColumn(1).getInt() != 0;
        // A copy that was sent while its run went on gives way to a later one.
        const bool outdated = oldId != 0 && !deleted && same.getColumn(2).getInt() != 0;
        same.reset();
        if (oldId != 0 && !deleted && !outdated) {
            added.push_back({oldId, true});
            continue;
        }
        const Run old = outdated ? readRun(oldId, Detail::Totals) : Run();
        m_database->exec("DELETE FROM runs WHERE id = " + std::to_string(oldId));
        added.push_back({insertWhole(whole), false});
        if (outdated) { // what the user wrote on it stays
            relabel(added.back().id, {old.name, old.tags.empty() ? whole.run.tags : old.tags,
                                      old.notes.empty() ? whole.run.notes : old.notes});
        }
    }
    judgeEndedRuns();
    transaction.commit();
    return added;
}

std::int64_t Store::createRun(const Run& run) {
    WriteTransaction transaction(*m_database);
    SQLite::Statement deleted(*m_database,
                              "DELETE FROM runs WHERE uuid = ? AND deleted_at IS NOT NULL");
    deleted.bind(1, run.uuid); // it is being fetched from its target again
    deleted.exec();
    const std::int64_t id = insertRun(run);
    if (run.detached) {
        writeDetachment(id, *run.detached);
    }
    m_locks.claim(id); // before anyone can see the run
    try {
        transaction.commit();
    } catch (...) {
        m_locks.release(id);
        throw;
    }
    return id;
}

std::int64_t Store::append(std::int64_t id, std::span<const Update> updates, bool replace) {
    WriteTransaction transaction(*m_database);
    Run run = readProgress(id);
    if (replace) { // the peaks stay, since taking one twice does no harm
        run.startOver(updates);
        for (const std::string table : {"slices", "events", "readings", "spikes"}) {
            m_database->exec("DELETE FROM " + table + " WHERE run = " + std::to_string(id));
        }
    }
    const std::int64_t oldElapsedNs = run.elapsedNs;
    std::vector<std::vector<StoredSlice>> slices(run.series.size());
    for (const Update& update : updates) {
        if (!run.apply(update)) {
            continue;
        }
        for (std::size_t i = 0; i < slices.size(); ++i) {
            if (update.slices[i].moments.samples > 0) {
                slices[i].push_back({update.startNs, update.endNs, update.slices[i]});
            }
        }
        for (const Event& event : update.events) {
            insertEvent(*m_database, id, event);
        }
        insertReadings(*m_database, id, update.readings);
        addPeaks(id, update.peaks);
    }
    mergeStoredReadings(*m_database, id, oldElapsedNs, run.elapsedNs);
    for (std::size_t i = 0; i < slices.size(); ++i) {
        SliceRows(*m_database, id, i)
            .append(slices[i], sliceWidthNs(oldElapsedNs), sliceWidthNs(run.elapsedNs));
    }
    addSpikes(id, run.spikes); // only the new ones, since readProgress leaves spikes out
    writeProgress(run);
    judgeEndedRuns();
    transaction.commit();
    if (run.state != RunState::Running && readDetachment(id)) {
        // The target is about to erase its record, so ours must outlast a power cut.
        m_database->exec("PRAGMA wal_checkpoint(PASSIVE)");
    }
    return run.cursor;
}

void Store::writeProgress(const Run& run) {
    SQLite::Statement series(
        *m_database, "UPDATE series SET tally = :tally WHERE run = :run AND position = :at");
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        bindBlob(series, ":tally", packedTally(run.series[i].tally));
        series.bind(":run", run.id);
        series.bind(":at", static_cast<std::int64_t>(i));
        series.exec();
        series.reset();
    }
    const Moments total = run.totalMoments();
    SQLite::Statement head(
        *m_database,
        "UPDATE runs SET state = ?, warnings = ?, metrics = ?, cursor = ?, "
        "elapsed_ns = ?, samples = ?, max_is_lower_bound = ?, max_ns = :max, failure = :failure "
        "WHERE id = :id");
    SQLite::bind(head, stateName(run.state), dumped(toJson(run.warnings)), dumped(run.metrics),
                 run.cursor, run.elapsedNs, static_cast<std::int64_t>(total.samples),
                 run.maxIsLowerBound() ? 1 : 0);
    if (total.samples > 0) {
        head.bind(":max", total.maxNs);
    }
    bindFailure(head, run.failure);
    head.bind(":id", run.id);
    head.exec();
}

void Store::judgeEndedRuns() {
    std::vector<std::int64_t> ids;
    for (SQLite::Statement row(*m_database, unjudgedRuns); row.executeStep();) {
        ids.push_back(row.getColumn(0).getInt64());
    }
    SQLite::Statement update(*m_database,
                             "UPDATE runs SET verdict = ?, verdict_quantity = ? WHERE id = ?");
    for (const std::int64_t id : ids) {
        Judgement judgement;
        try {
            judgement = judgementOf(readRun(id, Detail::Figures));
        } catch (const SQLite::Exception&) {
            throw;
        } catch (const std::exception&) { // a damaged run has no verdict, and spoils no other
            judgement.verdict = Verdict::None;
        }
        SQLite::bind(update, verdictName(judgement.verdict), judgement.quantity, id);
        update.exec();
        update.reset();
    }
}

void Store::closeRun(std::int64_t id, RunState state, const std::optional<Failure>& failure) {
    try {
        SQLite::Statement update(*m_database, "UPDATE runs SET state = ?, failure = :failure "
                                              "WHERE id = :id AND state = 'running'");
        update.bind(1, stateName(state));
        bindFailure(update, failure);
        update.bind(":id", id);
        WriteTransaction transaction(*m_database);
        update.exec();
        judgeEndedRuns();
        transaction.commit();
    } catch (...) {
        m_locks.release(id); // so that it reads as interrupted
        throw;
    }
    m_locks.release(id);
}

} // namespace latlab
