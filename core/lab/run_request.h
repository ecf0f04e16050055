// Turns what a user typed, in the window or on the command line, into a checked request.
#pragma once

#include "core/lab/run.h"

namespace latlab {

struct RunRequest {
    RunPlan plan;
    std::optional<Nanoseconds> deadline;
    std::string name;
    bool detached = false;
    std::string recordFolder{}; ///< On the target. Without one, the record is in memory.
};

/// Empty text is none.
std::optional<Nanoseconds> parseDeadline(const std::string& text);

/// An empty deadline means none, and an empty name is made up from the plan. Naming a policy
/// turns "fallback" off, unless that is named too.
RunRequest makeRunRequest(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                          const std::string& deadline, const std::string& name);

/// The same test again, with the loads that the run began with.
RunRequest repeatOf(const Run& run);

/// Reads "name" or "name:key=value,key=[a,b]".
LoadPlan parseLoad(std::string_view text);

/// The reverse, without the settings that have their defaults.
std::string loadText(const LoadPlan& load);

/// The fewest settings from which makeRunRequest makes this plan's again.
TypedSettings typedFor(const RunPlan& plan);

/// "200 µs" as "200us", which a shell takes as one word.
std::string compactTime(std::string text);

/// Reads "key=value" into the settings. A key cannot be given twice.
void addAssignment(TypedSettings& typed, std::string_view assignment);

} // namespace latlab
