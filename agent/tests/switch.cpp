// The switch tests: from a low-priority task posting a semaphore to the high-priority one running.
#include "agent/common/catalog/common_parameters.h"
#include "agent/common/util/kernel_text.h"
#include "agent/measure/metronome.h"
#include "agent/measure/semaphore.h"
#include "agent/measure/test_plan.h"
#include "agent/system/cpus.h"

namespace latlab::key {
constexpr Key<bool> across{"across"};
constexpr Key<std::int64_t> posterCpu{"poster_cpu"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

/// What a pair of tasks shares. The semaphores order all access to the rest.
struct alignas(64) Handoff {
    explicit Handoff(bool betweenProcesses = false)
        : posted(betweenProcesses), taken(betweenProcesses) {}

    Semaphore posted;
    Semaphore taken;
    std::int64_t postedAtNs = 0;
    std::uint64_t missed = 0;
    bool last = false;
};

void postHandoffs(Metronome& metronome, Handoff& handoff, std::int64_t startNs,
                  SeriesCounter& switches, SeriesCounter& holdUps) {
    while (metronome.goesOn()) {
        const Metronome::Beat beat = metronome.await(holdUps);
        holdUps.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
        switches.dueAtNs.store(beat.atNs, std::memory_order_relaxed);
        handoff.missed = beat.missed;
        handoff.postedAtNs = nowNs();
        handoff.posted.post();
        handoff.taken.await();
        Metronome::recordHoldUp(holdUps, switches, beat, handoff.postedAtNs - startNs);
        switches.dueAtNs.store(SeriesCounter::nothingDue, std::memory_order_relaxed);
    }
    holdUps.dueAtNs = SeriesCounter::nothingDue;
    handoff.last = true;
    handoff.posted.post();
}

void awaitHandoffs(Handoff& handoff, const SharedCounters& counters, std::size_t series) {
    const std::int64_t startNs = counters.control().startNs;
    for (;;) {
        handoff.posted.await();
        const std::int64_t atNs = nowNs();
        if (handoff.last) {
            return;
        }
        counters.series()[series].record(atNs - handoff.postedAtNs, atNs - startNs, handoff.missed);
        handoff.taken.post();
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

TestPlan planSwitch(const Settings& settings, const CpuList& cpus, bool betweenProcesses) {
    TestPlan plan;
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    const auto handoffs = std::make_shared<SharedArray<Handoff>>(cpus.size());
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        std::construct_at(&(*handoffs)[i], betweenProcesses);
        plan.addMeasuring("latlab-waiter", threads[i], "switch", [handoffs, i]() -> Loop {
            handoffs->touch();
            return
                [=](const SharedCounters& counters) { awaitHandoffs((*handoffs)[i], counters, i); };
        });
        ThreadPlan poster = threads[i];
        poster.scheduling.priority = std::max(poster.scheduling.priority - 1, 0);
        if (settings.get(key::across)) {
            poster.cpus = {cpuAcrossFrom(i, cpus)};
            plan.series[i].info.name =
                "CPU " + formatCpuList(poster.cpus) + " → " + std::to_string(cpus[i]);
        }
        plan.series[i].info.effective.set(key::posterCpu, poster.cpus.front());
        threads.push_back(poster);
    }
    plan.addHoldUps();
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        const std::size_t holdUps = cpus.size() + i;
        const ThreadPlan& poster = threads[holdUps];
        plan.series[holdUps].info.cpu = poster.cpus.front();
        const auto prepare = [&settings, handoffs, i, holdUps, poster]() -> Loop {
            handoffs->touch();
            const auto metronome = std::make_shared<Metronome>(settings, poster.intervalNs);
            return [=](const SharedCounters& counters) {
                metronome->begin(counters.control(), poster.headStartNs);
                postHandoffs(*metronome, (*handoffs)[i], counters.control().startNs,
                             counters.series()[i], counters.series()[holdUps]);
            };
        };
        plan.tasks.push_back({"latlab-poster", poster, prepare, betweenProcesses ? 1U : 0U});
    }
    plan.realTimeFraction = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

TestDescription describeSwitch(const std::string& task, const char* label, const char* help) {
    return {{task + "-switch", label, help,
             Parameters{measuredCpus(), realTimePriority(2), cycleInterval(1ms), runDuration(),
                        prominent(flag(key::across, "Post from another CPU", false,
                                       "Puts the low-priority task on the next CPU, so that the "
                                       "wake-up needs an inter-processor interrupt (IPI)."))} +
                 threadBasics(),
             checkCycles},
            {"switch time",
             "a low-priority " + task + " posting a semaphore",
             {"the kernel wakes the waiter", "the scheduler switches"},
             "the high-priority " + task + " running"},
            {.canBeExplained = true}};
}

const RegisteredTest
    threadSwitchTest(20,
                     describeSwitch("thread", "Thread switch",
                                    "A low-priority thread posts a POSIX semaphore, and a "
                                    "high-priority thread of the same process wakes."),
                     [](const Settings& settings, const CpuList& cpus) {
                         return planSwitch(settings, cpus, false);
                     });

const RegisteredTest processSwitchTest(
    30,
    describeSwitch("process", "Process switch",
                   "A low-priority process posts a POSIX semaphore, and a high-priority process "
                   "wakes. Changing the address space costs more than changing threads."),
    [](const Settings& settings, const CpuList& cpus) { return planSwitch(settings, cpus, true); });

} // namespace
} // namespace latlab::agent
