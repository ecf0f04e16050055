#include "core/checks/thread_priorities.h"

#include "agent/common/catalog/catalog.h"
#include "core/checks/checks.h"

#include <algorithm>

namespace latlab {
namespace {

Change changeOf(Change::Kind kind, const ThreadFacts& thread, std::string value) {
    return {kind,        std::to_string(thread.tid), std::move(value),
            thread.name, thread.startTicks,          threadsCheck};
}

Change typedSchedule(const ThreadFacts& thread, const TypedSettings& typed) {
    const std::string policy = typed.contains("policy") ? typed.at("policy")
                               : thread.policy == "rr"  ? "rr"
                                                        : "fifo";
    if (policy != "fifo" && policy != "rr" && policy != "other") {
        throw usageFailure("bad-setting",
                           "A thread cannot be given the policy " + inQuotes(policy) + ".",
                           "Choose fifo, rr or other.");
    }
    if (policy == "other") {
        if (typed.contains("priority") && trimmed(typed.at("priority")) != "0") {
            throw usageFailure("bad-setting", "SCHED_OTHER has no priority.", "Leave it out.");
        }
        return scheduleChange(thread, policy, 0);
    }
    if (!typed.contains("priority") && thread.priority == 0) {
        throw usageFailure("bad-setting", "The policy " + policy + " needs a priority.",
                           "Give one from 1 to 99.");
    }
    const Value priority =
        typed.contains("priority")
            ? parseSetting(defaultTest().parameter(key::priority), typed.at("priority"))
            : Value(thread.priority);
    return scheduleChange(thread, policy, static_cast<int>(std::get<std::int64_t>(priority)));
}

} // namespace

std::vector<RankedThread> rankThreads(const Evidence& evidence) {
    const Snapshot& snapshot = evidence.snapshot;
    std::map<int, ThreadActivity> activities;
    for (const ThreadActivity& activity : snapshot.watched) {
        activities[activity.tid] = activity;
    }
    std::vector<RankedThread> ranking;
    for (const ThreadFacts& thread : snapshot.threads) {
        const bool watched = evidence.isWatched(thread);
        if (!watched && !thread.isRealTime()) {
            continue;
        }
        RankedThread ranked{thread,
                            irqOfThread(thread) ? RankedThread::Kind::Irq
                            : thread.kernel     ? RankedThread::Kind::Kernel
                                                : RankedThread::Kind::Application,
                            watched};
        if (const auto found = activities.find(thread.tid); found != activities.end()) {
            const ThreadActivity& activity = found->second;
            ranked.faultsPerSecond = evidence.perSecond(static_cast<double>(activity.faults));
            if (activity.migrations) {
                ranked.migrationsPerSecond =
                    evidence.perSecond(static_cast<double>(*activity.migrations));
            }
            ranked.timerSlackNs = activity.timerSlackNs;
            ranked.lastCpu = activity.cpu;
        }
        ranking.push_back(std::move(ranked));
    }
    std::ranges::sort(ranking, {}, [](const RankedThread& ranked) {
        return std::pair(-ranked.thread.rank(), ranked.thread.tid);
    });
    return ranking;
}

std::optional<int> priorityPast(std::span<const RankedThread> ranking, int from, bool upward) {
    const int sign = upward ? 1 : -1;
    std::vector<int> distances;
    for (const RankedThread& ranked : ranking) {
        distances.push_back((ranked.thread.rank() - from) * sign);
    }
    // One of the threads at distance zero is this thread itself.
    if (const auto self = std::ranges::find(distances, 0); self != distances.end()) {
        distances.erase(self);
    }
    std::erase_if(distances,
                  [&](int distance) { return distance < 0 || (distance == 0 && from == 0); });
    const int priority = distances.empty() ? 0 : from + (std::ranges::min(distances) + 1) * sign;
    return priority >= 1 && priority <= 99 ? std::optional(priority) : std::nullopt;
}

Change scheduleChange(const ThreadFacts& thread, const std::string& policy, int priority) {
    return changeOf(Change::Kind::Schedule, thread, policy + ' ' + std::to_string(priority));
}

Change affinityChange(const ThreadFacts& thread, const CpuList& cpus) {
    return changeOf(Change::Kind::ThreadCpus, thread, formatCpuList(cpus));
}

std::vector<Change> threadChanges(const ThreadFacts& thread, const TypedSettings& typed,
                                  const CpuList& online) {
    for (const auto& [key, value] : typed) {
        if (key != "policy" && key != "priority" && key != "cpus") {
            throw usageFailure("bad-setting", "A thread has no setting " + inQuotes(key) + ".",
                               "Choose from: policy, priority, cpus.");
        }
    }
    std::vector<Change> changes;
    if (typed.contains("cpus")) { // first, so that it is never real-time on the wrong CPU
        const CpuList cpus = parseCpuList(trimmed(typed.at("cpus")));
        if (cpus.empty()) {
            throw usageFailure("bad-setting", "A thread needs at least one CPU.",
                               "Give a list such as 0,2-3.");
        }
        requireOnline(cpus, online);
        changes.push_back(affinityChange(thread, cpus));
    }
    if (typed.contains("policy") || typed.contains("priority")) {
        changes.push_back(typedSchedule(thread, typed));
    }
    return changes;
}

std::vector<std::string> commandsToJoinShield(const Snapshot& snapshot, const Change& change) {
    const CpuList shielded = cpusInList(fact(snapshot.facts, "cpus_shielded")).value_or(CpuList());
    if (change.kind != Change::Kind::ThreadCpus || !within(parseCpuList(change.value), shielded)) {
        return {};
    }
    const auto enter = [&](const std::string& file) {
        return "echo " + change.subject + " > " +
               shellWord(fact(snapshot.facts, "cpuset_mount") + '/' + file);
    };
    if (fact(snapshot.facts, "cpuset_version") == "1") {
        return {enter(shieldName + std::string("/tasks"))};
    }
    return {enter("cgroup.procs"), enter(shieldName + std::string("/cgroup.threads"))};
}

const ThreadFacts& threadCalled(const Snapshot& snapshot, const std::string& wanted) {
    const ThreadFacts* found = nullptr;
    std::vector<std::string> matches;
    for (const ThreadFacts& thread : snapshot.threads) {
        if (std::to_string(thread.tid) == wanted) {
            return thread;
        }
        if (thread.name == wanted || thread.name == wanted.substr(0, 15)) {
            found = &thread;
            matches.push_back(threadText(thread));
        }
    }
    if (found == nullptr) {
        throw usageFailure("no-such-thread",
                           "No thread " + inQuotes(wanted) + " runs on the target.",
                           "\"latlab check --process NAME\" lists a program's threads.");
    }
    if (matches.size() > 1) {
        throw usageFailure("ambiguous-thread",
                           "Several threads have that name: " + listText(matches) + ".",
                           "Give one of these ids.");
    }
    return *found;
}

std::optional<std::int64_t> memoryKib(const Snapshot& snapshot, const char* field) {
    const std::string status =
        fact(snapshot.files, "/proc/" + std::to_string(snapshot.watchedPid) + "/status");
    return parseInteger(split(fieldIn(status, field).value_or(""), ' ').front());
}

} // namespace latlab
