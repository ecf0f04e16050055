// The timer test: sleep until a set time, and count how late the wake-up was.
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"

namespace latlab::agent {
namespace {

void timeWakeUps(Metronome& metronome, SeriesCounter& latency) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(latency);
        latency.record(beat.lateNs, beat.atNs, beat.missed);
    }
    latency.dueAtNs = SeriesCounter::nothingDue;
}

/// With work it stands for a control loop, whose response time ends when the work is done.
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

} // namespace

TestPlan planTimer(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    const std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    plan.realTimeShare = refuseStarvation(threads, measureCycleCostNs());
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
    if (settings.nsOf("work") > 0) {
        plan.addCompanions(responseTimeQuantity, " response");
    }
    return plan;
}

} // namespace latlab::agent
