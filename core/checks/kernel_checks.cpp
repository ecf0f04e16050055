// How the running kernel was built and booted.
#include "core/checks/checks.h"
#include "core/model/target_facts.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr const char* preemptFile = "/sys/kernel/debug/sched/preempt";

std::string coKernelOf(const Evidence& evidence, Finding& finding) {
    for (const auto& [path, name] : {std::pair("/sys/devices/virtual/evl/control/cpus", "EVL"),
                                     {"/proc/xenomai/version", "Xenomai"},
                                     {"/proc/rtai", "RTAI"}}) {
        if (evidence.read(finding, path)) {
            return name;
        }
    }
    return evidence.config ? coKernelIn(*evidence.config) : "";
}

/// "none", "voluntary", "full" or "lazy"; empty if unknown.
std::string preemptionMode(const Evidence& evidence, Finding& finding, bool dynamic) {
    if (const auto modes = evidence.read(finding, preemptFile)) {
        return chosenWord(*modes);
    }
    std::string booted;
    for (const std::string& word : wordsOf(evidence.fact("cmdline"))) {
        booted = dynamic && word.starts_with("preempt=") ? word.substr(8) : booted;
    }
    if (!booted.empty()) {
        finding.cite("/proc/cmdline");
        return printable(booted, 20);
    }
    for (const auto& [option, mode] : {std::pair("PREEMPT_NONE", "none"),
                                       {"PREEMPT_VOLUNTARY", "voluntary"},
                                       {"PREEMPT_LAZY", "lazy"},
                                       {"PREEMPT", "full"}}) {
        if (evidence.config && evidence.config->has(option)) {
            finding.cite(evidence.config->source());
            return mode;
        }
    }
    return kernelType(evidence.snapshot.facts) == "PREEMPT" ? "full" : "";
}

void judgeOrdinaryKernel(const Evidence& evidence, Finding& finding) {
    const bool dynamic = kernelType(evidence.snapshot.facts).starts_with("PREEMPT_DYNAMIC") ||
                         evidence.peek(preemptFile);
    const std::string mode = preemptionMode(evidence, finding, dynamic);
    const bool preemptible = mode == "full" || mode == "lazy";
    finding.is(preemptible || (dynamic && mode.empty()) ? Status::Warn : Status::Fail,
               "This is not a PREEMPT_RT kernel.",
               "Install a PREEMPT_RT kernel, such as Debian's linux-image-rt packages.");
    if (mode.empty()) {
        finding.also(dynamic ? "Its preemption can be switched, but reading the mode needs root, "
                               "debugfs and CONFIG_SCHED_DEBUG."
                             : "Its preemption is none or voluntary.");
    } else {
        finding.also((dynamic && !evidence.peek(preemptFile) ? "It booted with preemption set to "
                                                             : "Its preemption is set to ") +
                     mode + ".");
    }
    if (dynamic && (!preemptible || evidence.isTuned(preemptFile))) {
        finding.bootParameters = {"preempt=full"};
    }
    if (dynamic && !preemptible) {
        finding.fix += " Until then, full preemption shortens most delays.";
        if (evidence.peek(preemptFile)) {
            finding.offerWrite(preemptFile, "full");
        }
    }
}

void checkPreemption(const Evidence& evidence, Finding& finding) {
    finding.cite("uname -v");
    evidence.read(finding, "/sys/kernel/realtime");
    if (kernelType(evidence.snapshot.facts) == "PREEMPT_RT" ||
        (evidence.config && evidence.config->source() == "/proc/config.gz" &&
         (evidence.config->has("PREEMPT_RT") || evidence.config->has("PREEMPT_RT_FULL")))) {
        finding.is(Status::Pass, "Kernel " + evidence.fact("kernel_release") + " has PREEMPT_RT.");
    } else if (evidence.fact("kernel_version").empty()) {
        finding.is(Status::Unknown, "The kernel did not give its version.");
    } else {
        judgeOrdinaryKernel(evidence, finding);
    }
    noteCoKernel(coKernelOf(evidence, finding), finding);
}

const RegisteredCheck preemptionCheck(
    "preemption", "Preemption model", CheckStep::System, 10, 98, checkPreemption,
    "Your thread cannot run until the kernel reaches a point where it may be interrupted. "
    "PREEMPT_RT allows that nearly everywhere, and so bounds the worst case.",
    {.canChange = true});

void checkDebugOptions(const Evidence& evidence, Finding& finding) {
    if (evidence.config) {
        return judgeDebugOptions(*evidence.config, finding);
    }
    std::vector<std::string> options;
    for (const auto& [path, option] :
         {std::pair("/proc/lockdep", "CONFIG_LOCKDEP"),
          {"/proc/lock_stat", "CONFIG_LOCK_STAT"},
          {"/sys/kernel/debug/kmemleak", "CONFIG_DEBUG_KMEMLEAK"},
          {"/sys/kernel/debug/debug_objects", "CONFIG_DEBUG_OBJECTS"}}) {
        if (evidence.read(finding, path)) {
            options.emplace_back(option);
        }
    }
    if (options.empty()) {
        finding.cite("/proc/config.gz");
        return finding.is(Status::Unknown,
                          evidence.configProblem + " There is no sign of lock debugging in /proc.",
                          "Check the configuration that the kernel was built from: latlab check "
                          "--kernel-config FILE.");
    }
    finding.is(Status::Fail, "The kernel has files that come with " + listText(options) + ".",
               "Build the kernel without these options.");
}

const RegisteredCheck debugOptionsCheck(
    "debug-options", "Debugging options", CheckStep::System, 20, 85, checkDebugOptions,
    "Lock and memory debugging add work to nearly everything that the kernel does, often with "
    "interrupts off. They belong in a test kernel, never in the one that you measure or ship.");

void checkTracers(const Evidence& evidence, Finding& finding) {
    const std::string file = "current_tracer";
    auto paths = evidence.paths("/sys/kernel/tracing/", file);
    paths = paths.empty() ? evidence.paths("/sys/kernel/debug/tracing/", file) : paths;
    if (paths.empty()) {
        evidence.explainAbsence(finding, "/sys/kernel/tracing/" + file, "");
        if (evidence.config && evidence.config->state("FTRACE") == false) {
            finding.is(Status::NotApplicable, "The kernel is built without tracing.");
        } else if (finding.fix.empty()) {
            finding.is(Status::Unknown, "tracefs is not mounted, so its state cannot be seen.",
                       "Mount it, or check as root.");
            finding.commands = {"mount -t tracefs tracefs /sys/kernel/tracing"};
        }
        return;
    }
    std::vector<std::string> active;
    for (const std::string& path : paths) {
        const std::string folder = path.substr(0, path.size() - file.size());
        const std::string where = contains(folder, "/instances/") ? " in " + folder : "";
        if (const auto tracer = evidence.read(finding, path); tracer != "nop") {
            active.push_back("the " + tracer.value_or("") + " tracer" + where);
            finding.commands.push_back("echo nop > " + shellWord(path));
        }
        if (const auto events = evidence.peek(folder + "events/enable");
            events == "1" || events == "X") {
            active.push_back("trace events" + where);
            finding.commands.push_back("echo 0 > " + shellWord(folder + "events/enable"));
        }
    }
    if (active.empty()) {
        return finding.is(Status::Pass, "No tracer and no trace event is on.");
    }
    finding.is(Status::Warn, "Tracing is on: " + listText(active) + ".",
               "Switch it off if nobody is using it. The lab does not do that for you, because "
               "switching it off discards the trace.");
}

const RegisteredCheck tracersCheck(
    "tracers", "Tracing", CheckStep::System, 30, 58, checkTracers,
    "An active tracer records events in the kernel's busiest paths, and some spin with "
    "interrupts off. One that was left on after a debugging session costs time in every run.");

} // namespace

void checkBootParameters(const Evidence& evidence, const std::vector<std::string>& suggested,
                         Finding& finding) {
    finding.cite("/proc/cmdline");
    const auto& advice = evidence.intent.advice;
    if (!advice || advice->bootId == evidence.fact("boot_id") ||
        advice->cpus != evidence.intent.cpus) {
        return finding.is(Status::NotApplicable,
                          suggested.empty() ? "There are no boot parameters to add."
                                            : "The lab remembers the parameters that it suggests, "
                                              "and verifies them here after the next boot.");
    }
    if (evidence.cannotSeeThreads(finding)) { // threads verify several of the parameters
        return;
    }
    const auto booted = wordsOf(evidence.fact("cmdline"));
    std::map<std::string, std::vector<std::string>> outcomes;
    for (const std::string& parameter : advice->parameters) {
        const std::string key = split(parameter, '=').front();
        // A parameter has done its work once no check asks for it any more.
        const bool wanted = std::ranges::any_of(
            suggested, [&](const std::string& word) { return split(word, '=').front() == key; });
        outcomes[!wanted && !evidence.bootWord(key).empty() ? "In effect"
                 : std::ranges::count(booted, parameter) > 0
                     ? "On the command line, but not in effect"
                     : "Not added"]
            .push_back(parameter);
    }
    if (outcomes.size() == 1 && outcomes.contains("Not added")) {
        return finding.is(Status::NotApplicable, "None of the parameters that the lab suggested "
                                                 "has been added, so there is nothing to verify.");
    }
    finding.is(Status::Pass, "The target has rebooted since the lab suggested parameters.");
    for (const auto& [outcome, parameters] : outcomes) {
        finding.also(outcome + ": " + join(parameters, " ") + ".");
        if (outcome.starts_with("On the")) {
            advise(finding, "The kernel's log says why it ignored a parameter.");
        }
    }
}

const RegisteredCheck bootParametersCheck(
    "boot-parameters", "Boot parameters", CheckStep::System, 110, 57, nullptr,
    "Some isolation can be set only when the kernel starts. A parameter that is mistyped, or "
    "that the kernel was not built for, is ignored.");

} // namespace latlab
