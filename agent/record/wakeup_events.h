// Sets the kernel up to report the chosen tasks' timers and wake-ups, and reads those reports.
#pragma once

#include "agent/common/wire/snapshot.h"
#include "agent/record/task_choice.h"
#include "agent/record/wakeup_matcher.h"
#include "agent/trace/tracing.h"

namespace latlab::agent {

inline constexpr int unknownPriority = 1000;

/// The thread's priority on the scale that the trace uses.
inline int kernelPriorityOf(const ThreadFacts& thread) {
    return thread.policy == "deadline" ? -1 : thread.isRealTime() ? 99 - thread.priority : 120;
}

class WakeupEvents {
public:
    /// With `byTriggers` the kernel pairs each wake-up with its switch. Tracing is left on.
    WakeupEvents(Tracing& tracing, const CpuList& cpus, const TaskChoice& tasks, bool byTriggers);

    [[nodiscard]] const TraceInstance& instance() const { return m_instance; }
    /// From this time on, all events are traced.
    [[nodiscard]] std::int64_t completeSinceNs() const { return m_completeSinceNs; }
    void decode(const TraceRecord& record, int cpu, std::vector<WakeupStep>& steps);
    /// For a task of which only a timer was seen.
    [[nodiscard]] bool isChosen(int tid) const;
    /// The tasks that the triggers have reported. Triggers report a wake-up only at its switch.
    [[nodiscard]] std::vector<int> pairedTasks() const;
    /// The number of wake-ups lost because the triggers' tables were full.
    [[nodiscard]] std::int64_t dropped() const;

private:
    struct TaskFields {
        TaskFields() = default;
        TaskFields(const EventFormat& format, const std::string& prefix);

        TraceField id;
        TraceField priority;
        TraceField name;
    };
    struct TimerFields {
        int type = -1;
        TraceField timer;
        TraceField time;
    };

    struct KnownTask {
        std::int64_t untilNs = INT64_MIN;
        bool isChosen = false;
        int priority = unknownPriority;
        std::array<char, 16> name{};
    };

    [[nodiscard]] std::string preemptedFilter() const;
    void enableTimers();
    void enableTracepoints();
    void enableTriggers(Tracing& tracing);
    void addIfChosen(WakeupStep step, const TraceRecord& record, const TaskFields& fields,
                     std::vector<WakeupStep>& steps) const;

    void addPaired(WakeupStep step, const TraceRecord& record, std::vector<WakeupStep>& steps);

    TaskChoice m_tasks;
    std::map<int, KnownTask> m_known;
    TraceInstance m_instance;
    std::int64_t m_sleepingStates;
    std::int64_t m_completeSinceNs = 0;
    TimerFields m_started;
    TimerFields m_fired;
    int m_wakingType = -1;
    int m_switchType = -1;
    int m_pairedType = -1;
    int m_resumedType = -1;
    int m_demotedType = -1;
    TraceField m_demoted;
    TaskFields m_woken;
    TaskFields m_previous;
    TaskFields m_next;
    TraceField m_state;
    TraceField m_delay;
};

} // namespace latlab::agent
