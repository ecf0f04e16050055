// Experiments, whose trials are ordinary runs.
#include "agent/protocol/json.h"
#include "agent/protocol/text.h"
#include "core/store/database.h"
#include "core/store/store.h"

#include <SQLiteCpp/VariadicBind.h>

namespace latlab {
namespace {

/// Its byte in the file of locks, far beyond those of the runs.
std::int64_t experimentLock(std::int64_t id) {
    return (std::int64_t{1} << 40) + id % (std::int64_t{1} << 40);
}

Failure experimentBusy(std::int64_t id) {
    return usageFailure("experiment-running", "Experiment " + std::to_string(id) + " is going on.",
                        "Stop it first, in the program that is carrying it out.");
}

Trial trialIn(SQLite::Statement& row, const ExperimentPlan& plan) {
    const auto* stage = std::ranges::find(stageNames, row.getColumn("stage").getString());
    const Json levels = parseBounded(row.getColumn("levels").getString());
    if (stage == stageNames.end() || levels.size() != plan.factors.size()) {
        throw std::invalid_argument("a trial does not belong to its experiment");
    }
    Trial trial{static_cast<Trial::Stage>(stage - stageNames.begin()),
                std::clamp(row.getColumn("round").getInt(), 1, 999)};
    for (std::size_t i = 0; i < levels.size(); ++i) {
        trial.levels.push_back(static_cast<std::size_t>(
            integerFrom(levels.at(i), 0, std::ssize(plan.factors[i].levels) - 1)));
    }
    trial.took = std::clamp<Nanoseconds>(Nanoseconds(row.getColumn("took_ns").getInt64()), {},
                                         std::chrono::days(7));
    return trial;
}

} // namespace

std::int64_t Store::createExperiment(const Experiment& experiment) {
    WriteTransaction transaction(*m_database);
    SQLite::Statement insert(*m_database,
                             "INSERT INTO experiments (started_at, seed, plan) VALUES (?, ?, ?)");
    SQLite::bind(insert, experiment.startedAt, std::int64_t{experiment.seed},
                 planJson(experiment.plan));
    insert.exec();
    const std::int64_t id = m_database->getLastInsertRowid();
    writeExperimentTargets(id, experiment.targets);
    transaction.commit();
    m_locks.claim(experimentLock(id));
    return id;
}

Experiment Store::takeUpExperiment(std::int64_t id) {
    const WriteTransaction oneTaker(*m_database);
    Experiment experiment = loadExperiment(id);
    if (std::exchange(experiment.running, true)) {
        throw experimentBusy(id);
    }
    m_locks.claim(experimentLock(id));
    return experiment;
}

void Store::leaveExperiment(std::int64_t id, bool finished) {
    m_locks.release(experimentLock(id));
    if (finished) {
        SQLite::Statement update(
            *m_database, "UPDATE experiments SET final_trials = (SELECT count(*) FROM trials JOIN "
                         "runs ON runs.id = run WHERE experiment = ?1 AND deleted_at IS NULL) "
                         "WHERE id = ?1");
        update.bind(1, id);
        update.exec();
    }
}

void Store::addTrial(std::int64_t experiment, const Trial& trial) {
    WriteTransaction transaction(*m_database);
    const std::string stage = stageNames.at(static_cast<std::size_t>(trial.stage));
    // It may take the place of one whose run was deleted, and that run may yet be brought back.
    SQLite::Statement replaced(*m_database, "DELETE FROM trials WHERE experiment = ? AND stage = ? "
                                            "AND round = ? AND levels = ?");
    SQLite::bind(replaced, experiment, stage, trial.round, dumped(trial.levels));
    replaced.exec();
    SQLite::Statement insert(*m_database, "INSERT INTO trials (experiment, stage, round, levels, "
                                          "run, took_ns) VALUES (?, ?, ?, ?, ?, ?)");
    SQLite::bind(insert, experiment, stage, trial.round, dumped(trial.levels), trial.run,
                 std::int64_t{trial.took.count()});
    insert.exec();
    SQLite::Statement tag(*m_database, "UPDATE runs SET tags = ? WHERE id = ? AND tags = ''");
    SQLite::bind(tag, "experiment-" + std::to_string(experiment), trial.run);
    tag.exec();
    transaction.commit();
}

Experiment Store::loadExperiment(std::int64_t id) {
    SQLite::Statement row(*m_database, "SELECT * FROM experiments WHERE id = ?");
    row.bind(1, id);
    if (!row.executeStep()) {
        throw usageFailure("no-such-experiment",
                           "There is no experiment " + std::to_string(id) + ".",
                           "\"latlab experiment --list\" shows those that there are.");
    }
    Experiment experiment{
        id, parsePlan(row.getColumn("plan").getString()), readExperimentTargets(id),
        printable(row.getColumn("started_at").getString()), row.getColumn("seed").getUInt()};
    experiment.running = m_locks.isClaimed(experimentLock(id));
    SQLite::Statement trial(*m_database, "SELECT trials.* FROM trials JOIN runs ON id = run WHERE "
                                         "experiment = ? AND deleted_at IS NULL ORDER BY run");
    trial.bind(1, id);
    while (trial.executeStep()) {
        experiment.trials.emplace_back(trialIn(trial, experiment.plan))
            .measuredBy(loadRun(trial.getColumn("run").getInt64(), Detail::Figures));
    }
    return experiment;
}

std::vector<ExperimentSummary> Store::listExperiments() {
    SQLite::Statement row(
        *m_database,
        "SELECT id, json_extract(plan, '$.name'), started_at, final_trials, (SELECT count(*) FROM "
        "trials JOIN runs ON runs.id = run WHERE experiment = experiments.id AND deleted_at IS "
        "NULL) FROM experiments ORDER BY id DESC");
    std::vector<ExperimentSummary> list;
    while (row.executeStep()) {
        const std::int64_t id = row.getColumn(0).getInt64();
        const std::int64_t trials = row.getColumn(4).getInt64();
        const bool finished = !row.isColumnNull(3) && row.getColumn(3).getInt64() <= trials;
        list.push_back({id, printable(row.getColumn(1).getString()),
                        printable(row.getColumn(2).getString()),
                        m_locks.isClaimed(experimentLock(id)) ? "running"
                        : finished                            ? "finished"
                                                              : "stopped",
                        trials});
    }
    return list;
}

void Store::deleteExperiment(std::int64_t id) {
    WriteTransaction transaction(*m_database);
    if (m_locks.isClaimed(experimentLock(id))) {
        throw experimentBusy(id);
    }
    SQLite::Statement remove(*m_database, "DELETE FROM experiments WHERE id = ?");
    remove.bind(1, id);
    remove.exec();
    transaction.commit();
}

} // namespace latlab
