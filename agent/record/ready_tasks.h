// Uses /proc to find waits that began before the trace did, which the trace cannot show.
#pragma once

#include "agent/record/task_choice.h"
#include "agent/record/wakeup_matcher.h"

namespace latlab::agent {

/// The state of a task that is running or waiting for a CPU. If the state is equal at two moments,
/// the task did not run between them.
struct ReadyState {
    int cpu = 0;
    std::string runTimes; ///< As the kernel prints them.
    std::int64_t ranTicks = 0;

    bool operator==(const ReadyState&) const = default;
};
/// Nothing for a task that sleeps or has ended.
std::optional<ReadyState> readyStateOf(int tid);

/// The kernel updates a running task's times with each tick, and the longest tick is 10 ms.
inline constexpr std::int64_t readyStateLagNs = 20'000'000;

class EarlyWaits {
public:
    /// Finds the chosen tasks that are kept waiting now. The trace must be running already.
    explicit EarlyWaits(const TaskChoice& tasks);

    [[nodiscard]] bool any() const { return !m_waits.empty(); }
    /// A step of the kind RanLate for each wait that has ended since the last call. Its length is
    /// counted from when the task was found, up to the last call.
    std::vector<WakeupStep> takeEnded();
    /// The waits that have not ended, as in WakeupMatcher::waiting().
    [[nodiscard]] std::vector<WaitingTask> waiting() const;

private:
    struct Wait {
        WakeupStep step;
        ReadyState state;
    };

    std::int64_t m_sinceNs;
    std::int64_t m_seenNs = 0;
    std::vector<Wait> m_waits;
};

} // namespace latlab::agent
