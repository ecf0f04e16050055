#include "agent/record/ready_tasks.h"

#include "agent/record/wakeup_events.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

namespace latlab::agent {
namespace {

constexpr std::size_t processorField = 39;

std::int64_t ranTicksIn(const StatLine& stat) {
    return stat.field(14) + stat.field(15);
}

} // namespace

std::optional<ReadyState> readyStateOf(int tid) {
    const StatLine stat(threadFolder(tid, tid));
    if (!stat.has(processorField) || stat.state() != 'R') {
        return std::nullopt;
    }
    return ReadyState{static_cast<int>(stat.field(processorField)),
                      readText(threadFolder(tid, tid) + "schedstat").value_or(""),
                      ranTicksIn(stat)};
}

EarlyWaits::EarlyWaits(const TaskChoice& tasks) : m_sinceNs(nowNs()) {
    for (const ThreadFacts& thread : allThreads()) {
        const int priority = kernelPriorityOf(thread);
        if (const auto state = tasks.includes(thread.tid, priority, thread.name)
                                   ? readyStateOf(thread.tid)
                                   : std::nullopt) {
            Wait wait{{.kind = WakeupStep::Kind::RanLate,
                       .task = thread.tid,
                       .cpu = state->cpu,
                       .priority = priority},
                      *state};
            thread.name.copy(wait.step.name.data(), wait.step.name.size() - 1);
            m_waits.push_back(wait);
            m_sinceNs = nowNs();
        }
    }
    if (any()) { // most of these tasks are running, not waiting
        sleepNs(readyStateLagNs);
        takeEnded();
    }
}

std::vector<WakeupStep> EarlyWaits::takeEnded() {
    const std::int64_t tickNs = nsPerSecond / sysconf(_SC_CLK_TCK);
    const std::int64_t lookedNs = nowNs();
    std::vector<WakeupStep> ended;
    std::erase_if(m_waits, [&](Wait& wait) {
        if (readyStateOf(wait.step.task) == wait.state) {
            return false;
        }
        wait.step.atNs = m_seenNs;
        wait.step.timeNs = m_seenNs - m_sinceNs;
        // On a tickless CPU, the kernel updates the times of a task that never stops only late.
        const StatLine stat(threadFolder(wait.step.task, wait.step.task));
        const std::int64_t ranNs = (ranTicksIn(stat) - wait.state.ranTicks) * tickNs;
        if (ranNs < (lookedNs - m_sinceNs) - wait.step.timeNs / 2) {
            ended.push_back(wait.step);
        }
        return true;
    });
    m_seenNs = lookedNs;
    return ended;
}

std::vector<WaitingTask> EarlyWaits::waiting() const {
    std::vector<WaitingTask> tasks;
    tasks.reserve(m_waits.size());
    for (const Wait& wait : m_waits) {
        tasks.push_back({wait.step.task, m_sinceNs});
    }
    return tasks;
}

} // namespace latlab::agent
