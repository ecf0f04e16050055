// Extracts the time range around a spike from a CPU's events.
#pragma once

#include "agent/common/wire/spike.h"

namespace latlab::agent {

/// The events from `fromNs` to `toNs`, with enough on both sides to tell what the CPU was doing,
/// within the protocol's limits. What had to be left out is marked as lost.
std::vector<TraceEvent> excerptOf(std::vector<TraceEvent> events, std::int64_t fromNs,
                                  std::int64_t toNs);

/// The task of this name that ran at the end of a wait, or else the first that was woken during
/// it; zero if there is none.
int waiterIn(const std::vector<TraceEvent>& events, const std::string& name, std::int64_t fromNs,
             std::int64_t toNs);

} // namespace latlab::agent
