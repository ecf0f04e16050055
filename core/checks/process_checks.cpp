// The user's own program, judged by the same four steps.
#include "core/checks/checks.h"
#include "core/checks/ladder.h"

#include <algorithm>

namespace latlab {
namespace {

/// The threads with a deadline: the real-time ones, or all of them if there is none.
std::vector<Rung> criticalThreads(const Evidence& evidence, Finding& finding, const char* file) {
    finding.cite("/proc/" + std::to_string(evidence.snapshot.watchedPid) + "/task/*/" + file);
    std::vector<Rung> threads = ladderOf(evidence);
    std::erase_if(threads, [](const Rung& rung) { return !rung.watched; });
    if (std::ranges::any_of(threads, [](const Rung& rung) { return rung.thread.isRealTime(); })) {
        std::erase_if(threads, [](const Rung& rung) { return !rung.thread.isRealTime(); });
    }
    if (threads.empty()) {
        finding.is(Status::Unknown, "The program ended during the check.");
    }
    return threads;
}

void checkProcessClock(const Evidence& evidence, Finding& finding) {
    const auto threads = criticalThreads(evidence, finding, "stat");
    if (threads.empty()) {
        return;
    }
    if (threads.front().thread.isRealTime()) {
        return finding.is(Status::Pass, "Its real-time threads wake without timer slack.");
    }
    const std::string path =
        "/proc/" + std::to_string(evidence.snapshot.watchedPid) + "/timerslack_ns";
    finding.cite(path);
    const auto slackNs = std::ranges::max(threads, {}, &Rung::timerSlackNs).timerSlackNs;
    if (!slackNs) {
        return finding.is(Status::Unknown, "Its timer slack cannot be read without root.");
    }
    finding.is(Status::Pass, "Its threads may be woken up to " +
                                 roundedTime(static_cast<double>(*slackNs)) +
                                 " late, as timer slack.");
    if (*slackNs > 1000) {
        finding.status = Status::Warn;
        finding.fix = "Use a real-time policy, and sleep to absolute times on CLOCK_MONOTONIC.";
        finding.commands = {"echo 1 > " + path};
    }
}

void checkProcessPriority(const Evidence& evidence, Finding& finding) {
    const auto threads = criticalThreads(evidence, finding, "stat");
    if (threads.empty()) {
        return;
    }
    std::vector<std::string> names;
    names.reserve(threads.size());
    for (const Rung& rung : threads) {
        names.push_back(threadText(rung.thread));
    }
    if (threads.front().thread.isRealTime()) {
        return finding.is(Status::Pass, "Real-time: " + listText(names) + ".");
    }
    finding.is(Status::Fail, "None of its threads is real-time: " + listText(names) + ".",
               "Give the thread with the deadline SCHED_FIFO: in its code, or for now on the "
               "priority ladder.");
    if (threads.size() == 1) {
        finding.offer(scheduleChange(threads.front().thread, "fifo", evidence.intent.priority));
    }
}

void checkProcessMemory(const Evidence& evidence, Finding& finding) {
    const auto threads = criticalThreads(evidence, finding, "stat");
    finding.cite("/proc/" + std::to_string(evidence.snapshot.watchedPid) + "/status");
    const auto lockedKib = memoryKib(evidence.snapshot, "VmLck");
    const auto residentKib = memoryKib(evidence.snapshot, "VmRSS");
    if (threads.empty() || !lockedKib || !residentKib) {
        return finding.is(Status::Unknown, "The kernel reports no memory for it.");
    }
    std::vector<std::string> faulting;
    for (const Rung& rung : threads) {
        if (rung.faultsPerSecond > 0) {
            faulting.push_back(rung.thread.name + " at " + rateText(*rung.faultsPerSecond));
        }
    }
    // A few pages, such as the vDSO's, are resident and can never be locked.
    const bool locked = *lockedKib > 0 && *lockedKib >= *residentKib / 10 * 9;
    finding.is(*lockedKib == 0              ? Status::Fail
               : locked && faulting.empty() ? Status::Pass
                                            : Status::Warn,
               "It has " + std::to_string(*lockedKib) + " KiB locked, and " +
                   std::to_string(*residentKib) + " KiB in RAM.");
    finding.also(faulting.empty() ? "No page fault came during the check."
                                  : "Page faults: " + listText(faulting) + ".");
    finding.fix =
        !locked ? "Call mlockall(MCL_CURRENT | MCL_FUTURE) at its start. Only the program "
                  "itself can."
        : !faulting.empty() ? "Allocate and touch all memory before the loop, and do not fork."
                            : "";
}

/// The kernel does not balance isolated CPUs, so threads stay wherever they were started.
void judgeCrowding(const Evidence& evidence, const std::vector<Rung>& threads, Finding& finding) {
    const CpuList unbalanced = together(evidence.isolated, evidence.shielded);
    std::map<int, std::vector<const Rung*>> byCpu;
    for (const Rung& rung : threads) {
        if (rung.lastCpu && *rung.lastCpu < maxCpus) {
            byCpu[static_cast<int>(*rung.lastCpu)].push_back(&rung);
        }
    }
    CpuList unused = evidence.online;
    std::erase_if(unused, [&](int cpu) { return byCpu.contains(cpu); });
    for (const auto& [cpu, there] : byCpu) {
        CpuList idle;
        for (const Rung* rung : there) {
            idle = together(idle, common(evidence.cpusOf(rung->thread), unused));
        }
        if (there.size() > 1 && !idle.empty() && within({cpu}, unbalanced)) {
            finding.status = Status::Warn;
            finding.also(std::to_string(there.size()) + " of its threads all run on CPU " +
                         std::to_string(cpu) + ", and none on " + cpusText(idle) +
                         ", because the kernel does not balance isolated CPUs.");
            finding.fix = "Pin each thread to a single CPU.";
        }
    }
}

void checkProcessAffinity(const Evidence& evidence, Finding& finding) {
    if (evidence.online.size() == 1) {
        evidence.hasNothingToIsolate(finding);
        return;
    }
    const auto threads = criticalThreads(evidence, finding, "status");
    if (threads.empty()) {
        return;
    }
    std::vector<std::string> loose;
    for (const Rung& rung : threads) {
        const ThreadFacts& thread = rung.thread;
        const bool inside = within(evidence.cpusOf(thread), evidence.intent.cpus);
        const bool moves = rung.migrationsPerSecond > 0;
        if (!inside || moves) {
            loose.push_back(
                thread.name + " (" + std::to_string(thread.tid) + ") may run on " +
                cpusText(evidence.cpusOf(thread)) +
                (moves ? " (migrating " + rateText(*rung.migrationsPerSecond) + ")" : ""));
        }
        if (!inside && thread.policy != "deadline" && closedToProgram(evidence).empty() &&
            (thread.isRealTime() || threads.size() == 1)) {
            const CpuList& cpus = evidence.intent.cpus; // nothing balances isolated CPUs
            const Change change =
                affinityChange(thread, {cpus[finding.changes.size() % cpus.size()]});
            std::ranges::copy(commandsToJoinShield(evidence.snapshot, change),
                              std::back_inserter(finding.commands));
            finding.offer(change);
        }
    }
    if (loose.empty()) {
        finding.is(Status::Pass,
                   "Its threads that matter stay on " + cpusText(evidence.intent.cpus) + ".");
    } else {
        finding.is(Status::Warn,
                   "It should stay on " + cpusText(evidence.intent.cpus) + ", but " +
                       listText(loose) + ".",
                   "Pin each thread that has a deadline to a single real-time CPU.");
    }
    judgeCrowding(evidence, threads, finding);
}

} // namespace

Checks processChecks() {
    return {{"process-clock", checkProcessClock},
            {"process-priority", checkProcessPriority},
            {"process-limits", checkProgramLimits},
            {"process-memory", checkProcessMemory},
            {"process-affinity", checkProcessAffinity}};
}

} // namespace latlab
