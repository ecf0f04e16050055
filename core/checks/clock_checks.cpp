// Step one: the clock source and the timers.
#include "core/analysis/statistics.h"
#include "core/checks/checks.h"

#include <algorithm>
#include <array>

namespace latlab {
namespace {

/// Lower is better: registers in the CPU, a hypervisor's page, devices on a bus, the tick.
int slowness(const std::string& source) {
    constexpr std::array<std::pair<std::string_view, int>, 13> known{
        {{"tsc", 0},
         {"arch_sys_counter", 0},
         {"riscv_clocksource", 0},
         {"timebase", 0},
         {"kvm-clock", 1},
         {"hyperv_clocksource_tsc_page", 1},
         {"xen", 1},
         {"hpet", 2},
         {"acpi_pm", 3},
         {"32k_counter", 4},
         {"pit", 4},
         {"refined-jiffies", 5},
         {"jiffies", 5}}};
    const auto* found = std::ranges::find(known, source, &std::pair<std::string_view, int>::first);
    return found == known.end() ? 1 : found->second; // a chip's own timer is judged by its timing
}

void tellWhyTheKernelGaveUp(const Evidence& evidence, Finding& finding) {
    const auto reasons = evidence.logLines("unstable");
    if (!reasons.empty()) {
        finding.cite("the kernel's log");
        finding.also(
            "The kernel stopped using a better clock source: " + inQuotes(reasons.front()) + ".");
    } else if (!evidence.peek("/dev/kmsg")) {
        finding.also("The kernel's log may say why there is no better clock source, but reading it "
                     "needs root.");
    }
    for (const std::string& word : wordsOf(evidence.fact("cmdline"))) {
        if (word.starts_with("clocksource=") || word == "notsc" || word == "tsc=unstable") {
            finding.cite("/proc/cmdline");
            finding.also("The kernel was booted with " + printable(word, 60) + ".");
        }
    }
}

void checkClockSource(const Evidence& evidence, Finding& finding) {
    const std::string folder = "/sys/devices/system/clocksource/clocksource0/";
    const auto current = evidence.read(finding, folder + "current_clocksource");
    if (!current) {
        return evidence.explainAbsence(finding, folder + "current_clocksource", "");
    }
    const auto available =
        wordsOf(evidence.read(finding, folder + "available_clocksource").value_or(*current));
    finding.is(Status::Pass, *current + " is in use. Available: " + listText(available) + ".");
    const auto stepNs = parseInteger(evidence.fact("clock_step_ns"));
    const auto readNs = parseInteger(evidence.fact("clock_read_ns"));
    if (stepNs) {
        finding.cite("timed calls of clock_gettime");
        finding.also("It moves in steps of " + roundedNs(*stepNs) + " or less" +
                     (readNs ? ", and a read costs " + roundedNs(*readNs) : "") + ".");
    }
    constexpr std::int64_t slowNs = 2000;
    if (slowness(*current) < 2 && stepNs.value_or(0) < slowNs) {
        return;
    }
    finding.status = slowness(*current) == 5 || stepNs > 500'000 ? Status::Fail : Status::Warn;
    tellWhyTheKernelGaveUp(evidence, finding);
    const auto best = std::ranges::min_element(available, {}, slowness);
    if (best != available.end() && slowness(*best) < slowness(*current)) {
        finding.fix = "Switch to " + *best + ".";
        finding.offerWrite(folder + "current_clocksource", *best);
    } else {
        finding.fix =
            "No other available clock source is better. Look for a firmware update or a timer "
            "driver for this board. Use tsc=reliable only if you know that the TSC is stable.";
    }
}

const RegisteredCheck clocksourceCheck(
    "clocksource", "Clock source", CheckStep::Clock, 10, 80, checkClockSource,
    "Every timestamp and every timer depends on the clock source. A slow one adds its cost to each "
    "wake-up, and a coarse one hides what happened in between its steps.",
    {.canChange = true});

void checkHighResolutionTimers(const Evidence& evidence, Finding& finding) {
    finding.cite("clock_getres(CLOCK_MONOTONIC)");
    const auto resolutionNs = parseInteger(evidence.fact("timer_resolution_ns"));
    if (!resolutionNs) {
        return finding.is(Status::Unknown, "The agent did not report the timers' resolution.");
    }
    const std::string resolution = roundedNs(*resolutionNs);
    if (*resolutionNs <= 1000) {
        return finding.is(Status::Pass, "High-resolution timers are on, with a resolution of " +
                                            resolution + ".");
    }
    const std::string cmdline = evidence.fact("cmdline");
    finding.is(Status::Fail, "Timers expire only on the tick, every " + resolution + ".",
               contains(cmdline, "highres=off") || contains(cmdline, "highres=0")
                   ? "Remove highres=off from the kernel's command line."
                   : "Build the kernel with CONFIG_HIGH_RES_TIMERS=y. It also needs a timer device "
                     "with one-shot mode, and a clock source better than jiffies.");
}

const RegisteredCheck
    hrtimersCheck("hrtimers", "High-resolution timers", CheckStep::Clock, 20, 95,
                  checkHighResolutionTimers,
                  "Without high-resolution timers, a sleep can end only on a scheduler tick, every "
                  "1 to 10 ms. No other tuning can compensate for that.");

} // namespace
} // namespace latlab
