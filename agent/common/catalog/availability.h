// Decides from a target's facts whether it can run a test. The window disables a test for the same
// reason that the agent would refuse it.
#pragma once

#include "agent/common/catalog/catalog.h"

namespace latlab {

/// Returns nothing if the test can run or the facts do not say. Missing settings use the defaults.
std::optional<Failure> whyUnavailable(const std::string& test, const Facts& facts,
                                      const Settings& settings = {});

bool hasTracer(const Facts& facts, const std::string& tracer);

// Helpers from which a test builds its own reason for being unavailable.
inline constexpr const char* becomeRoot =
    "Run the agent as root (--sudo, or Root access in the target's settings).";
Failure unavailable(const std::string& reason, const std::string& fix);
Failure lacksKernelOption(const std::string& what, const std::string& option);
std::optional<Failure> whyNoTracing(const Facts& facts, const std::string& option);
std::optional<Failure> whyNoTracer(const Facts& facts, const std::string& tracer,
                                   const std::string& option);
/// Checks that scheduler and timer events can be traced.
std::optional<Failure> whyNoEventTracing(const Facts& facts);

} // namespace latlab
