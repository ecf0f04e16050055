// The jitter test: the time from each wake-up to the next, less the nominal period.
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"
#include "agent/protocol/catalog.h"

namespace latlab::agent {
namespace {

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
    const std::int64_t durationNs = settings.nsOf("duration");
    std::int64_t periodsLeft =
        durationNs > 0 ? std::max<std::int64_t>(durationNs / periodNs, 1) : INT64_MAX;
    std::int64_t samplesLeft = settings.number("loops") > 0 ? settings.number("loops") : INT64_MAX;
    sleepUntilNs(startNs);
    if (!rtc.switchOn() || rtc.await() == 0) {
        _exit(1);
    }
    std::int64_t lastNs = nowNs();
    // As with the timer. Switching the device on takes a moment, which is no delay of a period.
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

} // namespace

TestPlan planJitter(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.isSigned = true;
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    if (settings.text("source") == "rtc") {
        threads.resize(1); // the device has one reader at a time
        const std::int64_t hertz = hertzOf(settings.time("interval"));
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
    plan.realTimeShare = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

} // namespace latlab::agent
