// Step four: keeping other threads and the kernel's housekeeping off the real-time CPUs.
#include "core/checks/checks.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

/// Notes in the finding if the kernel was booted with a parameter that should have fixed it.
bool noteIgnored(const Evidence& evidence, Finding& finding, const std::string& parameter) {
    const std::string word = evidence.bootWord(parameter);
    // The list comes last, after any flags.
    const auto list = word.find_first_of("0123456789");
    const bool ignored =
        list != std::string::npos &&
        within(evidence.intent.cpus, cpusInList(word.substr(list)).value_or(CpuList()));
    if (ignored) {
        finding.cite("/proc/cmdline");
        finding.also(word + " is on the command line, but this kernel ignores it.");
    }
    return ignored;
}

/// The threads of other programs that can run on the real-time CPUs without being pinned there.
std::vector<const ThreadFacts*> roamingThreads(const Evidence& evidence) {
    const CpuList open = without(evidence.intent.cpus, evidence.isolated);
    std::vector<const ThreadFacts*> roaming;
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        const CpuList& own = evidence.cpusOf(thread);
        // Every program inherits the first process's CPUs, so that set does not count as pinned.
        const bool pinned = within(own, evidence.intent.cpus) && own != evidence.inherited;
        if (!thread.kernel && !thread.name.starts_with("latlab-") &&
            thread.pid != evidence.snapshot.watchedPid && overlap(own, open) && !pinned) {
            roaming.push_back(&thread);
        }
    }
    return roaming;
}

void offerToFree(const Evidence& evidence, Finding& finding, bool anyCanMove) {
    const CpuList& cpus = evidence.intent.cpus;
    if (within(evidence.inherited, cpus)) {
        finding.fix = "Every program starts on " + cpusText(evidence.inherited) +
                      ", because the other CPUs are reserved. Choose from the reserved CPUs.";
    } else if (!anyCanMove) {
        finding.fix =
            "The kernel does not move a SCHED_DEADLINE thread. Stop it, or isolate at boot.";
    } else {
        finding.fix = "Move them to " + cpusText(without(evidence.inherited, cpus)) +
                      ", where new programs then start too, or isolate at boot. Your program can "
                      "still pin itself to " +
                      cpusText(cpus) + ".";
        finding.offer({Change::Kind::FreeCpus, "", formatCpuList(cpus)});
        finding.commands = {"for t in /proc/[0-9]*/task/*; do grep -q '^Cpus_allowed_list:." +
                            formatCpuList(evidence.inherited) + "$' $t/status && taskset -p " +
                            formatCpuMask(without(evidence.inherited, cpus)) +
                            " ${t##*/}; done >/dev/null 2>&1"};
    }
}

void checkAffinity(const Evidence& evidence, Finding& finding) {
    if (evidence.hasNothingToIsolate(finding)) {
        if (evidence.online.size() > 1) {
            advise(finding,
                   "Leave at least one CPU, preferably the first, to the rest of the system.");
        }
        return;
    }
    const CpuList& cpus = evidence.intent.cpus;
    const std::string are = cpusText(cpus) + (cpus.size() == 1 ? " is " : " are ");
    evidence.read(finding, cpuFolder + std::string("isolated"));
    if (within(cpus, evidence.isolated)) {
        return finding.is(Status::Pass, are + "isolated by isolcpus.");
    }
    finding.bootParameters = {std::string("isolcpus=") +
                              (evidence.kernelIsAtLeast(5, 6) ? "managed_irq,domain," : "") +
                              formatCpuList(together(cpus, evidence.isolated))};
    const std::vector<const ThreadFacts*> roaming = roamingThreads(evidence);
    const bool shielded = within(without(cpus, evidence.isolated), evidence.shielded);
    if (evidence.cannotSeeThreads(finding) && roaming.empty()) {
        return;
    }
    if (roaming.empty()) {
        return finding.is(Status::Pass,
                          are + (shielded ? "shielded by a cpuset, and no" : "kept free: no") +
                              " program runs there unless it is pinned there.");
    }
    std::set<std::string> names;
    for (const ThreadFacts* thread : roaming) {
        names.insert(thread->name);
    }
    finding.is(Status::Warn,
               are + "open to " + counted(roaming.size(), "thread") +
                   " of other programs: " + listText({names.begin(), names.end()}, 4) + ".");
    offerToFree(evidence, finding, std::ranges::any_of(roaming, [](const ThreadFacts* thread) {
                    return thread->policy != "deadline";
                }));
}

const RegisteredCheck affinityCheck(
    "affinity", "CPU isolation", CheckStep::Affinity, 10, 70, checkAffinity,
    "Other threads on your CPU evict your data from its caches, and enter parts of the kernel that "
    "cannot be preempted. Isolation reserves the CPU for the work that has a deadline.",
    {.canChange = true, .forCpus = true});

void checkWorkqueues(const Evidence& evidence, Finding& finding) {
    const std::string path = "/sys/devices/virtual/workqueue/cpumask";
    if (evidence.hasNothingToIsolate(finding)) {
        return;
    }
    const auto mask = cpusInMask(evidence.read(finding, path).value_or(""));
    if (!mask) {
        return evidence.explainAbsence(finding, path, "Kernels before 4.2 have no such mask.");
    }
    const CpuList allowed = common(*mask, evidence.online);
    finding.is(Status::Pass, "Unbound kernel work runs on " + cpusText(allowed) + ".");
    if (overlap(allowed, evidence.intent.cpus)) {
        const CpuList rest = without(allowed, evidence.intent.cpus);
        advise(finding, "Keep it off " + cpusText(evidence.intent.cpus) + ".");
        finding.offerWrite(path, formatCpuMask(rest.empty() ? evidence.others : rest));
    }
}

const RegisteredCheck
    workqueuesCheck("workqueues", "Workqueues", CheckStep::Affinity, 60, 42, checkWorkqueues,
                    "Drivers and file systems hand work to kernel threads that may run on any CPU. "
                    "A CPU mask keeps the unbound workqueues off your real-time CPUs.",
                    {.canChange = true, .forCpus = true});

void checkTick(const Evidence& evidence, Finding& finding) {
    const std::string path = cpuFolder + std::string("nohz_full");
    if (evidence.hasNothingToIsolate(finding)) {
        return;
    }
    if (!evidence.read(finding, path)) {
        evidence.explainAbsence(finding, path, "The kernel is built without CONFIG_NO_HZ_FULL.");
        if (finding.status == Status::NotApplicable &&
            noteIgnored(evidence, finding, "nohz_full")) {
            advise(finding, "Build the kernel with CONFIG_NO_HZ_FULL=y, or remove the parameter.");
        }
        return;
    }
    const CpuList ticking = without(evidence.intent.cpus, evidence.cpusIn(path));
    if (ticking.empty()) {
        return finding.is(Status::Pass, "The tick stops on " + cpusText(evidence.cpusIn(path)) +
                                            " while a single thread runs.");
    }
    finding.is(
        Status::Warn, "The tick keeps running on " + cpusText(ticking) + ".",
        "For a thread that polls, boot with nohz_full. For a periodic loop, measure with and "
        "without it.");
    noteIgnored(evidence, finding, "nohz_full");
    const CpuList wanted = together(evidence.intent.cpus, evidence.cpusIn(path));
    if (wanted.front() == 0) {
        finding.fix =
            "The boot CPU does the timekeeping, so its tick cannot stop. Choose other CPUs.";
    } else {
        finding.bootParameters = {"nohz_full=" + formatCpuList(wanted)};
    }
}

const RegisteredCheck
    nohzFullCheck("nohz-full", "Scheduler tick", CheckStep::Affinity, 70, 10, checkTick,
                  "The tick interrupts a busy CPU 100 to 1,000 times a second. Stopping it helps a "
                  "thread that polls, but makes each system call more expensive, so a periodic "
                  "loop may do better with the tick on.");

void checkRcuOffload(const Evidence& evidence, Finding& finding) {
    if (evidence.hasNothingToIsolate(finding) || evidence.cannotSeeThreads(finding)) {
        return;
    }
    CpuList offloaded;
    for (const ThreadFacts& thread : evidence.snapshot.threads) {
        if (thread.kernel &&
            (thread.name.starts_with("rcuop/") || thread.name.starts_with("rcuos/"))) {
            offloaded = together(offloaded, cpusInList(thread.name.substr(6)).value_or(CpuList()));
        }
    }
    const CpuList left = without(evidence.intent.cpus, offloaded);
    if (left.empty()) {
        return finding.is(Status::Pass,
                          "RCU callbacks are offloaded from " + cpusText(offloaded) + ".");
    }
    finding.is(Status::Warn, "Callbacks are not offloaded from " + cpusText(left) + ".",
               "Boot with rcu_nocbs, which needs CONFIG_RCU_NOCB_CPU=y.");
    noteIgnored(evidence, finding, "rcu_nocbs");
    if (!evidence.config || evidence.config->state("RCU_NOCB_CPU") != false) {
        finding.bootParameters = {"rcu_nocbs=" +
                                  formatCpuList(together(evidence.intent.cpus, offloaded))};
    }
}

const RegisteredCheck rcuOffloadCheck(
    "rcu-offload", "RCU callbacks", CheckStep::Affinity, 80, 25, checkRcuOffload,
    "The kernel frees memory later, in batches, on the CPU that used it. Offloading hands those "
    "batches to threads that can run elsewhere.");

void checkSiblings(const Evidence& evidence, Finding& finding) {
    if (evidence.online.size() == 1 && evidence.hasNothingToIsolate(finding)) {
        return;
    }
    CpuList cores;
    for (const int cpu : evidence.intent.cpus) {
        const std::string path = cpuFile(cpu, "topology/thread_siblings_list");
        if (!evidence.read(finding, path)) {
            return evidence.explainAbsence(finding, path, "");
        }
        cores = together(cores, evidence.cpusIn(path));
    }
    const CpuList strangers = without(cores, evidence.intent.cpus);
    if (strangers.empty()) {
        return finding.is(Status::Pass, "No other CPU shares a core with " +
                                            cpusText(evidence.intent.cpus) + ".");
    }
    finding.is(Status::Warn, "Other work can run on the same core, on " + cpusText(strangers) + ".",
               (cores == evidence.online ? std::string("Switch")
                                         : "Reserve " + cpusText(cores) +
                                               " together and use one of each core, or switch") +
                   " hyper-threading off.");
    finding.commands = {"echo off > " + std::string(cpuFolder) + "smt/control"};
}

const RegisteredCheck smtCheck(
    "smt", "Hyper-threads", CheckStep::Affinity, 90, 44, checkSiblings,
    "Two CPUs on one core share its execution units and caches. Work on the sibling slows your "
    "thread, whatever its priority.");

void checkWatchdogs(const Evidence& evidence, Finding& finding) {
    const std::string folder = "/proc/sys/kernel/";
    const auto enabled = evidence.readNumber(finding, folder + "watchdog");
    if (!enabled) {
        return evidence.explainAbsence(finding, folder + "watchdog",
                                       "The kernel is built without lockup detectors.");
    }
    const auto mask = evidence.read(finding, folder + "watchdog_cpumask");
    const CpuList watched = cpusInList(mask.value_or("?")).value_or(evidence.online);
    // Only the soft lockup detector is certain to obey the mask.
    const bool hard = evidence.read(finding, folder + "nmi_watchdog") == "1";
    if (*enabled == 0 || (!overlap(watched, evidence.intent.cpus) && !hard)) {
        return finding.is(Status::Pass, "The lockup detectors do not watch " +
                                            cpusText(evidence.intent.cpus) + ".");
    }
    const bool soft = overlap(watched, evidence.intent.cpus);
    finding.is(Status::Warn,
               soft ? "The lockup detector watches " +
                          cpusText(common(watched, evidence.intent.cpus)) + "."
                    : "",
               "Switch the detectors off for the real-time CPUs only if your deadline cannot "
               "tolerate a few more microseconds.");
    if (soft && mask) {
        finding.offerWrite(folder + "watchdog_cpumask",
                           formatCpuList(without(watched, evidence.intent.cpus)));
    } else if (soft) {
        finding.commands = {"echo 0 > " + folder + "watchdog"};
    }
    if (hard) {
        finding.also("The NMI watchdog is on.");
        finding.offerWrite(folder + "nmi_watchdog", "0");
    }
}

const RegisteredCheck watchdogsCheck(
    "watchdogs", "Lockup watchdogs", CheckStep::System, 80, 15, checkWatchdogs,
    "The lockup detectors wake each CPU every few seconds, one of them with a non-maskable "
    "interrupt. They are brief, but they add to your worst case.",
    {.risk = "A CPU that locks up is then not reported, and a board that should reboot on a "
             "lock-up hangs instead.",
     .canChange = true,
     .forCpus = true});

void checkHousekeeping(const Evidence& evidence, Finding& finding) {
    const std::string statistics = "/proc/sys/vm/stat_interval";
    const std::string migration = "/proc/sys/kernel/timer_migration";
    const auto seconds = evidence.readNumber(finding, statistics);
    if (!seconds) {
        return evidence.explainAbsence(finding, statistics,
                                       "A kernel for one CPU gathers no such statistics.");
    }
    finding.is(Status::Pass,
               "Memory statistics are gathered every " + std::to_string(*seconds) + " s.");
    if (*seconds < 10) {
        finding.offerWrite(statistics, "10");
    }
    if (!evidence.others.empty() && evidence.read(finding, migration) == "0") {
        finding.also("Timer migration is off.");
        finding.offerWrite(migration, "1");
    }
    if (!finding.changes.empty()) {
        advise(finding, "Gather the statistics every 10 s, and let timers migrate.");
    }
}

const RegisteredCheck housekeepingCheck(
    "housekeeping", "Background timers", CheckStep::System, 90, 12, checkHousekeeping,
    "The kernel gathers memory statistics on each busy CPU every second. Timer migration lets it "
    "move other timers off an idle CPU.",
    {.canChange = true});

} // namespace
} // namespace latlab
