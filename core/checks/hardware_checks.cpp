// The processor's speed and sleep, the firmware, and what the kernel runs on.
#include "core/checks/checks.h"
#include "core/model/target_facts.h"

#include <algorithm>

namespace latlab {
namespace {

std::string megahertz(std::int64_t kilohertz) {
    return std::to_string(kilohertz / 1000) + " MHz";
}

struct Speed {
    std::string text = "The real speed cannot be read.";
    bool fixed = false;   ///< The governor cannot change the speed.
    bool held = false;    ///< Something keeps the speed below the maximum.
    bool unknown = false; ///< The hardware reports its speed, but we cannot read it.
};

/// The highest speed that the driver may choose. cpuinfo_max_freq can be a boost frequency that
/// is switched off, or that only the processor itself can choose.
std::optional<std::int64_t> topSpeedOf(const Evidence& evidence, int cpu) {
    std::optional<std::int64_t> listed;
    for (const std::string& word : wordsOf(
             evidence.peek(cpuFile(cpu, "cpufreq/scaling_available_frequencies")).value_or(""))) {
        listed = std::max(listed, parseInteger(word));
    }
    const bool boostIsOff =
        evidence.number(cpuFolder + std::string("intel_pstate/no_turbo")) == 1 ||
        evidence.number(cpuFolder + std::string("cpufreq/boost")) == 0;
    return listed ? listed
                  : evidence.number(cpuFile(cpu, boostIsOff ? "cpufreq/base_frequency"
                                                            : "cpufreq/cpuinfo_max_freq"));
}

Speed speedOf(const Evidence& evidence, Finding& finding, int cpu, bool shouldBeAtTop) {
    const auto path = [cpu](const char* name) {
        return cpuFile(cpu, std::string("cpufreq/") + name);
    };
    const auto read = [&](const char* name) { return evidence.readNumber(finding, path(name)); };
    // Only cpuinfo_cur_freq asks the hardware. The other file has the governor's request, or on x86
    // an outdated average.
    const auto real = read("cpuinfo_cur_freq");
    const auto shown = real ? real : read("scaling_cur_freq");
    const auto cap = read("scaling_max_freq");
    const auto top = std::max(cap, topSpeedOf(evidence, cpu));
    Speed speed;
    speed.fixed = cap && cap == evidence.number(path("scaling_min_freq"));
    speed.unknown = !shown || evidence.snapshot.unreadable.contains(path("cpuinfo_cur_freq"));
    if (shown && cap && top) {
        const bool capped = *cap < *top / 10 * 9;
        // A user may fix a lower speed on purpose, but a cap at the lowest speed points to heat.
        const bool isLowest = cap == evidence.number(path("cpuinfo_min_freq"));
        speed.held = (capped && (!speed.fixed || isLowest)) ||
                     (shouldBeAtTop && real && *real < *cap / 10 * 9);
        speed.text = "CPU " + std::to_string(cpu) + (real ? " runs at " : " is reported at ") +
                     megahertz(*shown) + " of " + megahertz(*top) +
                     (capped ? ", capped at " + megahertz(*cap) : "") +
                     (speed.unknown ? "; reading the real speed needs root." : ".");
    }
    return speed;
}

void judgeGovernor(const Evidence& evidence, Finding& finding) {
    std::map<std::string, CpuList> byGovernor;
    std::optional<Speed> worst;
    bool roams = false;
    for (const int cpu : evidence.intent.cpus) {
        const std::string path = cpuFile(cpu, "cpufreq/scaling_governor");
        const auto governor = evidence.read(finding, path);
        if (!governor) {
            return evidence.explainAbsence(finding, path,
                                           "The kernel does not control the CPU's speed.");
        }
        byGovernor[*governor].push_back(cpu);
        const Speed speed = speedOf(evidence, finding, cpu, *governor == "performance");
        if (!worst ||
            std::pair(speed.held, speed.unknown) > std::pair(worst->held, worst->unknown)) {
            worst = speed;
        }
        if (*governor != "performance" && !speed.fixed) {
            roams = true;
            if (contains(
                    evidence.peek(cpuFile(cpu, "cpufreq/scaling_available_governors")).value_or(""),
                    "performance")) {
                finding.offerWrite(path, "performance");
            }
        }
    }
    std::vector<std::string> parts;
    parts.reserve(byGovernor.size());
    for (const auto& [governor, cpus] : byGovernor) {
        parts.push_back(governor + " on " + cpusText(cpus));
    }
    const Speed speed = worst.value_or(Speed());
    finding.is(roams || speed.held ? Status::Warn
               : speed.unknown     ? Status::Unknown
                                   : Status::Pass,
               "The governor is " + listText(parts) + ". " + speed.text);
    finding.fix = !finding.changes.empty() ? "Use the performance governor."
                  : roams      ? "Build the kernel with CONFIG_CPU_FREQ_GOV_PERFORMANCE=y."
                  : speed.held ? "Something limits the CPU's speed: check its temperature, its "
                                 "power supply and scaling_max_freq."
                               : "";
}

void checkGovernor(const Evidence& evidence, Finding& finding) {
    judgeGovernor(evidence, finding);
    if (const CpuList slow = common(evidence.intent.cpus, evidence.slowCores); !slow.empty()) {
        finding.also("You have chosen efficiency cores, which are slower: " + cpusText(slow) +
                     ". The performance cores are " +
                     cpusText(without(evidence.online, evidence.slowCores)) + ".");
    }
}

const RegisteredCheck
    governorCheck("governor", "CPU frequency", CheckStep::System, 40, 62, checkGovernor,
                  "A governor that saves power runs a mostly idle CPU slowly, and changing speed "
                  "takes time. The performance governor keeps the maximum speed.",
                  {.canChange = true, .forCpus = true});

void checkIdleStates(const Evidence& evidence, Finding& finding) {
    constexpr std::int64_t tolerableUs = 10;
    std::vector<std::string> states;
    for (const int cpu : evidence.intent.cpus) {
        for (int index = 0;; ++index) {
            const std::string folder = cpuFile(cpu, "cpuidle/state" + std::to_string(index) + '/');
            const auto exitUs = evidence.readNumber(finding, folder + "latency");
            if (!exitUs) {
                break;
            }
            const bool off = evidence.number(folder + "disable") == 1;
            const std::string text = printable(evidence.peek(folder + "name").value_or("?"), 20) +
                                     " (" + std::to_string(*exitUs) + " µs" +
                                     (off ? ", off)" : ")");
            if (std::ranges::count(states, text) == 0) {
                states.push_back(text);
            }
            if (!off && *exitUs > tolerableUs) {
                finding.offerWrite(folder + "disable", "1");
            }
        }
    }
    if (states.empty()) {
        return evidence.explainAbsence(
            finding, cpuFile(evidence.intent.cpus.front(), "cpuidle/state0/latency"),
            "There is no idle driver, so an idle CPU only halts.");
    }
    finding.is(Status::Pass, "The states of " + cpusText(evidence.intent.cpus) +
                                 ", with their exit latencies: " + listText(states, 12) + ".");
    if (const auto heldUs = evidence.number("/dev/cpu_dma_latency");
        heldUs && *heldUs < 1'000'000) {
        finding.cite("/dev/cpu_dma_latency");
        finding.also("Some program holds the limit at " + std::to_string(*heldUs) +
                     " µs, but only while it runs.");
    }
    if (!finding.changes.empty()) {
        advise(finding, "Switch off the idle states whose exit latency is over 10 µs, or hold "
                        "/dev/cpu_dma_latency at zero in your program. Either costs power.");
    }
}

const RegisteredCheck
    idleStatesCheck("idle-states", "Idle states", CheckStep::System, 50, 65, checkIdleStates,
                    "A CPU in a deep idle state needs up to hundreds of microseconds to wake. "
                    "cyclictest and this lab forbid such states while they measure, so your "
                    "program may see higher latencies on its own than they report.",
                    {.canChange = true, .forCpus = true});

void checkFirmwareInterrupts(const Evidence& evidence, Finding& finding) {
    const std::string machine = evidence.fact("machine");
    const std::string path = "/dev/cpu/0/msr";
    if (!machine.starts_with("x86") && !machine.ends_with("86")) {
        finding.cite("uname -m");
        return finding.is(Status::NotApplicable, "Only x86 processors count SMIs.");
    }
    const auto total = evidence.readNumber(finding, path);
    const auto before = parseInteger(fact(evidence.snapshot.earlier, path));
    if (total && *total >= 0) {
        finding.is(Status::Pass, "The processor has counted " + counted(*total, "SMI") +
                                     " since power-on" +
                                     (!before           ? "."
                                      : total == before ? ", and none during the check."
                                                        : ", some of them during the check."));
    } else {
        finding.cite(path);
        const std::string reason = fact(evidence.snapshot.unreadable, path);
        finding.is(Status::Unknown,
                   "The SMI count cannot be read" + (reason.empty() ? "" : " (" + reason + ")") +
                       ": that needs an Intel processor, the msr module and root.");
    }
    if (evidence.nmiTotal) {
        finding.cite("/proc/interrupts");
        finding.also("The kernel has counted " + counted(*evidence.nmiTotal, "NMI") +
                     (evidence.nmiPerSecond > 0 ? ", now " + rateText(evidence.nmiPerSecond) +
                                                      " on " + cpusText(evidence.intent.cpus) + "."
                                                : "."));
    }
    if ((total && before && total != before) || evidence.nmiPerSecond > 0) {
        advise(finding, "For SMIs, switch off legacy USB and power or memory monitoring in the "
                        "firmware's set-up. For NMIs, stop perf and the NMI watchdog.");
    }
}

const RegisteredCheck
    smiCheck("smi", "Firmware interrupts", CheckStep::System, 70, 48, checkFirmwareInterrupts,
             "System management interrupts (SMIs) stop every CPU without the kernel's knowledge, "
             "and non-maskable interrupts (NMIs) run even when interrupts are disabled. No "
             "priority or isolation prevents them.");

void checkVirtualization(const Evidence& evidence, Finding& finding) {
    finding.cite("the processor's and the board's names");
    const std::string hypervisor = hypervisorOf(evidence.snapshot.facts);
    bool container = false;
    for (const char* path : {"/.dockerenv", "/run/.containerenv", "/run/systemd/container"}) {
        container = evidence.read(finding, path) || container;
    }
    if (hypervisor.empty() && !container) {
        if (!evidence.peek(cpuFolder + std::string("online"))) {
            finding.is(Status::Unknown, "/sys is not mounted, so the board's name cannot be read.");
        } else if (!evidence.cannotSeeThreads(finding)) {
            finding.is(Status::Pass, "There is no sign of a virtual machine or a container.");
        }
        return;
    }
    finding.is(Status::Warn, "", "Measure and tune on the hardware that you will ship.");
    if (!hypervisor.empty()) {
        finding.also(isEmulated(evidence.snapshot.facts)
                         ? "The target is emulated by QEMU."
                         : "The target is a virtual machine (" + hypervisor + ").");
    }
    if (container) {
        finding.also("The agent runs in a container.");
    }
}

const RegisteredCheck virtualizationCheck(
    "virtualization", "Virtual machine or container", CheckStep::System, 100, 52,
    checkVirtualization,
    "A host can stop a virtual CPU at any moment, and nothing inside can prevent it. A container "
    "shares its host's kernel, so most tuning has to be done outside.");

} // namespace
} // namespace latlab
