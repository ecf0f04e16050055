#include "core/experiment/qualification.h"

#include "agent/common/util/text.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::optional<Demand> demandOfGate(const Qualification& qualification, const Trial& attempt) {
    if (!qualification.plan.gateTolerance || attempt.evidence.state != RunState::Finished) {
        return std::nullopt;
    }
    if (attempt.gate) {
        const bool isNewBaseline = qualification.acceptance > 0 &&
                                   attempt.gate->outcome == Regression::Outcome::NotComparable;
        return Demand{isNewBaseline ? Verdict::Met : attempt.gate->verdict(),
                      attempt.gate->sentence("the accepted run " +
                                             std::to_string(attempt.gate->baselineRuns.at(0)))};
    }
    return qualification.acceptance > 0
               ? Demand{Verdict::Met, "This result was accepted as the first baseline."}
               : Demand{Verdict::None,
                        "The gate has no baseline yet. Accept this result to make it one."};
}

bool hasOwnLimit(const PlanStep& step) {
    return step.limits.max || !step.limits.percentiles.empty();
}

Requirement defaultsFor(const PlanStep& step, Requirement requirement) {
    requirement.deadline = hasOwnLimit(step) && step.limits.misses == 0 ? "" : requirement.deadline;
    // A step that counts its misses needs no second rule for them.
    requirement.allowedMisses =
        hasOwnLimit(step) || step.limits.misses > 0 ? "" : requirement.allowedMisses;
    return requirement.leftOpenBy(step.run);
}

} // namespace

std::vector<StepOutcome> stepOutcomesOf(const Experiment& result) {
    const Qualification& qualification = result.plan.qualification.value();
    auto outcomes = transformed(qualification.plan.steps, [](const PlanStep& step) {
        return StepOutcome{.step = &step, .demands = {{Verdict::None, "The step has not run."}}};
    });
    for (const Trial& trial : result.trials) {
        StepOutcome& outcome = outcomes.at(static_cast<std::size_t>(trial.round) - 1);
        ++outcome.attempts;
        if (outcome.verdict() != Verdict::Missed) {
            outcome.attempt = &trial;
            outcome.demands = demandsOfStep(*outcome.step, trial.evidence);
            if (const auto gate = demandOfGate(qualification, trial)) {
                outcome.demands.push_back(*gate);
            }
            // An interrupted step is repeated, but not to get rid of a failure.
            outcome.isDone =
                trial.evidence.state == RunState::Finished || outcome.verdict() == Verdict::Missed;
        }
    }
    return outcomes;
}

std::vector<Demand> demandsOfChecks(const Qualification& qualification) {
    if (!qualification.findings && !qualification.plan.checks.empty()) {
        return {{Verdict::None, "The checks have not been made."}};
    }
    return transformed(qualification.findings.value_or(std::vector<Finding>()), demandOfCheck);
}

std::vector<Demand> demandsOfResult(const Experiment& result) {
    std::vector<Demand> all = demandsOfChecks(result.plan.qualification.value());
    for (const StepOutcome& outcome : stepOutcomesOf(result)) {
        for (const Demand& demand : outcome.demands) {
            all.push_back({demand.verdict, outcome.step->run.name + ": " + demand.text});
        }
    }
    return all;
}

std::optional<Trial> nextStepTrial(const Experiment& result) {
    const Qualification& qualification = result.plan.qualification.value();
    if (const auto checks = demandsOfChecks(qualification);
        qualification.findings && !checks.empty() && verdictOfAll(checks) != Verdict::Met) {
        return std::nullopt;
    }
    const std::vector<StepOutcome> outcomes = stepOutcomesOf(result);
    const auto open = std::ranges::find(outcomes, false, &StepOutcome::isDone);
    return open == outcomes.end()
               ? std::nullopt
               : std::optional(
                     Trial{Trial::Stage::Step, static_cast<int>(open - outcomes.begin()) + 1});
}

Requirement usedByPlan(const TestPlan& plan, const Requirement& requirement) {
    Requirement used{.neededIrqs = requirement.neededIrqs, .devices = requirement.devices};
    for (const PlanStep& step : plan.steps) {
        used = used.over(defaultsFor(step, requirement));
    }
    used.program = plan.checksProgram() ? requirement.program : used.program;
    return used;
}

ExperimentPlan qualificationPlan(TestPlan plan, const std::string& target,
                                 const Requirement& requirement) {
    for (PlanStep& step : plan.steps) {
        step.run = defaultsFor(step, requirement).appliedTo(step.run);
        const std::string place =
            printable(plan.fileName, 200) + ", line " + std::to_string(step.line) + ": ";
        RunRequest request;
        try {
            request = step.run.request();
        } catch (const Failure& failure) {
            throw usageFailure("bad-plan",
                               place + "With the requirement of " + displayName(target) + ": " +
                                   failure.message,
                               failure.fix);
        }
        const bool allowsMisses =
            step.limits.misses > 0 || allowedMissesOf(request.plan.settings).any();
        if (!request.deadline && request.plan.traits().sampling != Sampling::Jobs &&
            (allowsMisses || (!hasOwnLimit(step) && !plan.gateTolerance))) {
            throw usageFailure("bad-plan",
                               place + "The step " + inQuotes(step.run.name) +
                                   (allowsMisses
                                        ? " allows misses, but has no deadline."
                                        : " has no deadline and no limit, so it could not fail."),
                               "Give it a deadline, or state one in the requirement of " +
                                   displayName(target) + '.');
        }
    }
    ExperimentPlan own{.name = plan.name,
                       .target = target,
                       .neededIrqs = requirement.neededIrqs,
                       .devices = requirement.devices};
    own.qualification = {std::move(plan), requirement.program};
    return own;
}

} // namespace latlab
