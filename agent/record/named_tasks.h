// Follows the tasks that the user named. For a verdict, each must exist, be woken and stay alive.
// If none is named, a task of any user program must be woken.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/record/task_choice.h"
#include "agent/record/wakeup_matcher.h"

namespace latlab::agent {

/// The reader and the supervisor each have a copy, and share the findings.
class NamedTasks {
public:
    NamedTasks(TaskChoice choice, std::int64_t durationNs);

    /// For the reader: a sample of this task, with its time from the start of the run.
    void noteSample(const WakeupStep& step);
    /// The reader calls this from time to time.
    void noteStopped() const;
    /// For the reader, at the end of the run.
    void finish() const;

    /// For the supervisor: adds the metric and the warnings.
    void report(Update& update);

private:
    struct Finding {
        std::atomic<bool> woken{false};
        std::atomic<bool> late{false}; ///< It was not there at the start, and came too late.
        std::atomic<bool> ended{false};
        std::atomic<bool> stopped{false};
        std::atomic<int> unrecorded{0}; ///< A thread that the process started later.
        std::atomic<bool> concluded{false};
    };
    struct Followed {
        TaskChoice::Named named;
        std::set<int> woken{}; ///< The woken threads among those it had at the start.
        int newest = 0;        ///< The most recently woken of the threads that came later.
    };

    [[nodiscard]] int unrecordedThreadOf(const TaskChoice::Named& named,
                                         const std::vector<ThreadFacts>& threads) const;

    TaskChoice m_choice;
    std::vector<Followed> m_tasks;
    std::set<int> m_seen; ///< If none is named: the tasks woken before the first user task.
    std::shared_ptr<SharedArray<Finding>> m_findings;
    std::int64_t m_durationNs;
    FirstWarnings m_warnings;
};

} // namespace latlab::agent
