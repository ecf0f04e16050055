// The timer test: sleep until a set time, and count how late the wake-up was.
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"

namespace latlab::agent {
namespace {

void timeWakeUps(Metronome& metronome, std::int64_t workNs, const SharedCounters& counters,
                 std::size_t series) {
    SeriesCounter& counter = counters.series()[series];
    for (metronome.begin(counters.control(), workNs > 0); metronome.goesOn();) {
        const Metronome::Beat beat = metronome.await(counter);
        counter.record(beat.lateNs, beat.atNs, beat.missed);
        if (workNs > 0) {
            computeFor(workNs);
        }
    }
    counter.dueAtNs = SeriesCounter::nothingDue;
}

} // namespace

TestPlan planTimer(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    const std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    plan.realTimeShare = refuseStarvation(threads, measureCycleCostNs());
    for (std::size_t i = 0; i < threads.size(); ++i) {
        plan.addMeasuring(
            "latlab-timer", threads[i], "latency", [&settings, thread = threads[i], i]() -> Loop {
                const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
                return [=](const SharedCounters& counters) {
                    timeWakeUps(*metronome, thread.workNs, counters, i);
                };
            });
    }
    return plan;
}

} // namespace latlab::agent
