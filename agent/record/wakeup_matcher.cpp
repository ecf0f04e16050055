#include "agent/record/wakeup_matcher.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace latlab::agent {

void WakeupMatcher::Task::wake(std::int64_t atNs) {
    // A timerfd or a POSIX timer also fires when nobody waits for it, and then wakes nobody.
    constexpr std::int64_t longestCallbackNs = 100'000;
    const auto timer = std::exchange(fired, std::nullopt);
    const bool byTimer = timer && timer->atNs <= atNs &&
                         (timer->endsSleep || atNs - timer->atNs <= longestCallbackNs);
    wokenNs = atNs;
    offsetNs =
        byTimer ? std::optional(std::max<std::int64_t>(atNs - timer->dueNs, 0)) : std::nullopt;
}

void WakeupMatcher::fire(const WakeupStep& step) {
    const auto found = m_timers.find(step.timer);
    if (found == m_timers.end()) {
        return;
    }
    const Timer timer = std::exchange(found->second, {});
    if (timer.owner == 0 || timer.owner == step.task) { // a task that is running needs no switch
        return;
    }
    // The trace is on the monotonic clock. A timer on another is moved over by what it read.
    constexpr std::int64_t sameClockNs = 200'000'000;
    const std::int64_t shiftNs =
        std::abs(step.atNs - step.timeNs) < sameClockNs ? 0 : step.atNs - step.timeNs;
    // A timer that is set in the past is the task's own lateness, not the kernel's.
    m_tasks[timer.owner].fired = {step.atNs, std::max(timer.dueNs + shiftNs, timer.startedNs),
                                  step.kind == WakeupStep::Kind::SleepEnded};
}

std::optional<Wakeup> WakeupMatcher::take(const WakeupStep& step) {
    using Kind = WakeupStep::Kind;
    constexpr std::size_t maxEntries = 100'000; // tasks that have ended leave theirs behind
    if (step.kind == Kind::Lost || m_timers.size() + m_tasks.size() > maxEntries) {
        m_timers.clear();
        m_tasks.clear();
    }
    if (step.kind == Kind::Lost) {
        m_blindUntilNs = std::max(m_blindUntilNs, step.timeNs);
    } else if (step.atNs < m_blindUntilNs && step.kind != Kind::RanLate) {
        return std::nullopt; // its partner may be among the missing
    } else if (step.kind == Kind::TimerStarted) {
        m_timers[step.timer] = {step.task, step.timeNs, step.atNs};
        m_tasks[step.task].fired.reset();
    } else if (step.kind == Kind::TimerFired || step.kind == Kind::SleepEnded) {
        fire(step);
    } else if (step.kind == Kind::Woken) {
        m_tasks[step.task].wake(step.atNs);
    } else {
        if (step.kind == Kind::RanLate) {
            m_tasks[step.task].wake(step.atNs - step.timeNs);
        }
        // Waking a task that still runs brings no switch. Its next one then ends a preemption.
        const Task task = std::exchange(m_tasks[step.task], {});
        if (task.wokenNs && step.kind != Kind::Preempted) {
            return Wakeup{task.offsetNs, step.atNs - *task.wokenNs};
        }
    }
    return std::nullopt;
}

std::vector<std::pair<int, std::int64_t>> WakeupMatcher::waiting() const {
    std::vector<std::pair<int, std::int64_t>> tasks;
    for (const auto& [tid, task] : m_tasks) {
        if (task.wokenNs) {
            tasks.emplace_back(tid, *task.wokenNs - task.offsetNs.value_or(0));
        } else if (task.fired && task.fired->endsSleep) {
            tasks.emplace_back(tid, task.fired->dueNs);
        }
    }
    return tasks;
}

} // namespace latlab::agent
