// Plants spikes of known kinds at known times, and scores the causes that a run gives them.
#pragma once

#include "tests/support/process.h"

#include <functional>

namespace latlab::test {

struct Plant {
    /// "higher", "equal", "throttling", or a kind of the stall load.
    std::string kind;
    int microseconds = 0;
};

struct Score {
    int right = 0;
    int unknown = 0;
    int wrong = 0;
    std::string misses{}; ///< A line for each that is not right.

    void operator+=(const Score& other);
};

/// Takes the arguments of "latlab run --json".
using Runner = std::function<Outcome(const Words&)>;

/// One timer run on CPU 0, with each plant so many times. They may last 100 ms together.
Score plantAndScore(const Runner& run, const std::vector<Plant>& plants, int rounds);

/// A shell command after which a plant of "throttling" of 45 ms or more is throttled.
inline constexpr const char* tightenThrottling =
    "echo 20000 >/proc/sys/kernel/sched_rt_runtime_us; echo 100000 "
    ">/proc/sys/kernel/sched_rt_period_us";

/// Whether an agent on this computer can trace, and use real-time priorities. This process then
/// sees tracefs as the agent does.
bool agentCanTrace();

} // namespace latlab::test
