// The tests and loads that exist.
#pragma once

#include "agent/protocol/parameters.h"

namespace latlab {

/// The share of a CPU above which the agent refuses real-time work.
inline constexpr double maxRealTimeShare = 0.8;
/// The longest that such work may hold a CPU at a stretch.
inline constexpr std::int64_t maxBurstNs = 100'000'000;

const std::vector<Activity>& allTests();
const std::vector<Activity>& allLoads();

/// These throw a failure that lists the known names.
const Activity& findTest(std::string_view name);
const Activity& findLoad(std::string_view name);

/// Null for an unknown name, which a run from a later release may have.
const Activity* activityNamed(const std::vector<Activity>& activities, std::string_view name);

/// An unknown test counts as periodic.
Sampling samplingOf(std::string_view test);

/// The whole frequency nearest to a period, which is all that an RTC can be set to.
std::int64_t hertzOf(Nanoseconds period);

} // namespace latlab
