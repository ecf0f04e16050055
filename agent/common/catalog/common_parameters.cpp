#include "agent/common/catalog/common_parameters.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/failure.h"

namespace latlab::describe {

Parameters operator+(Parameters first, const Parameters& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Parameter measuredCpus() {
    return prominent(cpuList(
        "all",
        "The CPUs to measure, such as 0,2-3. Measure those that your real-time work will use."));
}

Parameter schedulingPolicy() {
    return choice(
        key::policy, "Policy", {"fifo", "rr", "other"},
        "How the kernel schedules the measuring threads. fifo (SCHED_FIFO) and rr (SCHED_RR) run "
        "ahead of all lower priorities, and other (SCHED_OTHER) is a normal thread.");
}

Parameter realTimePriority(std::int64_t lowest) {
    return prominent(
        number(key::priority, "Priority", 80, lowest, 99,
               "The priority under SCHED_FIFO and SCHED_RR; higher runs first. Interrupt threads "
               "run at 50, so a thread with a lower priority waits for them."));
}

Parameter cycleInterval(Nanoseconds initial, Nanoseconds min, Nanoseconds max) {
    return prominent(span(key::interval, "Interval", initial, min, max,
                          "The time between cycles. A shorter one catches briefer disturbances, "
                          "but one that is too short would starve the target."));
}

Parameter runDuration() {
    Parameter duration = span(key::duration, "Duration", 0ns, 0ns, 24h * 366,
                              "How long to measure, such as 90s or 1h30m. The worst case is rare: "
                              "measure for hours under load, not for seconds on an idle system.");
    duration.isLength = true;
    return prominent(unset("until stopped", duration));
}

Parameter loopCount() {
    return unset(
        "no limit",
        number(key::loops, "Loops", 0, 0, 1'000'000'000'000,
               "Ends the run after this many samples in each series, in place of a duration."));
}

Parameter memoryLock() {
    return flag(key::mlockall, "Lock memory", true,
                "Locks the test's memory with mlockall, so that no page fault adds to a sample.");
}

Parameter policyFallback() {
    return flag(key::fallback, "Fall back to SCHED_OTHER", true,
                "If the target refuses the real-time priority, the test runs under SCHED_OTHER and "
                "gives a warning. When off, a refusal is an error.");
}

Parameters surroundings(bool keepsCpusAwake) {
    return {flag(key::dmaLatency, "Keep CPUs out of deep sleep", keepsCpusAwake,
                 "Holds /dev/cpu_dma_latency at zero during the run, as cyclictest does. Waking "
                 "from a deep idle state can take hundreds of microseconds."),
            flag(key::sensors, "Record temperature and frequency", true,
                 "Reads the temperature and the CPUs' frequency once a second. On some machines "
                 "that calls the firmware or interrupts a CPU: turn it off to rule it out.")};
}

Parameters threadBasics() {
    return Parameters{schedulingPolicy(), loopCount(), memoryLock(), policyFallback()} +
           surroundings();
}

void checkLength(const Settings& settings, Key<Nanoseconds> cycle) {
    const auto duration = settings.get(key::duration);
    if (duration > 0ns && settings.valueOr(key::loops, 0) > 0) {
        throw settingFailure("A run cannot have both a duration and a loop count.",
                             "Give one of them, or neither to run until stopped.");
    }
    if (duration > 0ns && duration.count() < settings.nsOf(cycle)) {
        throw settingFailure("The duration of " + exactTime(duration) + " is shorter than the " +
                                 cycle.name + ", so there would be no sample.",
                             std::string("Lengthen the duration or shorten the ") + cycle.name +
                                 ".");
    }
}

void checkCycles(const Settings& settings) {
    checkLength(settings, key::interval);
}

Parameters spinParameters(Nanoseconds threshold, Nanoseconds finest) {
    return {prominent(span(key::threshold, "Threshold", threshold, finest, 100ms,
                           "Gaps longer than this are counted.")),
            prominent(span(key::window, "Window", 100ms, 2ms, 60s,
                           "The time from the start of one spin to the start of the next.")),
            prominent(span(key::width, "Width", 50ms, 100us, 100ms,
                           "How long each spin lasts: at most 100 ms, and 80% of the window. Gaps "
                           "between spins are not detected.")),
            runDuration()};
}

void checkSpin(const Settings& settings) {
    checkLength(settings, key::window);
    if (settings.get(key::width) > settings.get(key::window) * maxRealTimeFraction) {
        throw settingFailure(
            "The width must be at most 80% of the window, or the target would starve.",
            "Shorten the width or lengthen the window.");
    }
}

} // namespace latlab::describe
