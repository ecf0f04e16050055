// The jitter test: the time from each wake-up to the next, minus the nominal period.
#include "agent/common/catalog/availability.h"
#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"

namespace latlab::agent {
namespace {

using namespace describe;

void timeTimerPeriods(Metronome& metronome, const ThreadPlan& thread,
                      const SharedCounters& counters, std::size_t series) {
    SeriesCounter& counter = counters.series()[series];
    const std::int64_t periodNs = thread.intervalNs;
    metronome.begin(counters.control(), thread.headStartNs);
    Metronome::Beat last = metronome.await(counter);
    // The first wake-up only begins the first period, unless whole periods passed without it.
    if (last.missed > 0) {
        counter.record(last.lateNs, last.atNs, last.missed);
    } else {
        metronome.addBeat();
    }
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(counter);
        counter.record(beat.atNs - last.atNs - periodNs, beat.atNs, beat.missed);
        last = beat;
    }
    counter.dueAtNs = SeriesCounter::nothingDue;
}

void timeRtcPeriods(const PeriodicRtc& rtc, const Settings& settings, std::int64_t periodNs,
                    const SharedCounters& counters) {
    SeriesCounter& counter = counters.series()[0];
    const std::int64_t startNs = counters.control().startNs;
    const std::int64_t durationNs = settings.nsOf(key::duration);
    std::int64_t periodsLeft =
        durationNs > 0 ? std::max<std::int64_t>(durationNs / periodNs, 1) : INT64_MAX;
    std::int64_t samplesLeft = settings.get(key::loops) > 0 ? settings.get(key::loops) : INT64_MAX;
    sleepUntilNs(startNs);
    if (!rtc.switchOn() || rtc.await() == 0) {
        _exit(1);
    }
    std::int64_t lastNs = nowNs();
    // As with the timer. Switching the device on takes a moment, which does not count as a delay.
    if (const std::int64_t lateNs = lastNs - startNs - periodNs;
        lateNs >= std::max(periodNs, nsPerMs)) {
        const std::int64_t periods = std::min(lateNs / periodNs + 1, periodsLeft);
        counter.record(lateNs, lastNs - startNs, static_cast<std::uint64_t>(periods - 1));
        periodsLeft -= periods;
        --samplesLeft;
    }
    while (periodsLeft > 0 && samplesLeft-- > 0 && !counters.control().stopped()) {
        counter.dueAtNs.store(lastNs + periodNs - startNs, std::memory_order_relaxed);
        const std::int64_t periods = std::min(rtc.await(), periodsLeft);
        const std::int64_t atNs = nowNs();
        if (periods == 0) {
            _exit(1);
        }
        counter.record(atNs - lastNs - periodNs, atNs - startNs,
                       static_cast<std::uint64_t>(periods - 1));
        periodsLeft -= periods;
        lastNs = atNs;
    }
    counter.dueAtNs = SeriesCounter::nothingDue;
}

TestPlan planJitter(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.isSigned = true;
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    if (settings.get(key::source) == "rtc") {
        threads.resize(1); // the device has one reader at a time
        const std::int64_t hertz = hertzOf(settings.get(key::interval));
        const std::int64_t periodNs = threads[0].intervalNs = nsPerSecond / hertz;
        plan.rtc = std::make_shared<PeriodicRtc>(hertz);
        const Loop loop = [&rtc = *plan.rtc, &settings, periodNs](const SharedCounters& counters) {
            timeRtcPeriods(rtc, settings, periodNs, counters);
        };
        plan.addMeasuring("latlab-jitter", threads[0], "period_error",
                          [loop] { return Loop(loop); });
        plan.warnings.push_back(
            {"rtc-emulated",
             "Since Linux 2.6.38 the RTC's periodic interrupt is emulated with a timer, so this "
             "measures no device. PREEMPT_RT serves that timer from a low-priority thread."});
    }
    for (std::size_t i = plan.tasks.size(); i < threads.size(); ++i) {
        const auto prepare = [&settings, i, thread = threads[i]]() -> Loop {
            const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
            return [=](const SharedCounters& counters) {
                timeTimerPeriods(*metronome, thread, counters, i);
            };
        };
        plan.addMeasuring("latlab-jitter", threads[i], "period_error", prepare);
    }
    plan.setsAlarms = !plan.rtc;
    plan.realTimeFraction = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

void checkJitter(const Settings& settings) {
    checkCycles(settings);
    const auto interval = settings.get(key::interval);
    const std::int64_t hertz = std::min<std::int64_t>(hertzOf(interval), 8192);
    const Nanoseconds nearest = Nanoseconds(1s) / hertz;
    if (settings.get(key::source) == "rtc" &&
        std::chrono::abs(nearest - interval) > interval / 1000) {
        throw settingFailure(
            "The RTC runs at an integer frequency from 1 to 8,192 Hz, and an interval of " +
                exactTime(interval) + " does not match one.",
            "The nearest is " + exactTime(nearest) + " (" + std::to_string(hertz) + " Hz).");
    }
}

std::optional<Failure> whyNoRtc(const Facts& facts, const Settings& settings) {
    const std::string rtc = settings.valueOr(key::source, "") == "rtc" ? fact(facts, "rtc") : "";
    if (rtc == "absent") {
        return unavailable("The target has no /dev/rtc0.",
                           "It needs CONFIG_RTC_INTF_DEV and a driver for its clock. The source "
                           "\"timer\" works without.");
    }
    if (rtc == "denied") {
        return unavailable("The agent may not read /dev/rtc0.", becomeRoot);
    }
    return std::nullopt;
}

TestDescription describeJitter() {
    return {{"jitter", "Jitter",
             "A periodic task measures each of its periods, minus the nominal period: a long "
             "period is positive and a short one negative. The deadline applies to the long ones.",
             Parameters{measuredCpus(),
                        prominent(choice(key::source, "Source", {"timer", "rtc"},
                                         "What wakes the task. rtc reads /dev/rtc0, on one CPU. "
                                         "Today's kernels emulate its periodic interrupt with a "
                                         "timer, which PREEMPT_RT serves at a low priority.")),
                        realTimePriority(), cycleInterval(15625us), runDuration()} +
                 threadBasics(),
             checkJitter},
            {"period error",
             "one wake-up",
             {"the nominal period ends: this is zero"},
             "the next, minus the nominal period"},
            {.summary = Summary::Periods,
             .timesPeriods = true,
             .canBeExplained = true,
             .whyUnavailable = whyNoRtc}};
}

const RegisteredTest jitterTest(40, describeJitter(), planJitter);

} // namespace
} // namespace latlab::agent
