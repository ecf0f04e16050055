// Step two: the permission to use a real-time priority, and what can still preempt such a thread.
#include "core/analysis/statistics.h"
#include "core/checks/checks.h"
#include "core/checks/thread_priorities.h"
#include "core/model/change_text.h"
#include "core/model/target_facts.h"

#include <QString>
#include <algorithm>
#include <set>

namespace latlab {
namespace {

void checkPriority(const Evidence& evidence, Finding& finding) {
    if (evidence.snapshot.watchedPid != 0) {
        return judgeProgramRights(evidence, finding);
    }
    finding.cite("a test call of sched_setscheduler");
    const std::string outcome = evidence.fact("fifo");
    if (outcome == "granted") {
        finding.is(Status::Pass,
                   "SCHED_FIFO at priority " + evidence.fact("fifo_priority") +
                       " was granted, through " +
                       (evidence.fact("cap_sys_nice") == "1"
                            ? "the capability CAP_SYS_NICE."
                            : "an RLIMIT_RTPRIO of " + evidence.fact("rtprio_limit") + "."));
    } else if (outcome == "refused") {
        finding.is(Status::Fail, evidence.fact("fifo_refusal"), evidence.fact("fifo_fix"));
        const std::string budget = evidence.fact("fifo_empty_budget");
        if (const std::string command = evidence.fact("rtprio_command");
            contains(finding.found, "RLIMIT_RTPRIO of") && !command.empty()) {
            finding.commands = {command};
        } else if (!budget.empty()) {
            finding.commands = {"echo 800000 > " + shellWord(budget)};
        }
    } else {
        finding.is(Status::Unknown, "The agent did not try it.");
    }
}

const RegisteredCheck priorityCheck(
    "priority", "Real-time priority", CheckStep::Priority, 10, 100, checkPriority,
    "A normal thread shares the CPU with all the others, and can wait for milliseconds. Under "
    "SCHED_FIFO it runs as soon as it is ready, ahead of everything with a lower priority.");

/// These have the top priority on every kernel, and run only briefly and on demand.
bool isKernelFixture(const ThreadFacts& thread) {
    return thread.kernel &&
           (thread.name.starts_with("migration/") || thread.name.starts_with("watchdog/") ||
            thread.name.starts_with("posixcputmr/"));
}

bool servesKeptIrq(const Evidence& evidence, const ThreadFacts& thread) {
    const auto number = irqOfThread(thread);
    return number && std::ranges::any_of(evidence.irqs, [&](const Irq& irq) {
               return irq.kept && irq.number == number;
           });
}

/// "rival (FIFO 60, id 600) outranks myloop (FIFO 50, id 500) on CPU 3", for each of its threads.
std::string rivalsText(const Evidence& evidence, const std::vector<const ThreadFacts*>& rivals) {
    std::map<const ProtectedWork*, std::vector<std::string>> byWork;
    std::set<const ProtectedWork*> equalled;
    for (const ThreadFacts* rival : rivals) {
        const ProtectedWork* work = evidence.workDelayedBy(*rival);
        byWork[work].push_back(threadText(*rival));
        if (rival->rank() == work->priority) {
            equalled.insert(work);
        }
    }
    std::vector<std::string> parts;
    for (const auto& [work, names] : byWork) {
        const char* verb = equalled.contains(work) ? " can delay "
                           : names.size() == 1     ? " outranks "
                                                   : " outrank ";
        parts.push_back(listText(names, 12) +
                        (work->thread == nullptr
                             ? ""
                             : verb + threadText(*work->thread) + " on " + cpusText(work->cpus)));
    }
    parts.resize(std::min<std::size_t>(parts.size(), 4));
    return join(parts, "; ");
}

void checkCompetingTasks(const Evidence& evidence, Finding& finding) {
    const ProtectedWork& lowest = evidence.work.front();
    std::vector<const ThreadFacts*> here;
    std::vector<std::string> elsewhere;
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        if (thread.rank() < lowest.priority || isKernelFixture(thread) ||
            thread.pid == evidence.snapshot.watchedPid || servesKeptIrq(evidence, thread) ||
            std::ranges::count(evidence.intent.followedThreads, thread.tid) > 0) {
            continue;
        }
        if (evidence.workDelayedBy(thread) != nullptr) {
            here.push_back(&thread);
        } else {
            elsewhere.push_back(threadText(thread));
        }
    }
    if (evidence.cannotSeeThreads(finding) && here.empty()) {
        return;
    }
    const std::string where = lowest.thread != nullptr
                                  ? " can keep your program's real-time threads waiting"
                                  : " at priority " + std::to_string(lowest.priority) +
                                        " or above can run on " + cpusText(lowest.cpus);
    finding.is(Status::Pass, "No thread" + where + ", apart from the kernel's own brief ones.");
    if (!here.empty()) {
        std::ranges::stable_sort(here, std::greater(), &ThreadFacts::priority);
        finding.is(Status::Warn,
                   counted(here.size(), "thread") + where + ": " + rivalsText(evidence, here) + ".",
                   "Unless they are part of your real-time work, lower their priority under Thread "
                   "priorities, or move them to other CPUs.");
        for (const ThreadFacts* rival : here) {
            const int below = std::clamp(evidence.workDelayedBy(*rival)->priority - 1, 1, 99);
            finding.commands.push_back(commandFor(scheduleChange(*rival, "fifo", below)));
        }
    }
    if (!elsewhere.empty()) {
        finding.also("On other CPUs only: " + listText(elsewhere) + ".");
    }
}

const RegisteredCheck competingTasksCheck(
    "competing-tasks", "Competing threads", CheckStep::Priority, 40, 75, checkCompetingTasks,
    "A thread at the same or a higher priority can run without a time limit while your thread "
    "waits. Its run time then shows up as regular peaks in your latency.");

void explainHiddenFairServer(const Evidence& evidence, Finding& finding) {
    const bool hasDebugfs = evidence.peek("/sys/kernel/debug/bdi").has_value();
    if (hasDebugfs && !evidence.peek("/sys/kernel/debug/sched")) {
        finding.status = Status::Warn;
        finding.also(
            "The fair server can give starved normal threads 50 ms a second, ahead of "
            "real-time ones. Without CONFIG_SCHED_DEBUG, this kernel has no setting for it.");
        finding.fix = "Keep normal threads off your CPUs, or leave them some time.";
        return;
    }
    finding.status = finding.status == Status::Pass ? Status::Unknown : finding.status;
    finding.also("This kernel has a fair server, which can take 50 ms a second, but its settings "
                 "in /sys/kernel/debug/sched cannot be read.");
    finding.fix = evidence.fact("uid") == "0"
                      ? "The settings need CONFIG_DEBUG_FS, and a kernel that is not locked down."
                      : "Connect with root access, or pass --sudo.";
}

/// Returns false if the kernel has a fair server whose settings cannot be read.
bool judgeFairServer(const Evidence& evidence, Finding& finding) {
    CpuList serving;
    std::string fraction;
    bool seen = false;
    for (const int cpu : evidence.intent.cpus) {
        const std::string folder = "/sys/kernel/debug/sched/fair_server/cpu" + std::to_string(cpu);
        const auto runtimeNs = evidence.readNumber(finding, folder + "/runtime");
        seen = seen || runtimeNs;
        if (runtimeNs > 0) {
            serving.push_back(cpu);
            fraction = roundedNs(*runtimeNs) + " of every " +
                       roundedNs(evidence.number(folder + "/period").value_or(1'000'000'000));
            finding.offerWrite(folder + "/runtime", "0");
        }
    }
    if (!serving.empty()) {
        finding.status = Status::Warn;
        finding.also("On " + cpusText(serving) + ", the fair server gives starved normal threads " +
                     fraction + ", ahead of real-time ones.");
    } else if (seen) {
        finding.also("The fair server is off on " + cpusText(evidence.intent.cpus) + ".");
    }
    return seen || !evidence.kernelIsAtLeast(6, 12);
}

void checkThrottling(const Evidence& evidence, Finding& finding) {
    const std::string path = "/proc/sys/kernel/sched_rt_runtime_us";
    const auto runtimeUs = evidence.readNumber(finding, path);
    const auto periodUs = evidence.number("/proc/sys/kernel/sched_rt_period_us");
    finding.is(Status::Pass, "Real-time threads may use a whole CPU.");
    // From 6.12 the limit throttles only with group scheduling.
    const bool obsolete = evidence.kernelIsAtLeast(6, 12) && evidence.config &&
                          evidence.config->state("RT_GROUP_SCHED") == false;
    if (obsolete) {
        finding.found = "This kernel does not throttle by sched_rt_runtime_us.";
        finding.cite(evidence.config->source());
    } else if (!runtimeUs || !periodUs) {
        if (!evidence.kernelIsAtLeast(6, 12)) {
            return evidence.explainAbsence(finding, path, "");
        }
        finding.is(Status::Unknown, "sched_rt_runtime_us, which throttles only with "
                                    "CONFIG_RT_GROUP_SCHED, was not read: that would lock the fair "
                                    "server's settings.");
    } else if (*runtimeUs >= 0 && *runtimeUs < *periodUs) {
        finding.is(Status::Warn,
                   "Real-time threads that keep a CPU busy are stopped for " +
                       roundedTime(static_cast<double>(*periodUs - *runtimeUs) * 1e3) +
                       " of every " + roundedTime(static_cast<double>(*periodUs) * 1e3) + ".");
        finding.offerWrite(path, "-1");
    }
    if (!judgeFairServer(evidence, finding)) {
        explainHiddenFairServer(evidence, finding);
    }
    if (!evidence.logLines("RT throttling activated").empty()) {
        finding.cite("the kernel's log");
        finding.also("Threads have been throttled since the boot.");
    }
    if (!finding.changes.empty()) {
        finding.fix = "Switch it off only if your work keeps a CPU busy for most of a second, as "
                      "polling does. A loop that sleeps in every period does not need this.";
        if (evidence.kernelIsAtLeast(6, 12)) {
            finding.fix +=
                " If the kernel says that it is busy, reboot and do this before any other tuning.";
        }
    }
}

const RegisteredCheck rtThrottlingCheck(
    "rt-throttling", "Real-time throttling", CheckStep::Priority, 50, 50, checkThrottling,
    "When real-time threads keep a CPU busy, the kernel stops them for about 50 ms a second so "
    "that others can run. That protects a board from a runaway thread, but no priority can avoid "
    "this delay.",
    {.risk = "Without throttling, a real-time thread that never sleeps locks up its CPU.",
     .canChange = true,
     .forCpus = true});

void checkIrqThreading(const Evidence& evidence, Finding& finding) {
    if (evidence.cannotSeeThreads(finding)) {
        return;
    }
    std::map<int, std::size_t> byPriority;
    std::vector<const ThreadFacts*> ahead;
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        if (irqOfThread(thread)) {
            ++byPriority[thread.priority];
            if (evidence.workDelayedBy(thread) != nullptr && !servesKeptIrq(evidence, thread)) {
                ahead.push_back(&thread);
            }
        }
    }
    finding.cite("/proc/cmdline");
    if (kernelType(evidence.snapshot.facts) != "PREEMPT_RT" &&
        std::ranges::count(wordsOf(evidence.fact("cmdline")), "threadirqs") == 0) {
        finding.is(Status::Warn,
                   "Most handlers run in hard interrupt context, ahead of threads of any priority.",
                   "Boot with threadirqs, or use a PREEMPT_RT kernel.");
        finding.bootParameters = {"threadirqs"};
        return;
    }
    if (byPriority.empty()) {
        return finding.is(Status::Warn,
                          "Threaded interrupts are requested, but no interrupt has a thread.",
                          "Build the kernel with CONFIG_IRQ_FORCED_THREADING=y.");
    }
    std::vector<std::string> groups;
    groups.reserve(byPriority.size());
    for (const auto& [priority, count] : byPriority) {
        groups.push_back(std::to_string(count) + " at priority " + std::to_string(priority));
    }
    finding.is(Status::Pass, "Handlers run as threads: " + listText(groups) + ".");
    if (ahead.empty()) {
        return;
    }
    finding.status = Status::Warn;
    const ProtectedWork& first = *evidence.workDelayedBy(*ahead.front());
    finding.also(counted(ahead.size(), "interrupt thread") + " on " + cpusText(first.cpus) +
                 " would run ahead of " +
                 (first.thread != nullptr ? threadText(*first.thread)
                                          : "your priority " + std::to_string(first.priority)) +
                 ".");
    finding.fix = "Choose a priority above 50, or lower the handlers that your work does not need.";
    for (const ThreadFacts* thread : ahead) {
        if (const int priority = evidence.workDelayedBy(*thread)->priority; priority > 1) {
            finding.offer(scheduleChange(*thread, "fifo", std::min(priority - 1, 50)));
        }
    }
}

const RegisteredCheck irqThreadingCheck(
    "irq-threading", "Interrupt threads", CheckStep::Priority, 60, 55, checkIrqThreading,
    "A handler that is not a thread interrupts even the highest priority. As threads, handlers "
    "have priorities, so your work can be put ahead of those that it does not need.",
    {.canChange = true, .forCpus = true});

void checkTimerSlack(const Evidence& evidence, Finding& finding) {
    if (evidence.snapshot.watchedPid != 0) {
        finding.cite(evidence.programFile("timerslack_ns"));
        return finding.is(Status::NotApplicable,
                          "The check \"Your program's timers\" covers your program's timer slack.");
    }
    finding.cite("prctl(PR_GET_TIMERSLACK)");
    const auto slackNs = parseInteger(evidence.fact("timer_slack_ns"));
    if (!slackNs || *slackNs < 0) {
        return finding.is(Status::Unknown, "The agent could not read the timer slack.");
    }
    finding.is(Status::Pass, "Normal threads have " + roundedNs(*slackNs) + " of timer slack.");
    if (evidence.fact("fifo") == "granted") {
        finding.also("Real-time threads have no timer slack, and you are allowed to run them.");
    } else if (*slackNs > 1000) {
        finding.status = Status::Warn;
        finding.also("Without a real-time policy, timer slack adds to every wake-up.");
        finding.fix =
            "Get a real-time priority, or call prctl(PR_SET_TIMERSLACK, 1) in the thread.";
    }
}

const RegisteredCheck timerSlackCheck(
    "timer-slack", "Timer slack", CheckStep::Priority, 70, 40, checkTimerSlack,
    "The kernel may wake a normal thread up to 50 µs late, to batch wake-ups. That constant offset "
    "disappears under a real-time policy, and is easily mistaken for the effect of the priority.");

} // namespace

std::string threadText(const ThreadFacts& thread) {
    const std::string policy = QString::fromStdString(thread.policy).toUpper().toStdString();
    return thread.name + " (" + policy +
           (thread.priority > 0 ? ' ' + std::to_string(thread.priority) : "") + ", id " +
           std::to_string(thread.tid) + ')';
}

} // namespace latlab
