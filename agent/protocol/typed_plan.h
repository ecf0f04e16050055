// Turns what a user typed into a checked plan, in the lab and on the agent's own command line.
#pragma once

#include "agent/protocol/messages.h"

namespace latlab {

/// Empty text is none.
std::optional<Nanoseconds> parseDeadline(const std::string& text);

/// Reads "key=value" into the settings. A key cannot be given twice.
void addAssignment(TypedSettings& typed, std::string_view assignment);

/// Reads "name" or "name:key=value,key=[a,b]".
LoadPlan parseLoad(std::string_view text);

/// Naming a policy turns "fallback" off, unless that is named too.
RunPlan makePlan(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                 std::optional<Nanoseconds> deadline);

} // namespace latlab
