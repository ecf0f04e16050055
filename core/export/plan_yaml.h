// Runs as the file of a test plan that repeats them.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

inline constexpr int planFormat = 1;
inline constexpr std::size_t maxPlanSteps = 50;

/// A step for each run, with the run's deadline.
std::string planOfRuns(std::span<const Run> runs);
std::string namedPlanOf(const std::string& name, std::span<const Run> runs,
                        const std::vector<std::string>& checks);

} // namespace latlab
