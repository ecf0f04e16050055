// Checks of a kernel's build options, with or without a target.
#include "core/checks/checks.h"
#include "core/checks/report.h"

#include <array>

namespace latlab {
namespace {

std::vector<std::string> optionsOn(const KernelConfig& config,
                                   std::initializer_list<const char*> options) {
    std::vector<std::string> on;
    for (const char* option : options) {
        if (config.has(option)) {
            on.push_back(std::string("CONFIG_") + option);
        }
    }
    return on;
}

void leftToDefault(Finding& finding, const std::string& what) {
    finding.is(Status::Unknown, "The file is incomplete, and does not specify " + what + ".",
               "Give the whole .config that the kernel's build writes.");
}

void judgePreemption(const KernelConfig& config, Finding& finding) {
    // PREEMPT_LAZY also names an old feature of the RT patch, so RT is looked for first.
    const auto realTime = optionsOn(config, {"PREEMPT_RT", "PREEMPT_RT_FULL"});
    const auto partial =
        optionsOn(config, {"PREEMPT", "PREEMPT_LAZY", "PREEMPT__LL", "PREEMPT_RTB"});
    const auto poor = optionsOn(config, {"PREEMPT_NONE", "PREEMPT_VOLUNTARY"});
    if (!realTime.empty()) {
        finding.is(Status::Pass, realTime.front() + " is on.");
    } else if (partial.empty() && poor.empty() && !config.isComplete()) {
        leftToDefault(finding, "the preemption model");
    } else {
        finding.is(
            partial.empty() ? Status::Fail : Status::Warn,
            "This is not a PREEMPT_RT kernel: it has " +
                (!partial.empty()
                     ? partial.front() + (partial.front().ends_with("LAZY") ? " (lazy)" : " (full)")
                 : !poor.empty() ? poor.front()
                                 : "no preemption") +
                ".",
            "Set CONFIG_PREEMPT_RT=y, which needs CONFIG_EXPERT, and the RT patch before 6.12.");
        if (config.has("PREEMPT_DYNAMIC")) {
            finding.also("The mode can be switched at boot, with preempt=full.");
        }
    }
    noteCoKernel(coKernelIn(config), finding);
}

/// A check that depends on only one option.
struct OptionRule {
    const char* id;
    const char* option;
    bool wanted;
    Status otherwise;
    const char* fix;
    const char* needs = nullptr; ///< Without this option, the check does not apply.
};

constexpr std::array<OptionRule, 10> optionRules{{
    {"hrtimers", "HIGH_RES_TIMERS", true, Status::Fail, "Switch it on."},
    {"priority", "RT_GROUP_SCHED", false, Status::Warn,
     "Switch it off, or SCHED_FIFO is refused even to root in a cgroup that has no budget."},
    {"irq-threading", "IRQ_FORCED_THREADING", true, Status::Warn,
     "The architecture has to provide it, for threadirqs and for PREEMPT_RT."},
    {"huge-pages", "TRANSPARENT_HUGEPAGE_ALWAYS", false, Status::Warn,
     "Choose CONFIG_TRANSPARENT_HUGEPAGE_MADVISE.", "TRANSPARENT_HUGEPAGE"},
    {"numa-balancing", "NUMA_BALANCING_DEFAULT_ENABLED", false, Status::Warn, "Switch it off.",
     "NUMA_BALANCING"},
    {"affinity", "CPUSETS", true, Status::Warn, "Switch it on, to shield CPUs without a reboot.",
     "SMP"},
    {"nohz-full", "NO_HZ_FULL", true, Status::Warn, "Switch it on if one of your threads polls.",
     "SMP"},
    {"rcu-offload", "RCU_NOCB_CPU", true, Status::Warn, "Switch it on, for rcu_nocbs.", "SMP"},
    {"governor", "CPU_FREQ_DEFAULT_GOV_PERFORMANCE", true, Status::Warn,
     "Make performance the default governor.", "CPU_FREQ"},
    {"watchdogs", "LOCKUP_DETECTOR", false, Status::Warn,
     "Switch it off, or keep it off the real-time CPUs at run time."},
}};

Finding judgeOption(const KernelConfig& config, const OptionRule& rule) {
    Finding finding{rule.id};
    finding.cite(config.source());
    const std::string name = std::string("CONFIG_") + rule.option;
    const auto state = config.state(rule.option);
    if (rule.needs != nullptr && config.state(rule.needs) == false) {
        finding.is(Status::NotApplicable, std::string("CONFIG_") + rule.needs + " is off.");
    } else if (!state) {
        leftToDefault(finding, name);
    } else {
        const bool good = *state == rule.wanted;
        finding.is(good ? Status::Pass : rule.otherwise, name + (*state ? " is on." : " is off."),
                   good ? "" : rule.fix);
    }
    return finding;
}

} // namespace

std::string coKernelIn(const KernelConfig& config) {
    return config.has("EVL")       ? "EVL"
           : config.has("XENOMAI") ? "Xenomai"
           : config.has("IPIPE") || config.has("DOVETAIL")
               ? "interrupt pipeline for a Xenomai, EVL or RTAI"
               : "";
}

void noteCoKernel(const std::string& name, Finding& finding) {
    if (!name.empty()) {
        finding.also("It has the " + name +
                     " co-kernel. Threads on the co-kernel run before all of Linux; the lab "
                     "measures only the Linux side.");
        finding.status = finding.status == Status::Fail ? Status::Warn : finding.status;
    }
}

void judgeDebugOptions(const KernelConfig& config, Finding& finding) {
    finding.cite(config.source());
    const auto grave =
        optionsOn(config, {"PROVE_LOCKING", "LOCKDEP", "DEBUG_LOCK_ALLOC", "DEBUG_LOCKDEP",
                           "LOCK_STAT", "KASAN", "KCSAN", "KMSAN", "DEBUG_KMEMLEAK",
                           "DEBUG_OBJECTS", "DEBUG_PAGEALLOC", "SLUB_DEBUG_ON", "DEBUG_SLAB"});
    const auto costly =
        optionsOn(config, {"DEBUG_PREEMPT", "DEBUG_SPINLOCK", "DEBUG_MUTEXES", "DEBUG_RT_MUTEXES",
                           "DEBUG_RWSEMS", "IRQSOFF_TRACER", "PREEMPT_TRACER", "DEBUG_VM", "KCOV"});
    if (grave.empty() && costly.empty()) {
        if (config.isComplete()) {
            finding.is(Status::Pass, "Lock debugging and the other costly options are off.");
        } else {
            leftToDefault(finding, "the debugging options, but it enables no costly one");
        }
        return;
    }
    finding.is(grave.empty() ? Status::Warn : Status::Fail,
               grave.empty() ? "" : "Very costly: " + listText(grave, 20) + ".",
               "Build the kernel without these options.");
    if (!costly.empty()) {
        finding.also("Costly even when unused: " + listText(costly, 20) + ".");
    }
}

Report judgeConfig(const KernelConfig& config) {
    Report report;
    report.findings = {{"preemption"}, {"debug-options"}};
    report.findings[0].cite(config.source());
    judgePreemption(config, report.findings[0]);
    judgeDebugOptions(config, report.findings[1]);
    for (const OptionRule& rule : optionRules) {
        report.findings.push_back(judgeOption(config, rule));
    }
    sortByStep(report.findings);
    return report;
}

} // namespace latlab
