// The clock-read test: the shortest time that a program can measure with the clock source.
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"

namespace latlab::agent {
namespace {

using namespace describe;

/// The first reading that differs from this one. The count bounds the loop if the clock stands.
std::int64_t readingAfter(std::int64_t beforeNs) {
    std::int64_t afterNs = nowNs();
    for (int left = 10'000'000; afterNs == beforeNs && left > 0; --left) {
        afterNs = nowNs();
    }
    return afterNs;
}

std::int64_t shortestClockStepNs() {
    std::int64_t bestNs = INT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const std::int64_t beforeNs = nowNs();
        bestNs = std::min(bestNs, readingAfter(beforeNs) - beforeNs);
    }
    return bestNs;
}

TestPlan planClockRead(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    const std::int64_t workNs = shortestClockStepNs();
    for (std::size_t i = 0; i < threads.size(); ++i) {
        threads[i].workNs = workNs;
        const auto prepare = [&settings, i, holdUps = threads.size() + i,
                              thread = threads[i]]() -> Loop {
            const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
            return [=](const SharedCounters& counters) {
                metronome->begin(counters.control(), thread.headStartNs);
                timeEachBeat(*metronome, counters.control().startNs, counters.series()[i],
                             counters.series()[holdUps], readingAfter, [] {});
            };
        };
        plan.addMeasuring("latlab-clock", threads[i], "clock_step", prepare);
    }
    plan.addHoldUps(); // one series for each thread, after the threads' own
    plan.realTimeFraction = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

TestDescription describeClockRead() {
    return {{"clock-read", "Clock reading",
             "Each cycle reads the clock until its value changes. That is the cost of one reading, "
             "or the clock's resolution if that is larger.",
             Parameters{measuredCpus(), realTimePriority(), cycleInterval(1ms), runDuration(),
                        schedulingPolicy(), loopCount(), memoryLock(), policyFallback()} +
                 surroundings(),
             checkCycles},
            {"clock step",
             "one reading of the clock",
             {"the kernel reads the clock source"},
             "the next reading that differs"}};
}

const RegisteredTest clockReadTest(95, describeClockRead(), planClockRead);

} // namespace
} // namespace latlab::agent
