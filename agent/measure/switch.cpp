// The switch tests: from a low-priority task posting a semaphore to the high-priority one running.
#include "agent/measure/metronome.h"
#include "agent/measure/semaphore.h"
#include "agent/measure/test_plan.h"
#include "agent/protocol/kernel_text.h"
#include "agent/system/cpus.h"

namespace latlab::agent {
namespace {

/// What a pair of tasks shares. The semaphores order all access to the rest.
struct alignas(64) Baton {
    explicit Baton(bool betweenProcesses = false)
        : posted(betweenProcesses), taken(betweenProcesses) {}

    Semaphore posted;
    Semaphore taken;
    std::int64_t postedAtNs = 0;
    std::uint64_t missed = 0;
    bool last = false;
};

void postBatons(Metronome& metronome, Baton& baton, std::int64_t startNs, SeriesCounter& switches,
                SeriesCounter& holdUps) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(holdUps);
        holdUps.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
        switches.dueAtNs.store(beat.atNs, std::memory_order_relaxed);
        baton.missed = beat.missed;
        baton.postedAtNs = nowNs();
        baton.posted.post();
        baton.taken.await();
        Metronome::recordHoldUp(holdUps, beat, baton.postedAtNs - startNs);
        switches.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
    }
    holdUps.dueAtNs = SeriesCounter::nothingDue;
    baton.last = true;
    baton.posted.post();
}

void awaitBatons(Baton& baton, const SharedCounters& counters, std::size_t series) {
    const std::int64_t startNs = counters.control().startNs;
    for (;;) {
        baton.posted.await();
        const std::int64_t atNs = nowNs();
        if (baton.last) {
            return;
        }
        counters.series()[series].record(atNs - baton.postedAtNs, atNs - startNs, baton.missed);
        baton.taken.post();
    }
}

/// The next of the measured CPUs, or any other if only one is measured.
int cpuAcrossFrom(std::size_t index, const CpuList& cpus) {
    if (cpus.size() > 1) {
        return cpus[(index + 1) % cpus.size()];
    }
    const CpuList others = without(measurableCpus(), cpus);
    if (others.empty()) {
        throw usageFailure("no-such-cpu",
                           "Posting from another CPU needs two, and the target has one.",
                           "Turn the setting across off.");
    }
    return others.front();
}

} // namespace

TestPlan planSwitch(const Settings& settings, const CpuList& cpus, bool betweenProcesses) {
    TestPlan plan;
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    const auto batons = std::make_shared<SharedArray<Baton>>(cpus.size());
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        std::construct_at(&(*batons)[i], betweenProcesses);
        plan.addMeasuring("latlab-waiter", threads[i], "switch", [batons, i]() -> Loop {
            batons->touch();
            return [=](const SharedCounters& counters) { awaitBatons((*batons)[i], counters, i); };
        });
        ThreadPlan poster = threads[i];
        poster.scheduling.priority = std::max(poster.scheduling.priority - 1, 0);
        if (settings.flag("across")) {
            poster.cpus = {cpuAcrossFrom(i, cpus)};
            plan.series[i].info.name =
                "CPU " + formatCpuList(poster.cpus) + " → " + std::to_string(cpus[i]);
        }
        plan.series[i].info.inForce.values["poster_cpu"] = poster.cpus.front();
        threads.push_back(poster);
    }
    plan.addHoldUps();
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        const std::size_t holdUps = cpus.size() + i;
        const ThreadPlan& poster = threads[holdUps];
        plan.series[holdUps].info.cpu = poster.cpus.front();
        const auto prepare = [&settings, batons, i, holdUps, poster]() -> Loop {
            batons->touch();
            const auto metronome = std::make_shared<Metronome>(settings, poster.intervalNs);
            return [=](const SharedCounters& counters) {
                metronome->begin(counters.control(), poster.headStartNs);
                postBatons(*metronome, (*batons)[i], counters.control().startNs,
                           counters.series()[i], counters.series()[holdUps]);
            };
        };
        plan.tasks.push_back({"latlab-poster", poster, prepare, betweenProcesses ? 1U : 0U});
    }
    plan.realTimeShare = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

} // namespace latlab::agent
