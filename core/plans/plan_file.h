// Test plans as YAML files. docs/plans.md has the format.
#pragma once

#include "core/experiment/experiment.h"

namespace latlab {

/// Throws a failure with the line and the cause of the first mistake.
TestPlan readTestPlan(const std::string& fileName, const std::string& text);
TestPlan loadTestPlan(const std::string& path);

struct ShippedPlan {
    std::string id;
    std::string text;
    TestPlan plan;
};
const std::vector<ShippedPlan>& shippedPlans();

/// What the user has to read before the plan runs: each command, and each second machine.
std::vector<std::string> commandsOfPlan(const TestPlan& plan);

/// A plan's file that demands what a guide or a search has confirmed in this run.
std::string planOfTuning(const Experiment& tuning, const Run& confirming);

} // namespace latlab
