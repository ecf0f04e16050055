// The timer test: sleep until a set time, and count how late the wake-up was.
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"

namespace latlab::agent {
namespace {

using namespace describe;

/// As a function of its own, the loop keeps its values in registers.
[[gnu::noinline]] void timeWakeUps(Metronome& metronome, SeriesCounter& latency) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(latency);
        latency.record(beat.lateNs, beat.atNs, beat.missed);
    }
    latency.dueAtNs = SeriesCounter::nothingDue;
}

/// With work it models a control loop, whose response time ends when the work is done.
void timeResponses(Metronome& metronome, std::int64_t workNs, SeriesCounter& latency,
                   SeriesCounter& response) {
    while (metronome.goesOn()) {
        response.dueAtNs.store(metronome.dueAtNs(), std::memory_order_relaxed);
        const Metronome::Beat beat = metronome.await(latency);
        latency.record(beat.lateNs, beat.atNs, beat.missed);
        latency.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
        computeFor(workNs);
        const std::int64_t doneNs = metronome.elapsedNs();
        response.record(doneNs - beat.dueAtNs(), doneNs, beat.missed);
    }
    latency.dueAtNs = response.dueAtNs = SeriesCounter::nothingDue;
}

TestPlan planTimer(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    const std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    plan.realTimeFraction = refuseStarvation(threads, measureCycleCostNs());
    for (std::size_t i = 0; i < threads.size(); ++i) {
        const auto prepare = [&settings, thread = threads[i], i, count = threads.size()]() -> Loop {
            const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
            return [=](const SharedCounters& counters) {
                const auto series = counters.series();
                metronome->begin(counters.control(), thread.headStartNs);
                if (thread.workNs > 0) {
                    timeResponses(*metronome, thread.workNs, series[i], series[count + i]);
                } else {
                    timeWakeUps(*metronome, series[i]);
                }
            };
        };
        plan.addMeasuring("latlab-timer", threads[i], "latency", prepare);
    }
    plan.setsAlarms = true;
    if (settings.nsOf(key::work) > 0) {
        plan.addCompanions(responseTimeQuantity, " response");
    }
    return plan;
}

void checkTimer(const Settings& settings) {
    checkCycles(settings);
    if (settings.get(key::policy) != "deadline") {
        return;
    }
    const auto interval = settings.get(key::interval);
    if (interval < 100us || interval > 4s) {
        throw settingFailure("SCHED_DEADLINE needs an interval from 100 µs to 4 s.",
                             "Change the interval or the policy.");
    }
    const auto runtime = settings.get(key::runtime);
    if (runtime > 0ns && (runtime < 2us || runtime > interval * maxRealTimeFraction)) {
        throw settingFailure("The runtime must be from 2 µs to 80% of the interval.",
                             "Leave the runtime empty to use a quarter of the interval.");
    }
}

Parameters timerThreads() {
    return {
        unset(
            "one per CPU",
            number(key::threads, "Threads", 0, 0, maxCpus,
                   "The number of measuring threads. They are assigned to the CPUs round-robin.")),
        unset("none",
              span(key::work, "Work", 0ns, 0ns, 100ms,
                   "How long each thread computes after waking. The deadline then applies to the "
                   "end of the work. Threads with work wake together, "
                   "so those that share a CPU and a priority wait for each other.")),
        unset("none", span(key::distance, "Distance", 0ns, 0ns, 1s,
                           "Added to the interval of each further thread, so that they do not all "
                           "wake at the same moment.")),
        choice(key::clock, "Clock", {"monotonic", "realtime"},
               "The clock to sleep on. realtime is the wall clock: setting it during a run shows "
               "up as latency."),
        choice(key::sleep, "Sleep", {"absolute", "relative", "posix-timer"},
               "absolute sleeps until a time, as a control loop should. relative sleeps for an "
               "interval and drifts. posix-timer waits for a signal, which PREEMPT_RT sends from a "
               "low-priority thread."),
        unset("interval / 4", span(key::runtime, "Runtime", 0ns, 0ns, 4s,
                                   "The CPU time reserved in each interval under SCHED_DEADLINE.")),
        flag(key::pinned, "Pin each thread to a CPU", true,
             "Keeps each thread on one CPU, so that its statistics describe that CPU. Unpinned "
             "threads move among the chosen CPUs."),
        flag(key::prioritySpread, "Spread priorities", false,
             "Gives each further thread a priority one lower, down to 1.")};
}

TestDescription describeTimer() {
    const Parameter policy =
        prominent(choice(key::policy, "Policy", {"fifo", "rr", "deadline", "other"},
                         "How the kernel schedules the measuring threads. fifo (SCHED_FIFO) and rr "
                         "(SCHED_RR) run ahead of all lower priorities, deadline (SCHED_DEADLINE) "
                         "runs ahead of both, and other (SCHED_OTHER) is a normal thread."));
    return {{"timer", "Timer",
             "A thread on each CPU sleeps until a set time, and measures how late it "
             "wakes, as cyclictest does.",
             Parameters{measuredCpus(), policy, realTimePriority(), cycleInterval(1ms),
                        runDuration(), loopCount()} +
                 timerThreads() + Parameters{memoryLock(), policyFallback()} + surroundings(),
             checkTimer},
            {"latency",
             "the timer's due time",
             {"the interrupt handler runs", "the scheduler switches"},
             "the thread running"},
            {.isDefault = true,
             .matchesCyclictest = true,
             .timesPeriods = true,
             .canBeExplained = true,
             .canBeMonitored = true,
             .deadlineCoversWork = true}};
}

const RegisteredTest timerTest(10, describeTimer(), planTimer);

} // namespace
} // namespace latlab::agent
