// Whether a target can run a test, by its facts. The window greys a test out for the same reason
// for which the agent would refuse it.
#pragma once

#include "agent/protocol/failure.h"
#include "agent/protocol/parameters.h"
#include "agent/protocol/snapshot.h"

namespace latlab {

/// Nothing if it can run, or if the facts do not tell. Without settings, the defaults count.
std::optional<Failure> whyUnavailable(const std::string& test, const Facts& facts,
                                      const Settings& settings = {});

bool hasTracer(const Facts& facts, const std::string& tracer);

} // namespace latlab
