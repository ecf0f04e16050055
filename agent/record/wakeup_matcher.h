// Pairs timers, wake-ups and switches from all CPUs into samples.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace latlab::agent {

/// One event in the life of a task.
struct WakeupStep {
    enum class Kind {
        TimerStarted, ///< By `task`. `timeNs` is when it is due, on its own clock.
        TimerFired,   ///< While `task` ran. `timeNs` is the time on the timer's clock.
        Woken,
        Preempted,
        Ran,     ///< The switch to `task`.
        RanLate, ///< Like Ran, but from a hist trigger. `timeNs` is the delay.
        Resumed, ///< Like Ran, but after a preemption. `timeNs` is its length.
        Demoted, ///< It has lost an inherited priority, so its next switch may go unseen.
        Lost     ///< Events of one CPU are missing from here until `timeNs`.
    };

    std::int64_t atNs = 0;
    Kind kind = Kind::Lost;
    int task = 0;
    std::int64_t timeNs = 0;
    std::int64_t timer = 0;
    int cpu = 0;
    int priority = 0;
    std::array<char, 16> name{};
};

/// The wait that a switch to a task has ended.
struct Wakeup {
    std::optional<std::int64_t> timerOffsetNs; ///< Absent unless the task's timer woke it.
    std::optional<std::int64_t> delayNs;       ///< Absent if it was not woken at all.
    std::optional<std::int64_t> preemptedNs;

    [[nodiscard]] std::int64_t sumNs() const {
        return timerOffsetNs.value_or(0) + delayNs.value_or(0);
    }
};

struct WaitingTask {
    int task = 0;
    std::int64_t sinceNs = 0;
    bool wasPreempted = false; ///< Otherwise it was woken, or its timer fired.
};

class WakeupMatcher {
public:
    /// Ignores waits that began by `tracedSinceNs`, when not all events were traced yet.
    explicit WakeupMatcher(std::int64_t tracedSinceNs = INT64_MIN)
        : m_tracedSinceNs(tracedSinceNs) {}

    /// The steps must come in the order of their times.
    std::optional<Wakeup> take(const WakeupStep& step);

    /// The tasks that are due to run, and have not run yet.
    [[nodiscard]] std::vector<WaitingTask> waiting() const;

private:
    struct Timer {
        int owner = 0;
        std::int64_t dueNs = 0;
        std::int64_t startedNs = 0;
    };
    struct Fired {
        std::int64_t atNs = 0;
        std::int64_t dueNs = 0;
    };
    struct Task {
        std::optional<Fired> fired{};
        std::optional<std::int64_t> wokenNs{};
        std::optional<std::int64_t> offsetNs{};
        std::optional<std::int64_t> preemptedNs{};
        std::int64_t demotedNs = INT64_MIN;

        void wake(std::int64_t atNs);
    };

    void forgetOld(std::int64_t atNs);
    void fire(const WakeupStep& step);
    std::optional<Wakeup> run(const WakeupStep& step);

    std::int64_t m_tracedSinceNs;
    std::unordered_map<std::int64_t, Timer> m_timers;
    std::unordered_map<int, Task> m_tasks;
    std::size_t m_tidyAt = 50'000;
    std::int64_t m_blindUntilNs = INT64_MIN;
};

} // namespace latlab::agent
