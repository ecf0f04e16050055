#include "core/experiment/experiment_store.h"

#include "agent/common/util/enum_names.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/store/query.h"
#include "core/store/run_reader.h"
#include "core/store/sqlite_file.h"
#include "core/store/target_store.h"

namespace latlab {
namespace {

/// The experiment's byte in the lock file, far beyond the bytes of the runs.
std::int64_t experimentLock(std::int64_t id) {
    return (std::int64_t{1} << 40) + id % (std::int64_t{1} << 40);
}

Failure experimentBusy(std::int64_t id) {
    return usageFailure("experiment-running", "Experiment " + std::to_string(id) + " is running.",
                        "Stop it first, in the program that is running it.");
}

Trial trialIn(Query& row, const ExperimentPlan& plan) {
    const auto stage = enumNamed<Trial::Stage>(stageNames, row.text("stage"));
    const Json levels = parseBounded(row.text("levels"));
    if (!stage || levels.size() != plan.factors.size()) {
        throw std::invalid_argument("a trial does not belong to its experiment");
    }
    Trial trial{*stage, std::clamp(row.getColumn("round").getInt(), 1, 999)};
    for (std::size_t i = 0; i < levels.size(); ++i) {
        trial.levels.push_back(static_cast<std::size_t>(
            integerFrom(levels.at(i), 0, std::ssize(plan.factors[i].levels) - 1)));
    }
    if (plan.qualification &&
        std::cmp_greater(trial.round, plan.qualification->plan.steps.size())) {
        throw std::invalid_argument("a step does not belong to its plan");
    }
    if (!row.isColumnNull("comparisons")) {
        const Json comparisons = parseBounded(row.text("comparisons"));
        for (const auto& [key, member] :
             {std::pair("gate", &Trial::gate), {"change", &Trial::change}}) {
            if (comparisons.contains(key)) {
                trial.*member = regressionFrom(comparisons.at(key));
            }
        }
    }
    trial.took =
        std::clamp<Nanoseconds>(Nanoseconds(row.integer("took_ns")), {}, std::chrono::days(7));
    return trial;
}

} // namespace

std::int64_t ExperimentStore::createExperiment(const Experiment& experiment) {
    WriteTransaction transaction(sql());
    executeSql(sql(), "INSERT INTO experiments (started_at, seed, plan) VALUES (?, ?, ?)",
               experiment.startedAt, std::int64_t{experiment.seed}, planJson(experiment.plan));
    const std::int64_t id = sql().getLastInsertRowid();
    TargetStore(database()).writeExperimentTargets(id, experiment.targets);
    transaction.commit();
    locks().claim(experimentLock(id));
    return id;
}

Experiment ExperimentStore::takeUpExperiment(std::int64_t id) {
    const WriteTransaction oneTaker(sql());
    Experiment experiment = loadExperiment(id);
    if (std::exchange(experiment.running, true)) {
        throw experimentBusy(id);
    }
    locks().claim(experimentLock(id));
    return experiment;
}

void ExperimentStore::releaseExperiment(std::int64_t id, bool finished) {
    locks().release(experimentLock(id));
    if (finished) {
        executeSql(sql(),
                   "UPDATE experiments SET final_trials = (SELECT count(*) FROM trials JOIN "
                   "runs ON runs.id = run WHERE experiment = ?1 AND deleted_at IS NULL) "
                   "WHERE id = ?1",
                   id);
    }
}

Experiment ExperimentStore::saveChoices(std::int64_t id,
                                        const std::array<StepChoice, guideStepCount>& choices) {
    WriteTransaction transaction(sql());
    Experiment guide = loadExperiment(id);
    if (guide.running) {
        throw experimentBusy(id);
    }
    guide.plan.guide.value().choices = choices;
    executeSql(sql(), "UPDATE experiments SET plan = ?, final_trials = nullif(?, -1) WHERE id = ?",
               planJson(guide.plan),
               std::int64_t{guide.isFinished() ? std::ssize(guide.trials) : -1}, id);
    transaction.commit();
    return guide;
}

void ExperimentStore::savePlan(std::int64_t id, const ExperimentPlan& plan) {
    executeSql(sql(), "UPDATE experiments SET plan = ? WHERE id = ?", planJson(plan), id);
}

std::optional<Experiment> ExperimentStore::lastGuideOn(const std::string& target) {
    Query row(sql(),
              "SELECT id FROM experiments WHERE json_extract(plan, '$.target') = ? AND "
              "json_type(plan, '$.guide') NOT NULL ORDER BY id DESC",
              target);
    return row.executeStep() ? std::optional(loadExperiment(row.integer(0))) : std::nullopt;
}

void ExperimentStore::addTrial(std::int64_t experiment, const Trial& trial) {
    WriteTransaction transaction(sql());
    const std::string stage = nameIn(stageNames, trial.stage);
    // The trial may replace one whose run was deleted, and that run may still be restored. A step
    // keeps all its attempts.
    const bool isStep = trial.stage == Trial::Stage::Step;
    executeSql(sql(),
               "DELETE FROM trials WHERE run = ? OR (NOT ? AND experiment = ? AND stage = ? AND "
               "round = ? AND levels = ?)",
               trial.run, isStep, experiment, stage, trial.round, dumped(trial.levels));
    Json comparisons;
    for (const auto& [key, regression] :
         {std::pair("gate", trial.gate), {"change", trial.change}}) {
        if (regression) {
            comparisons[key] = toJson(*regression);
        }
    }
    executeSql(sql(),
               "INSERT INTO trials (experiment, stage, round, levels, run, took_ns, comparisons) "
               "VALUES (?, ?, ?, ?, ?, ?, nullif(?, 'null'))",
               experiment, stage, trial.round, dumped(trial.levels), trial.run, trial.took,
               dumped(comparisons));
    executeSql(sql(), "UPDATE runs SET tags = ? WHERE id = ? AND tags = ''",
               (isStep ? "plan-" : "experiment-") + std::to_string(experiment), trial.run);
    transaction.commit();
}

Experiment ExperimentStore::loadExperiment(std::int64_t id) {
    Query row(sql(), "SELECT * FROM experiments WHERE id = ?", id);
    if (!row.executeStep()) {
        throw usageFailure("no-such-experiment",
                           "There is no experiment " + std::to_string(id) + ".",
                           "\"latlab experiment --list\" lists the stored experiments.");
    }
    Experiment experiment{id, parsePlan(row.text("plan")),
                          TargetStore(database()).readExperimentTargets(id),
                          printable(row.text("started_at")), row.getColumn("seed").getUInt()};
    experiment.running = locks().isClaimed(experimentLock(id));
    Query trial(sql(),
                "SELECT trials.* FROM trials JOIN runs ON id = run WHERE "
                "experiment = ? AND deleted_at IS NULL ORDER BY run",
                id);
    while (trial.executeStep()) {
        Trial& added = experiment.trials.emplace_back(trialIn(trial, experiment.plan));
        added.measuredBy(
            RunReader(database()).loadRun(trial.integer("run"), RunReader::Detail::Statistics));
    }
    return experiment;
}

std::vector<ExperimentSummary> ExperimentStore::listExperiments() {
    Query row(
        sql(),
        "SELECT id, json_extract(plan, '$.name'), started_at, final_trials, (SELECT count(*) FROM "
        "trials JOIN runs ON runs.id = run WHERE experiment = experiments.id AND deleted_at IS "
        "NULL), json_type(plan, '$.guide') NOT NULL FROM experiments WHERE json_type(plan, "
        "'$.test_plan') IS NULL ORDER BY id DESC");
    std::vector<ExperimentSummary> list;
    while (row.executeStep()) {
        const std::int64_t id = row.integer(0);
        const std::int64_t trials = row.integer(4);
        const bool finished = !row.isColumnNull(3) && row.integer(3) <= trials;
        list.push_back({id, printable(row.text(1)), printable(row.text(2)),
                        locks().isClaimed(experimentLock(id)) ? ExperimentState::Running
                        : finished                            ? ExperimentState::Finished
                                                              : ExperimentState::Stopped,
                        trials, row.integer(5) != 0});
    }
    return list;
}

void ExperimentStore::deleteExperiment(std::int64_t id) {
    WriteTransaction transaction(sql());
    if (locks().isClaimed(experimentLock(id))) {
        throw experimentBusy(id);
    }
    executeSql(sql(), "DELETE FROM experiments WHERE id = ?", id);
    transaction.commit();
}

} // namespace latlab
