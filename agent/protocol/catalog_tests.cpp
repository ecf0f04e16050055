// The tests that the agent does by itself: their parameters, and what each one times.
#include "agent/protocol/balancer.h"
#include "agent/protocol/catalog.h"
#include "agent/protocol/catalog_outside.h"
#include "agent/protocol/catalog_tracing.h"
#include "agent/protocol/common_parameters.h"
#include "agent/protocol/failure.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;
using namespace describe;

void checkTimer(const Settings& settings) {
    checkCycles(settings);
    if (settings.text("policy") != "deadline") {
        return;
    }
    const auto interval = settings.time("interval");
    if (interval < 100us || interval > 4s) {
        throw usageFailure("bad-setting",
                           "The deadline policy needs an interval from 100 µs to 4 s.",
                           "Change the interval or the policy.");
    }
    const auto runtime = settings.time("runtime");
    if (runtime > 0ns && (runtime < 2us || runtime > interval * maxRealTimeShare)) {
        throw usageFailure("bad-setting", "The runtime must be from 2 µs to 80% of the interval.",
                           "Leave the runtime empty to use a quarter of the interval.");
    }
}

void checkJitter(const Settings& settings) {
    checkCycles(settings);
    const auto interval = settings.time("interval");
    const std::int64_t hertz = std::min<std::int64_t>(hertzOf(interval), 8192);
    const Nanoseconds nearest = Nanoseconds(1s) / hertz;
    if (settings.text("source") == "rtc" &&
        std::chrono::abs(nearest - interval) > interval / 1000) {
        throw usageFailure(
            "bad-setting",
            "The RTC runs at a whole frequency from 1 to 8,192 Hz, and an interval of " +
                exactTime(interval) + " is none.",
            "The nearest is " + exactTime(nearest) + " (" + std::to_string(hertz) + " Hz).");
    }
}

void checkSpin(const Settings& settings) {
    checkLength(settings, "window");
    if (settings.time("width") > settings.time("window") * maxRealTimeShare) {
        throw usageFailure(
            "bad-setting",
            "The width must be at most 80% of the window, or the target would starve.",
            "Shorten the width or lengthen the window.");
    }
}

void checkHardware(const Settings& settings) {
    checkSpin(settings);
    for (const std::string name : {"threshold", "window", "width"}) {
        if (settings.time(name) % 1us != 0ns) {
            throw usageFailure("bad-setting", "The " + name + " must be whole microseconds.",
                               "The kernel's detector counts no finer.");
        }
    }
}

void checkIrq(const Settings& settings) {
    checkCycles(settings);
    if (settings.time("interval") % 1us != 0ns) {
        throw usageFailure("bad-setting", "The interval must be whole microseconds.",
                           "The kernel's timerlat tracer counts no finer.");
    }
}

Parameters timerThreads() {
    return {
        unset("one per CPU",
              number("threads", "Threads", 0, 0, maxCpus,
                     "The number of measuring threads. They are dealt out to the CPUs in turn.")),
        unset("none",
              span("work", "Work", 0ns, 0ns, 100ms,
                   "How long each thread computes after waking. The deadline then applies to the "
                   "end of the work. Threads with work wake together, "
                   "so those that share a CPU and a priority wait for each other.")),
        unset("none", span("distance", "Distance", 0ns, 0ns, 1s,
                           "Added to the interval of each further thread, so that they do not all "
                           "wake at the same moment.")),
        choice("clock", "Clock", {"monotonic", "realtime"},
               "The clock to sleep on. realtime is the wall clock: setting it during a run shows "
               "up as latency."),
        choice("sleep", "Sleep", {"absolute", "relative", "posix-timer"},
               "absolute sleeps until a time, as a control loop should. relative sleeps for an "
               "interval and drifts. posix-timer waits for a signal, which PREEMPT_RT sends from a "
               "low-priority thread."),
        unset("interval / 4",
              span("runtime", "Runtime", 0ns, 0ns, 4s,
                   "The CPU time reserved in each interval under the deadline policy.")),
        flag("pinned", "Pin each thread to a CPU", true,
             "Keeps each thread on one CPU, so that its figures describe that CPU. Unpinned "
             "threads move among the chosen CPUs."),
        flag("priority_spread", "Spread priorities", false,
             "Gives each further thread a priority one lower, down to 1.")};
}

Activity timerTest() {
    const Parameter policy = prominent(
        choice("policy", "Policy", {"fifo", "rr", "deadline", "other"},
               "How the kernel schedules the measuring threads. fifo and rr run ahead of all lower "
               "priorities, deadline runs ahead of both, and other is an ordinary thread."));
    Activity test{"timer",
                  "Timer",
                  "A thread on each CPU sleeps until a set time, and measures how late it "
                  "wakes, as cyclictest does.",
                  Parameters{measuredCpus(), policy, realTimePriority(), cycleInterval(1ms),
                             runDuration(), loopCount()} +
                      timerThreads() + Parameters{memoryLock(), policyFallback()} + surroundings(),
                  checkTimer,
                  {"latency",
                   "the timer's due time",
                   {"the interrupt handler runs", "the scheduler switches"},
                   "the thread running"}};
    test.deadlineCoversWork = true;
    return test;
}

Activity switchTest(const std::string& task, const char* label, const char* help) {
    return {task + "-switch",
            label,
            help,
            Parameters{measuredCpus(), realTimePriority(2), cycleInterval(1ms), runDuration(),
                       prominent(flag("across", "Post from another CPU", false,
                                      "Puts the low-priority task on the next CPU, so that the "
                                      "wake-up takes an interrupt between processors."))} +
                threadBasics(),
            checkCycles,
            {"switch time",
             "a low-priority " + task + " posting a semaphore",
             {"the kernel wakes the waiter", "the scheduler switches"},
             "the high-priority " + task + " running"}};
}

Activity jitterTest() {
    return {
        "jitter",
        "Jitter",
        "A periodic task measures each of its periods, less the nominal one: a long period is "
        "positive and a short one negative. The deadline applies to the long ones.",
        Parameters{
            measuredCpus(),
            prominent(choice(
                "source", "Source", {"timer", "rtc"},
                "What wakes the task. rtc reads /dev/rtc0, on one CPU. Today's kernels emulate its "
                "periodic interrupt with a timer, which PREEMPT_RT serves at a low priority.")),
            realTimePriority(), cycleInterval(15625us), runDuration()} +
            threadBasics(),
        checkJitter,
        {"period error",
         "one wake-up",
         {"the nominal period ends: this is zero"},
         "the next, less the nominal period"}};
}

Activity irqTest() {
    return {"irq",
            "Interrupt latency",
            "The kernel's tracer times each timer event twice: at the interrupt handler, and at "
            "the thread. A late handler means that interrupts were off; a late thread alone, that "
            "preemption was. The deadline applies to the thread.",
            Parameters{measuredCpus(), realTimePriority(), cycleInterval(1ms, 100us, 1s),
                       runDuration(),
                       choice("source", "Source", {"auto", "timerlat", "tracepoints"},
                              "auto takes the timerlat tracer if the kernel has it. Otherwise it "
                              "follows a thread of the agent through the timer tracepoints."),
                       loopCount(), memoryLock()} +
                surroundings(),
            checkIrq,
            {"latency",
             "the timer's due time",
             {"the interrupt handler runs: the IRQ series", "the scheduler switches"},
             "the thread running"}};
}

Parameters spinParameters(Nanoseconds threshold, Nanoseconds finest) {
    return {prominent(span("threshold", "Threshold", threshold, finest, 100ms,
                           "Gaps longer than this are counted.")),
            prominent(span("window", "Window", 100ms, 2ms, 60s,
                           "The time from the start of one spin to the start of the next.")),
            prominent(span("width", "Width", 50ms, 100us, 100ms,
                           "How long each spin lasts: at most 100 ms, and 80% of the window. Gaps "
                           "between spins go unseen.")),
            runDuration()};
}

Activity hardwareTest() {
    return {
        "hardware",
        "Hardware gaps",
        "The kernel's hwlat tracer reads the clock in a loop with interrupts off, on one CPU after "
        "another. Only firmware, hardware or a hypervisor can make a gap. Each spin's longest is a "
        "sample, if it passes the threshold.",
        Parameters{measuredCpus()} + spinParameters(10us, 1us) + surroundings(),
        checkHardware,
        {"gap", "one clock reading", {"firmware takes the CPU"}, "the next, with interrupts off"},
        {},
        Sampling::GapsOnly};
}

Activity noiseTest() {
    return {"noise",
            "Noise",
            "A thread on each CPU reads the clock in a loop, on any kernel. Its gaps include the "
            "operating system's noise, not only the firmware's. Each gap above the threshold is a "
            "sample; a spin with none gives its longest.",
            Parameters{measuredCpus(), realTimePriority()} + spinParameters(5us, 100ns) +
                threadBasics(),
            checkSpin,
            {"gap",
             "one clock reading",
             {"an interrupt, a task or firmware takes the CPU"},
             "the next reading"}};
}

Activity inversionTest() {
    return {"inversion",
            "Priority inversion",
            "Three tasks share a CPU. The high one needs a mutex that the low one holds, and the "
            "middle one only computes. With a plain mutex, the high one waits for the middle one "
            "too. Inheritance and a ceiling bound its wait.",
            Parameters{prominent(cpuList("the first", "The one CPU that the three tasks share.")),
                       prominent(choice(
                           "mutex", "Mutex", {"all", "plain", "inherit", "ceiling"},
                           "inherit lends the holder its waiter's priority, and ceiling gives it "
                           "the top one at once. all takes the three in turn, as three series.")),
                       prominent(span("hold", "Hold", 200us, 1us, 100ms,
                                      "How long the low task works while it holds the mutex.")),
                       prominent(span("hog", "Hog", 3ms, 1us, 100ms,
                                      "How long the middle task computes in each cycle.")),
                       cycleInterval(10ms), runDuration(),
                       number("priority", "Priority", 80, 3, 99,
                              "The high task's priority. The other two are one and two below it."),
                       loopCount(), memoryLock()} +
                surroundings(),
            checkCycles,
            {"wait",
             "the high task being woken",
             {"the middle task cuts in, if it can", "the low task unlocks"},
             "the high task holding the mutex"}};
}

Activity pageFaultTest() {
    return {"page-fault",
            "Page faults",
            "Each cycle writes to fresh memory and then hands it back. Unlocked, every page "
            "faults. With mlockall the pages were there from the start, and the kernel keeps them.",
            Parameters{measuredCpus(), realTimePriority(), cycleInterval(10ms), runDuration(),
                       prominent(number("pages", "Pages", 64, 1, 4096,
                                        "The pages of memory that each cycle touches.")),
                       prominent(memoryLock()), schedulingPolicy(), loopCount(), policyFallback()} +
                surroundings(),
            checkCycles,
            {"cycle time",
             "the first page being touched",
             {"the kernel supplies each missing page"},
             "the last page being written"}};
}

void checkPendulum(const Settings& settings) {
    checkCycles(settings);
    const Nanoseconds longest(longestPeriodNs(settings.number("pole")));
    if (settings.time("interval") > longest) {
        throw usageFailure("bad-setting",
                           "A pole of " + std::to_string(settings.number("pole")) +
                               " mm needs an interval of " +
                               roundedTime(static_cast<double>(longest.count())) +
                               " or less, or it would fall without any latency.",
                           "Shorten the interval or lengthen the pole.");
    }
}

Activity pendulumTest() {
    return {
        "pendulum",
        "Pendulum",
        "A periodic controller balances a simulated pole. While it is late, the motor keeps its "
        "last command and the pole goes on falling, so a long enough stall topples it.",
        Parameters{
            live(prominent(choice("policy", "Policy", {"fifo", "rr", "deadline", "other"},
                                  "How the kernel schedules the controller. other is an ordinary "
                                  "thread, which takes turns with the load."))),
            realTimePriority(), cycleInterval(4ms, 100us, 40ms),
            prominent(number("pole", "Pole, mm", 50, 10, 2000,
                             "The pole's length. One four times as long falls half as fast.")),
            runDuration(),
            cpuList("all", "The CPUs that the controller may use. Pinned, it takes the last."),
            unset("30% of the interval",
                  span("work", "Work", 0ns, 0ns, 30ms,
                       "How long the controller computes in each cycle, after setting the motor.")),
            loopCount(),
            flag("twin", "Add an untuned twin", false,
                 "Runs a second pendulum as an ordinary thread, neither locked nor pinned."),
            live(flag("pinned", "Pin to a CPU", true,
                      "Keeps the controller on one CPU, where its caches stay warm.")),
            live(memoryLock()), policyFallback()} +
            surroundings(),
        checkPendulum,
        {"latency",
         "the cycle's due time",
         {"the pole moves on under the last command"},
         "the motor getting a new one"}};
}

Activity wakeupTest() {
    Parameters around = surroundings();
    around.front().initial = false; // the application is recorded as it runs by itself
    return {"wakeup",
            "Real wake-ups",
            "Records your own tasks from inside the kernel, with no test thread. Each wake-up is a "
            "sample: how late its timer was, if it had one, and then how long it waited for a CPU.",
            Parameters{measuredCpus()} + recordingParameters() + Parameters{runDuration()} + around,
            checkRecording,
            {"latency",
             "a task's timer being due",
             {"the task is woken: the timer offset ends, and the wake-up delay begins"},
             "the switch to that task"},
            {},
            Sampling::Recorded};
}

} // namespace

const std::vector<Activity>& allTests() {
    static const std::vector<Activity> tests{
        explainable(timerTest()),
        explainable(switchTest(
            "thread", "Thread switch",
            "A low-priority thread posts a POSIX semaphore, and a high-priority thread of "
            "the same process wakes.")),
        explainable(switchTest(
            "process", "Process switch",
            "A low-priority process posts a POSIX semaphore, and a high-priority process "
            "wakes. Changing the address space costs more than changing threads.")),
        explainable(jitterTest()),
        irqTest(),
        hardwareTest(),
        explainable(noiseTest()),
        inversionTest(),
        pageFaultTest(),
        explainable(pendulumTest()),
        explainable(wakeupTest()),
        probeTest(),
        externalTest(),
        streamTest()};
    return tests;
}

} // namespace latlab
