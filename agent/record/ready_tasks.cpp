#include "agent/record/ready_tasks.h"

#include "agent/protocol/kernel_text.h"
#include "agent/protocol/text.h"
#include "agent/record/wakeup_events.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

namespace latlab::agent {
namespace {

/// The fields of its stat file from the state on.
std::vector<std::string> statFieldsOf(int tid) {
    const std::string stat = readText(threadFolder(tid, tid) + "stat").value_or("");
    return wordsOf(stat.substr(stat.rfind(')') + 1));
}

constexpr std::size_t processorField = 36;

std::int64_t ranTicksIn(const std::vector<std::string>& fields) {
    return fields.size() > processorField
               ? parseInteger(fields[11]).value_or(0) + parseInteger(fields[12]).value_or(0)
               : 0;
}

} // namespace

std::optional<ReadyState> readyStateOf(int tid) {
    const std::vector<std::string> fields = statFieldsOf(tid);
    if (fields.size() <= processorField || fields[0] != "R") {
        return std::nullopt;
    }
    return ReadyState{static_cast<int>(parseInteger(fields[processorField]).value_or(-1)),
                      readText(threadFolder(tid, tid) + "schedstat").value_or(""),
                      ranTicksIn(fields)};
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
    if (any()) { // most are only running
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
        // On a CPU without a tick, a task that runs all the time has its times updated only late.
        const std::int64_t ranNs =
            (ranTicksIn(statFieldsOf(wait.step.task)) - wait.state.ranTicks) * tickNs;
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
