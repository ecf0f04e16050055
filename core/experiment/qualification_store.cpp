#include "core/experiment/qualification_store.h"

#include "agent/common/util/text.h"
#include "core/experiment/qualification.h"
#include "core/store/query.h"
#include "core/store/sqlite_file.h"
#include "core/store/target_store.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::vector<std::int64_t> idsOfRows(SQLite::Database& database, const std::string& query,
                                    const auto&... values) {
    Query rows(database, query, values...);
    std::vector<std::int64_t> ids;
    while (rows.executeStep()) {
        ids.push_back(rows.integer(0));
    }
    return ids;
}

constexpr const char* resultsOfPlan =
    "SELECT id FROM experiments WHERE json_extract(plan, '$.test_plan.name') = ? AND "
    "json_extract(plan, '$.target') = ? ";

/// Zero unless the step with this name ran to its end.
std::int64_t finishedRunOf(const Experiment& result, const std::string& step) {
    for (const StepOutcome& outcome : stepOutcomesOf(result)) {
        if (outcome.step->run.name == step && outcome.attempt != nullptr &&
            outcome.attempt->evidence.state == RunState::Finished) {
            return outcome.attempt->run;
        }
    }
    return 0;
}

} // namespace

ExperimentState PlanRun::state() const {
    return std::ranges::min(transformed(results, &Experiment::state));
}

Verdict PlanRun::verdict() const {
    return verdictOfAll(transformed(results, [](const Experiment& result) {
        return Demand{verdictOfAll(demandsOfResult(result)), ""};
    }));
}

PlanRun QualificationStore::createPlanRun(std::vector<Experiment> results) {
    database().requireWritable();
    WriteTransaction transaction(sql());
    for (Experiment& result : results) {
        executeSql(sql(), "INSERT INTO experiments (started_at, seed, plan) VALUES (?, 0, '')",
                   result.startedAt);
        result.id = sql().getLastInsertRowid();
        result.plan.qualification.value().planRun = results.front().id;
        ExperimentStore(database()).savePlan(result.id, result.plan);
        TargetStore(database()).writeExperimentTargets(result.id, result.targets);
    }
    transaction.commit();
    return {std::move(results)};
}

PlanRun QualificationStore::loadPlanRun(std::int64_t id) {
    const auto ids = idsOfRows(sql(),
                               "SELECT id FROM experiments WHERE id >= ?1 AND json_extract(plan, "
                               "'$.test_plan.plan_run') = ?1 ORDER BY id",
                               id);
    if (ids.empty()) {
        throw usageFailure("no-such-plan", "There is no plan result " + std::to_string(id) + '.',
                           "\"latlab plan list\" lists the stored results.");
    }
    return {transformed(
        ids, [&](std::int64_t own) { return ExperimentStore(database()).loadExperiment(own); })};
}

std::vector<PlanRun> QualificationStore::newestPlanRuns() {
    return transformed(idsOfRows(sql(), "SELECT id FROM experiments WHERE json_extract(plan, "
                                        "'$.test_plan.plan_run') = id ORDER BY id DESC LIMIT 100"),
                       [this](std::int64_t id) { return loadPlanRun(id); });
}

std::vector<Experiment> QualificationStore::history(const std::string& name,
                                                    const std::string& target, std::size_t limit) {
    auto ids = idsOfRows(sql(), std::string(resultsOfPlan) + "ORDER BY id DESC LIMIT ?", name,
                         target, static_cast<std::int64_t>(limit));
    std::ranges::reverse(ids);
    return transformed(
        ids, [&](std::int64_t id) { return ExperimentStore(database()).loadExperiment(id); });
}

PlanRun QualificationStore::accept(std::int64_t id) {
    WriteTransaction transaction(sql());
    PlanRun run = loadPlanRun(id);
    const auto acceptance =
        idsOfRows(sql(),
                  "SELECT 1 + max(json_extract(plan, '$.test_plan.acceptance')) FROM experiments")
            .at(0);
    for (Experiment& result : run.results) {
        for (const StepOutcome& outcome : stepOutcomesOf(result)) {
            if (result.running || finishedRunOf(result, outcome.step->run.name) == 0 ||
                !outcome.attempt->evidence.gaps.empty()) {
                throw usageFailure(
                    "not-acceptable",
                    "Result " + std::to_string(id) + " cannot be a baseline: the step " +
                        inQuotes(outcome.step->run.name) + " has no complete run on " +
                        displayName(result.plan.target) + '.',
                    "Resume the plan, or run it again.");
            }
        }
        result.plan.qualification.value().acceptance = acceptance;
        ExperimentStore(database()).savePlan(result.id, result.plan);
    }
    transaction.commit();
    return run;
}

void QualificationStore::deletePlanRun(std::int64_t id) {
    WriteTransaction transaction(sql());
    if (loadPlanRun(id).state() == ExperimentState::Running) {
        throw usageFailure("experiment-running", "Plan " + std::to_string(id) + " is running.",
                           "Stop it first, in the program that is running it.");
    }
    executeSql(sql(),
               "DELETE FROM experiments WHERE json_extract(plan, '$.test_plan.plan_run') = ?", id);
    transaction.commit();
}

Trial QualificationStore::compared(std::int64_t experiment, const ExperimentPlan& plan,
                                   Trial attempt) {
    if (attempt.evidence.state != RunState::Finished) {
        return attempt;
    }
    const TestPlan& own = plan.qualification.value().plan;
    const std::string& step = own.steps.at(static_cast<std::size_t>(attempt.round) - 1).run.name;
    const auto against = [&](const std::string& which) -> std::optional<Regression> {
        for (const std::int64_t id : idsOfRows(sql(), resultsOfPlan + ("AND id != ? " + which),
                                               own.name, plan.target, experiment)) {
            if (const std::int64_t before =
                    finishedRunOf(ExperimentStore(database()).loadExperiment(id), step);
                before != 0) {
                RunReader reader(database());
                const std::array runs{reader.loadRun(before), reader.loadRun(attempt.run)};
                return regressionOf(runs, 1, {own.gateTolerance.value_or(defaultTolerance)},
                                    reader);
            }
        }
        return std::nullopt;
    };
    attempt.change = against("AND id < ?3 ORDER BY id DESC LIMIT 20");
    if (own.gateTolerance) {
        attempt.gate = against("AND json_extract(plan, '$.test_plan.acceptance') > 0 ORDER BY "
                               "json_extract(plan, '$.test_plan.acceptance') DESC LIMIT 1");
    }
    return attempt;
}

} // namespace latlab
