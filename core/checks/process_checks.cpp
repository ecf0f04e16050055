// The user's own program, judged by the same four steps.
#include "core/analysis/statistics.h"
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"
#include "core/util/lists.h"

#include <algorithm>

namespace latlab {
namespace {

/// The threads with a deadline: the real-time ones, or all of them if there is none.
std::vector<RankedThread> criticalThreads(const Evidence& evidence, Finding& finding,
                                          const char* file) {
    finding.cite(evidence.programFile("task/*/") + file);
    std::vector<RankedThread> threads = rankThreads(evidence);
    std::erase_if(threads, [](const RankedThread& ranked) { return !ranked.watched; });
    const auto isNormal = [](const RankedThread& ranked) { return !ranked.thread.isRealTime(); };
    if (!std::ranges::all_of(threads, isNormal)) {
        std::erase_if(threads, isNormal);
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
    const std::string path = evidence.programFile("timerslack_ns");
    finding.cite(path);
    const auto slackNs = std::ranges::max(threads, {}, &RankedThread::timerSlackNs).timerSlackNs;
    if (!slackNs) {
        return finding.is(Status::Unknown, "Its timer slack cannot be read without root.");
    }
    finding.is(Status::Pass,
               "Its threads may be woken up to " + roundedNs(*slackNs) + " late, as timer slack.");
    if (*slackNs > 1000) {
        advise(finding, "Use a real-time policy, and sleep to absolute times on CLOCK_MONOTONIC.");
        finding.commands = {"echo 1 > " + path};
    }
}

const RegisteredCheck processClockCheck("process-clock", "Your program's timers", CheckStep::Clock,
                                        30, 45, checkProcessClock,
                                        "The kernel may wake a normal thread late by its timer "
                                        "slack, to save power. Real-time threads have no slack.",
                                        {.needsProgram = true});

void checkProcessPriority(const Evidence& evidence, Finding& finding) {
    const auto threads = criticalThreads(evidence, finding, "stat");
    if (threads.empty()) {
        return;
    }
    const auto names =
        transformed(threads, [&](const RankedThread& ranked) { return threadText(ranked.thread); });
    if (threads.front().thread.isRealTime()) {
        return finding.is(Status::Pass, "Real-time: " + listText(names) + ".");
    }
    finding.is(Status::Fail, "None of its threads is real-time: " + listText(names) + ".",
               "Use SCHED_FIFO for the thread that has the deadline: set it in the code, or "
               "temporarily under Threads.");
    if (threads.size() == 1) {
        finding.offer(scheduleChange(threads.front().thread, "fifo", evidence.intent.priority));
    }
}

const RegisteredCheck processPriorityCheck(
    "process-priority", "Your program's priority", CheckStep::Priority, 20, 99,
    checkProcessPriority,
    "A program is real-time only if its threads ask for it. A new thread ignores the policy in "
    "its attributes unless explicit scheduling is set too.",
    {.needsProgram = true});

void checkProcessMemory(const Evidence& evidence, Finding& finding) {
    const auto threads = criticalThreads(evidence, finding, "stat");
    finding.cite(evidence.programFile("status"));
    const auto lockedKib = memoryKib(evidence.snapshot, "VmLck");
    const auto residentKib = memoryKib(evidence.snapshot, "VmRSS");
    if (threads.empty() || !lockedKib || !residentKib) {
        return finding.is(Status::Unknown, "The kernel reports no memory for it.");
    }
    std::vector<std::string> faulting;
    for (const RankedThread& ranked : threads) {
        if (ranked.faultsPerSecond > 0) {
            faulting.push_back(ranked.thread.name + " at " + rateText(*ranked.faultsPerSecond));
        }
    }
    // A few pages, such as the vDSO's, are resident and can never be locked.
    const bool locked = *lockedKib > 0 && *lockedKib >= *residentKib / 10 * 9;
    finding.is(*lockedKib == 0              ? Status::Fail
               : locked && faulting.empty() ? Status::Pass
                                            : Status::Warn,
               "It has " + std::to_string(*lockedKib) + " KiB locked, and " +
                   std::to_string(*residentKib) + " KiB in RAM.");
    finding.also(faulting.empty() ? "No page fault occurred during the check."
                                  : "Page faults: " + listText(faulting) + ".");
    finding.fix = !locked ? "Call mlockall(MCL_CURRENT | MCL_FUTURE) at its start. Only the "
                            "program itself can do that."
                  : !faulting.empty()
                      ? "Allocate and touch all memory before the loop, and do not fork."
                      : "";
}

const RegisteredCheck processMemoryCheck(
    "process-memory", "Your program's memory", CheckStep::Memory, 20, 89, checkProcessMemory,
    "Each page fault in a real-time loop is a delay that its priority cannot prevent. Memory has "
    "to be locked, and allocated before the loop begins.",
    {.needsProgram = true});

/// The kernel does not balance isolated CPUs, so threads stay wherever they were started.
void judgeCrowding(const Evidence& evidence, const std::vector<RankedThread>& threads,
                   Finding& finding) {
    const CpuList unbalanced = together(evidence.isolated, evidence.shielded);
    std::map<int, std::vector<const RankedThread*>> byCpu;
    for (const RankedThread& ranked : threads) {
        if (ranked.lastCpu && *ranked.lastCpu < maxCpus) {
            byCpu[static_cast<int>(*ranked.lastCpu)].push_back(&ranked);
        }
    }
    CpuList unused = evidence.online;
    std::erase_if(unused, [&](int cpu) { return byCpu.contains(cpu); });
    for (const auto& [cpu, there] : byCpu) {
        CpuList idle;
        for (const RankedThread* ranked : there) {
            idle = together(idle, common(evidence.cpusOf(ranked->thread), unused));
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
    if (evidence.online.size() == 1 && evidence.hasNothingToIsolate(finding)) {
        return;
    }
    const auto threads = criticalThreads(evidence, finding, "status");
    if (threads.empty()) {
        return;
    }
    std::vector<std::string> loose;
    for (const RankedThread& ranked : threads) {
        const ThreadFacts& thread = ranked.thread;
        const bool inside = within(evidence.cpusOf(thread), evidence.intent.cpus);
        const bool moves = ranked.migrationsPerSecond > 0;
        if (!inside || moves) {
            loose.push_back(
                thread.name + " (" + std::to_string(thread.tid) + ") may run on " +
                cpusText(evidence.cpusOf(thread)) +
                (moves ? " (migrating " + rateText(*ranked.migrationsPerSecond) + ")" : ""));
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
                   "Its relevant threads stay on " + cpusText(evidence.intent.cpus) + ".");
    } else {
        finding.is(Status::Warn,
                   "It should stay on " + cpusText(evidence.intent.cpus) + ", but " +
                       listText(loose) + ".",
                   "Pin each thread that has a deadline to a single real-time CPU.");
    }
    judgeCrowding(evidence, threads, finding);
}

const RegisteredCheck processAffinityCheck(
    "process-affinity", "Your program's affinity", CheckStep::Affinity, 30, 69,
    checkProcessAffinity,
    "A thread that moves to another CPU arrives with cold caches. Isolated CPUs are used only by "
    "threads that are pinned to them.",
    {.forCpus = true, .needsProgram = true});

} // namespace
} // namespace latlab
