// A test plan on one target. It is an experiment whose trials are the attempts at its steps.
#pragma once

#include "core/experiment/experiment.h"

namespace latlab {

struct StepOutcome {
    const PlanStep* step = nullptr;
    /// The one that counts: an attempt that broke a limit, or else the last. Null if there is none.
    const Trial* attempt = nullptr;
    std::size_t attempts = 0;
    std::vector<Demand> demands{};
    bool isDone = false;

    [[nodiscard]] Verdict verdict() const { return verdictOfAll(demands); }
};
/// They point into the experiment.
std::vector<StepOutcome> stepOutcomesOf(const Experiment& result);

std::vector<Demand> demandsOfChecks(const Qualification& qualification);
/// Those of the checks and of the steps, each after the name of its step.
std::vector<Demand> demandsOfResult(const Experiment& result);

std::optional<Trial> nextStepTrial(const Experiment& result);

/// The values that the plan takes from the requirement.
Requirement usedByPlan(const TestPlan& plan, const Requirement& requirement);
/// Fills in what the steps leave open. Throws for a step that then has nothing to meet.
ExperimentPlan qualificationPlan(TestPlan plan, const std::string& target,
                                 const Requirement& requirement);

} // namespace latlab
