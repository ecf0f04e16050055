#include "agent/record/wakeup_matcher.h"

#include "agent/trace/records.h"

#include <algorithm>
#include <utility>

namespace latlab::agent {

void WakeupMatcher::Task::wake(std::int64_t atNs) {
    // A timer that fired earlier woke nobody, as a timerfd can, or woke the task while it was not
    // yet real-time.
    constexpr std::int64_t longestCallbackNs = 100'000;
    const auto timer = std::exchange(fired, std::nullopt);
    const bool byTimer = timer && timer->atNs <= atNs && atNs - timer->atNs <= longestCallbackNs;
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
    const std::int64_t shiftNs = clockShiftNs(step.atNs, step.timeNs);
    // A timer that is set in the past is the task's own lateness, not the kernel's.
    m_tasks[timer.owner].fired = {step.atNs, std::max(timer.dueNs + shiftNs, timer.startedNs)};
}

std::optional<Wakeup> WakeupMatcher::run(const WakeupStep& step) {
    Task& task = m_tasks[step.task];
    const auto since = [&](std::optional<std::int64_t>& startNs) {
        const auto ns = std::exchange(startNs, std::nullopt);
        return ns && *ns > std::max(task.demotedNs, m_tracedSinceNs)
                   ? std::optional(step.atNs - *ns)
                   : std::nullopt;
    };
    if (step.kind == WakeupStep::Kind::RanLate) {
        task.wake(step.atNs - step.timeNs);
    } else if (step.kind == WakeupStep::Kind::Resumed) {
        task.preemptedNs = step.atNs - step.timeNs;
    } else {
        task.fired.reset();
    }
    const Wakeup wakeup{std::exchange(task.offsetNs, std::nullopt), since(task.wokenNs),
                        since(task.preemptedNs)};
    return wakeup.delayNs || wakeup.preemptedNs ? std::optional(wakeup) : std::nullopt;
}

/// Tasks that have ended leave their entries behind.
void WakeupMatcher::forgetOld(std::int64_t atNs) {
    constexpr std::int64_t oldNs = 10'000'000'000;
    if (m_timers.size() + m_tasks.size() < m_tidyAt) {
        return;
    }
    std::erase_if(m_timers, [&](const auto& entry) {
        const Timer& timer = entry.second;
        return timer.owner == 0 || atNs - timer.startedNs > oldNs;
    });
    std::erase_if(m_tasks, [&](const auto& entry) {
        const Task& task = entry.second;
        return !task.wokenNs && !task.preemptedNs &&
               (!task.fired || atNs - task.fired->atNs > oldNs);
    });
    m_tidyAt = m_timers.size() + m_tasks.size() + 50'000;
}

std::optional<Wakeup> WakeupMatcher::take(const WakeupStep& step) {
    using Kind = WakeupStep::Kind;
    forgetOld(step.atNs);
    if (step.kind == Kind::Lost) {
        m_timers.clear();
        m_tasks.clear();
        m_blindUntilNs = std::max(m_blindUntilNs, step.timeNs);
    } else if (step.atNs < m_blindUntilNs && step.kind != Kind::RanLate &&
               step.kind != Kind::Resumed) {
        return std::nullopt; // the matching event may be among the lost ones
    } else if (step.kind == Kind::TimerStarted) {
        m_timers[step.timer] = {step.task, step.timeNs, step.atNs};
    } else if (step.kind == Kind::TimerFired) {
        fire(step);
    } else if (step.kind == Kind::Woken) {
        m_tasks[step.task].wake(step.atNs);
    } else if (step.kind == Kind::Preempted) {
        // Waking a running task causes no switch. Its next switch then ends a preemption.
        m_tasks[step.task].wokenNs.reset();
        m_tasks[step.task].preemptedNs = step.atNs;
    } else if (step.kind == Kind::Demoted) {
        m_tasks[step.task] = {.demotedNs = step.atNs};
    } else {
        return run(step);
    }
    return std::nullopt;
}

std::vector<WaitingTask> WakeupMatcher::waiting() const {
    std::vector<WaitingTask> tasks;
    for (const auto& [tid, task] : m_tasks) {
        if (task.preemptedNs) {
            tasks.push_back({tid, *task.preemptedNs, true});
        } else if (task.wokenNs) {
            tasks.push_back({tid, *task.wokenNs - task.offsetNs.value_or(0)});
        } else if (task.fired) {
            tasks.push_back({tid, task.fired->dueNs});
        }
    }
    return tasks;
}

} // namespace latlab::agent
