// Turns what a user typed, in the window or on the command line, into a checked request.
#pragma once

#include "agent/common/catalog/run_plan.h"
#include "core/model/run.h"

namespace latlab {

/// The test that follows the user's own program.
inline constexpr const char* programTest = "application";

struct RunRequest {
    RunPlan plan;
    std::optional<Nanoseconds> deadline;
    std::string name;
    bool detached = false;
    std::string recordFolder{}; ///< On the target. Without one, the record is in memory.
    std::string executable{};   ///< See Start.
};

/// An empty deadline means none, and an empty name is made up from the plan.
RunRequest makeRunRequest(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                          const std::string& deadline, const std::string& name);

/// The same test again, with the loads that the run began with.
RunRequest repeatOf(const Run& run);

/// The same, with an explanation for each sample that misses the run's deadline.
RunRequest tracedRepeatOf(const Run& run);

/// What parseLoad reads, without the settings that have their defaults.
std::string loadText(const LoadPlan& load);

/// The fewest settings from which makeRunRequest reproduces this plan's settings.
TypedSettings typedFor(const RunPlan& plan);

/// "200 µs" as "200us", which a shell takes as one word.
std::string compactTime(std::string text);

/// The loads that the run began with, each with the size that the agent gave it.
std::vector<LoadPlan> loadsAsRun(const Run& run);

} // namespace latlab
