#include "agent/record/named_tasks.h"

#include "agent/common/util/text.h"
#include "agent/measure/traced.h"
#include "agent/system/threads.h"

#include <algorithm>

namespace latlab::agent {
namespace {

bool hasEnded(int tid) {
    return StatLine(threadFolder(tid, tid)).hasEnded();
}

/// The kernel's threads and the agent's are woken on any board, whatever runs there.
bool belongsToProgram(const WakeupStep& step) {
    const auto thread = readThread(step.task, step.task);
    return !(thread && thread->kernel) && !std::string_view(step.name.data()).starts_with("latlab");
}

} // namespace

NamedTasks::NamedTasks(TaskChoice choice, std::int64_t durationNs)
    : m_choice(std::move(choice)), m_findings(std::make_shared<SharedArray<Finding>>(
                                       std::max<std::size_t>(m_choice.named().size(), 1))),
      m_durationNs(durationNs) {
    for (const TaskChoice::Named& named : m_choice.named()) {
        m_tasks.push_back({named});
    }
}

void NamedTasks::noteSample(const WakeupStep& step) {
    if (m_tasks.empty() && !(*m_findings)[0].woken && m_seen.insert(step.task).second) {
        (*m_findings)[0].woken = belongsToProgram(step);
    }
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        Followed& task = m_tasks[i];
        if (task.named.tids.contains(step.task)) {
            task.woken.insert(step.task);
        } else if (!task.named.name.empty() && task.named.name == step.name.data()) {
            task.newest = step.task;
        } else {
            continue;
        }
        if (Finding& finding = (*m_findings)[i]; !finding.woken) {
            finding.late = !task.named.wasFound && isLateArrival(step.atNs, m_durationNs);
            finding.woken = true;
        }
    }
}

void NamedTasks::noteStopped() const {
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        // A signal stops all threads of a process, so it is enough to check one.
        const int tid = m_tasks[i].woken.empty() ? m_tasks[i].newest : *m_tasks[i].woken.begin();
        if (tid != 0 && StatLine(threadFolder(tid, tid)).state() == 'T') {
            (*m_findings)[i].stopped = true;
        }
    }
}

/// Returns a real-time thread of the named process that the kernel's filters miss, or zero.
int NamedTasks::unrecordedThreadOf(const TaskChoice::Named& named,
                                   const std::vector<ThreadFacts>& threads) const {
    std::set<int> processes;
    for (const ThreadFacts& thread : threads) {
        if (thread.tid == thread.pid &&
            (named.tids.contains(thread.pid) || thread.name == named.name)) {
            processes.insert(thread.pid);
        }
    }
    const auto found = std::ranges::find_if(threads, [&](const ThreadFacts& thread) {
        return processes.contains(thread.pid) && thread.isRealTime() &&
               !m_choice.includes(thread.tid, 0, thread.name);
    });
    return found == threads.end() ? 0 : found->tid;
}

void NamedTasks::finish() const {
    const std::vector<ThreadFacts> threads = m_tasks.empty() ? decltype(threads)() : allThreads();
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        const Followed& task = m_tasks[i];
        Finding& finding = (*m_findings)[i];
        // A run with no length is judged on what it measured.
        finding.ended = m_durationNs > 0 && finding.woken &&
                        (task.woken.empty() ? hasEnded(task.newest)
                                            : std::ranges::any_of(task.woken, hasEnded));
        finding.unrecorded = unrecordedThreadOf(task.named, threads);
        finding.concluded = true;
    }
}

void NamedTasks::report(Update& update) {
    std::vector<std::string> unwoken;
    std::vector<std::string> ended;
    if (m_tasks.empty()) {
        update.metrics[uncoveredTasksMetric] = (*m_findings)[0].woken ? 0 : 1;
    }
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        const Finding& finding = (*m_findings)[i];
        const TaskChoice::Named& named = m_tasks[i].named;
        update.metrics[uncoveredTasksMetric] += finding.woken && !finding.late ? 0 : 1;
        if (finding.concluded && !finding.woken && named.wasFound) {
            unwoken.push_back(inQuotes(named.word));
        } else if (finding.concluded && finding.ended) {
            ended.push_back(inQuotes(named.word));
        }
        if (finding.stopped) {
            m_warnings.add(update, "task-stopped",
                           inQuotes(named.word) + " was stopped by a signal during the run, and "
                                                  "a stopped task is never woken.");
        }
        if (finding.concluded && finding.unrecorded != 0) {
            m_warnings.add(update, "thread-not-recorded",
                           inQuotes(named.word) + " started the real-time thread " +
                               std::to_string(finding.unrecorded) +
                               " after the run began, so that was not recorded. Add the thread's "
                               "name to the tasks, or start the run later.");
        }
    }
    if (!unwoken.empty()) {
        m_warnings.add(update, "task-not-woken",
                       "Never woken on the chosen CPUs: " + join(unwoken, ", ") +
                           ". Give it work to do, or leave it out of the tasks.");
    }
    if (!ended.empty()) {
        m_warnings.add(
            update, "task-ended",
            "A recorded thread of " + join(ended, ", ") +
                " ended before the run did. Keep the program running for the whole run.");
    }
}

} // namespace latlab::agent
