// The jitter test: the time from each wake-up to the next, less the nominal period.
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"
#include "agent/protocol/catalog.h"

namespace latlab::agent {
namespace {

void timeTimerPeriods(Metronome& metronome, std::int64_t periodNs, const SharedCounters& counters,
                      std::size_t series) {
    SeriesCounter& counter = counters.series()[series];
    metronome.begin(counters.control());
    metronome.addBeat();
    Metronome::Beat last = metronome.await(counter);
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(counter);
        counter.record(beat.atNs - last.atNs - periodNs, beat.atNs, beat.missed + last.missed);
        last = {beat.lateNs, beat.atNs, 0};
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
    if (!rtc.switchOn() || rtc.await() == 0) {
        _exit(1);
    }
    for (std::int64_t lastNs = nowNs();
         periodsLeft > 0 && samplesLeft-- > 0 && !counters.control().stopped();) {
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
        plan.addMeasuring("latlab-jitter", threads[i], "period_error", [&settings, i]() -> Loop {
            const std::int64_t periodNs = settings.nsOf("interval");
            const auto metronome = std::make_shared<Metronome>(settings, periodNs);
            return [=](const SharedCounters& counters) {
                timeTimerPeriods(*metronome, periodNs, counters, i);
            };
        });
    }
    plan.realTimeShare = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

} // namespace latlab::agent
