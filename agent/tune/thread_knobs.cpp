// A thread's policy and priority, and its affinity.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/cpus.h"
#include "agent/system/cpusets.h"
#include "agent/system/scheduling.h"
#include "agent/system/threads.h"
#include "agent/tune/affinities.h"
#include "agent/tune/knobs.h"

#include <cerrno>
#include <sched.h>

namespace latlab::agent {
namespace {

std::optional<ThreadFacts> threadIfAlive(const JournalEntry& entry) {
    requireRealSystem();
    return findThread(static_cast<int>(parseInteger(entry.change.subject).value_or(0)),
                      entry.change.startTicks);
}

ThreadFacts liveThread(const JournalEntry& entry) {
    if (auto thread = threadIfAlive(entry)) {
        return *thread;
    }
    throw refusal("The thread has ended");
}

std::string scheduleOf(const ThreadFacts& thread) {
    return thread.policy + ' ' + std::to_string(thread.priority);
}

void setSchedule(const JournalEntry& entry, const std::string& value, bool resetOnFork) {
    const ThreadFacts thread = liveThread(entry);
    if (scheduleOf(thread) == value) {
        return;
    }
    const auto words = split(value, ' ');
    const sched_param parameters{static_cast<int>(parseInteger(words.back()).value_or(-1))};
    const int policy = policyNamed(words.front());
    // Without root, the flag can be set but not cleared.
    if ((resetOnFork || sched_setscheduler(thread.tid, policy, &parameters) != 0) &&
        sched_setscheduler(thread.tid, policy | SCHED_RESET_ON_FORK, &parameters) != 0) {
        demand(errno);
    }
    if (const std::string now = scheduleOf(liveThread(entry)); now != value) {
        throw refusal("The kernel accepted the value, but the thread has " + now);
    }
}

bool rememberSchedule(JournalEntry& entry) {
    const ThreadFacts thread = liveThread(entry);
    entry.before = scheduleOf(thread);
    if ((sched_getscheduler(thread.tid) & SCHED_RESET_ON_FORK) != 0) {
        entry.memo["reset_on_fork"] = "1";
    }
    const std::string& value = entry.change.value;
    if (thread.policy == "deadline" || value.starts_with("deadline")) {
        throw refusal("A program must set SCHED_DEADLINE itself");
    }
    if (!thread.isRealTime() && !value.ends_with(" 0") && neverSleeps(thread)) {
        throw refusal("The thread never sleeps, so a real-time policy could lock up the target");
    }
    return entry.before != value;
}

/// Children of a promoted thread must not inherit the policy, since no undo would find them.
void applySchedule(JournalEntry& entry) {
    setSchedule(entry, entry.change.value,
                entry.memo.contains("reset_on_fork") || entry.before.ends_with(" 0"));
}

void undoSchedule(JournalEntry& entry) {
    if (threadIfAlive(entry)) {
        setSchedule(entry, entry.before, entry.memo.contains("reset_on_fork"));
    }
}

void setCpus(const JournalEntry& entry, const std::string& value) {
    const ThreadFacts thread = liveThread(entry);
    if (thread.cpus != value) {
        demand(placeThread(thread.pid, thread.tid, parseCpuList(value)));
    }
}

bool rememberCpus(JournalEntry& entry) {
    const ThreadFacts thread = liveThread(entry);
    if (thread.bound) {
        throw refusal("The kernel alone decides where this thread runs");
    }
    refuseLockUp(thread, entry.change.value);
    entry.before = thread.cpus;
    entry.memo["online"] = formatCpuList(onlineCpus());
    if (const auto sets = Cpusets::mounted()) {
        entry.memo["group"] = sets->groupOf(thread.pid, thread.tid);
    }
    return parseCpuList(entry.before) != parseCpuList(entry.change.value);
}

void applyCpus(JournalEntry& entry) {
    setCpus(entry, entry.change.value);
    const std::string now = liveThread(entry).cpus;
    if (parseCpuList(now) != parseCpuList(entry.change.value)) {
        throw refusal("Its cpuset allows it only CPU " + now + " of these");
    }
}

void undoCpus(JournalEntry& entry) {
    if (const auto thread = threadIfAlive(entry)) {
        setCpus(entry, entry.before);
        if (const auto sets = Cpusets::mounted()) {
            sets->returnHome(thread->pid, thread->tid, entry.memo["group"]);
        }
        const CpuList lacking =
            without(parseCpuList(entry.before), parseCpuList(liveThread(entry).cpus));
        if (const CpuList offline = common(lacking, cpusGoneOffline(entry)); !offline.empty()) {
            throw offlineRefusal(offline);
        }
    }
}

} // namespace

const Knob scheduleKnob{rememberSchedule, applySchedule, undoSchedule};
const Knob threadCpusKnob{rememberCpus, applyCpus, undoCpus};

} // namespace latlab::agent
