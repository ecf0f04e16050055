#include "agent/record/named_tasks.h"

#include "agent/measure/traced.h"
#include "agent/protocol/text.h"
#include "agent/system/files.h"
#include "agent/system/threads.h"

#include <algorithm>

namespace latlab::agent {
namespace {

/// A zombie has ended too, though its parent has yet to hear of it.
bool hasEnded(int tid) {
    const std::string stat = readText(threadFolder(tid, tid) + "stat").value_or("");
    const std::size_t nameEnd = stat.rfind(") ");
    return nameEnd == std::string::npos || stat[nameEnd + 2] == 'Z' || stat[nameEnd + 2] == 'X';
}

} // namespace

NamedTasks::NamedTasks(std::vector<TaskChoice::Named> named, std::int64_t durationNs)
    : m_findings(std::make_shared<SharedArray<Finding>>(std::max<std::size_t>(named.size(), 1))),
      m_durationNs(durationNs) {
    for (TaskChoice::Named& one : named) {
        m_tasks.push_back({std::move(one)});
    }
}

void NamedTasks::noteSample(const WakeupStep& step) {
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

void NamedTasks::conclude() const {
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        const Followed& task = m_tasks[i];
        Finding& finding = (*m_findings)[i];
        // A run with no length is judged on what it measured.
        finding.ended = m_durationNs > 0 && finding.woken &&
                        (task.woken.empty() ? hasEnded(task.newest)
                                            : std::ranges::any_of(task.woken, hasEnded));
        finding.concluded = true;
    }
}

void NamedTasks::report(Update& update) {
    std::vector<std::string> unwoken;
    std::vector<std::string> ended;
    for (std::size_t i = 0; i < m_tasks.size(); ++i) {
        const Finding& finding = (*m_findings)[i];
        const TaskChoice::Named& named = m_tasks[i].named;
        update.metrics[uncoveredTasksMetric] += finding.woken && !finding.late ? 0 : 1;
        if (finding.concluded && !finding.woken && named.wasFound) {
            unwoken.push_back(inQuotes(named.word));
        } else if (finding.concluded && finding.ended) {
            ended.push_back(inQuotes(named.word));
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
