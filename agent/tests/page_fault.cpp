// The page-fault test: how long it takes to write to fresh memory.
#include "agent/common/catalog/common_parameters.h"
#include "agent/measure/metronome.h"
#include "agent/measure/test_plan.h"
#include "agent/system/mapping.h"
#include "agent/system/residency.h"

namespace latlab::key {
constexpr Key<std::int64_t> pages{"pages"};
} // namespace latlab::key

namespace latlab::agent {
namespace {

using namespace describe;

class FreshMemory {
public:
    explicit FreshMemory(std::int64_t pages)
        : m_memory(static_cast<std::size_t>(pages) * m_pageBytes) {
        m_memory.advise(MADV_NOHUGEPAGE); // or one fault would supply hundreds of pages
    }

    void touch() const { m_memory.touchEvery(m_pageBytes); }
    /// The kernel refuses this for locked memory, so the same loop works with and without locking.
    void handBack() const { m_memory.advise(MADV_DONTNEED); }

private:
    std::size_t m_pageBytes = Mapping::pageBytes();
    Mapping m_memory;
};

std::int64_t unlockedCycleCostNs(std::int64_t pages) {
    const FreshMemory memory(pages);
    std::int64_t bestNs = INT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const std::int64_t beforeNs = nowNs(CLOCK_THREAD_CPUTIME_ID);
        memory.touch();
        memory.handBack();
        bestNs = std::min(bestNs, nowNs(CLOCK_THREAD_CPUTIME_ID) - beforeNs);
    }
    return bestNs;
}

void timeTouching(Metronome& metronome, const FreshMemory& memory, SharedCounters::Control& control,
                  SeriesCounter& cycles, SeriesCounter& holdUps) {
    const auto touch = [&](std::int64_t /*beforeNs*/) {
        memory.touch();
        return nowNs();
    };
    timeEachBeat(metronome, control.startNs, cycles, holdUps, touch,
                 [&, faults = threadFaults()]() mutable {
                     memory.handBack();
                     const std::int64_t before = std::exchange(faults, threadFaults());
                     control.metrics[0] += faults - before;
                 });
}

TestPlan planPageFault(const Settings& settings, const CpuList& cpus) {
    TestPlan plan;
    plan.metrics = {"page_faults"};
    const std::int64_t pages = settings.get(key::pages);
    if (pages * std::ssize(cpus) >
        availableMemoryBytes() / 2 / static_cast<std::int64_t>(Mapping::pageBytes())) {
        throw usageFailure("too-large",
                           "These pages would take over half of the target's available memory.",
                           "Ask for fewer pages or fewer CPUs.");
    }
    std::vector<ThreadPlan> threads = planThreads(settings, cpus);
    const std::int64_t workNs = unlockedCycleCostNs(pages); // locking may be refused
    for (std::size_t i = 0; i < threads.size(); ++i) {
        threads[i].workNs = workNs;
        const auto prepare = [&settings, pages, i, holdUps = threads.size() + i,
                              thread = threads[i]]() -> Loop {
            const auto metronome = std::make_shared<Metronome>(settings, thread.intervalNs);
            const auto memory = std::make_shared<FreshMemory>(pages);
            return [=](const SharedCounters& counters) {
                metronome->begin(counters.control(), thread.headStartNs);
                timeTouching(*metronome, *memory, counters.control(), counters.series()[i],
                             counters.series()[holdUps]);
            };
        };
        plan.addMeasuring("latlab-fault", threads[i], "cycle", prepare);
    }
    plan.addHoldUps();
    plan.realTimeFraction = refuseStarvation(threads, measureCycleCostNs());
    return plan;
}

TestDescription describePageFault() {
    return {
        {"page-fault", "Page faults",
         "Each cycle writes to newly allocated memory and then frees it. If memory is not locked, "
         "every page faults. With mlockall the pages were there from the start, and the kernel "
         "keeps them.",
         Parameters{measuredCpus(), realTimePriority(), cycleInterval(10ms), runDuration(),
                    prominent(number(key::pages, "Pages", 64, 1, 4096,
                                     "The pages of memory that each cycle touches.")),
                    prominent(memoryLock()), schedulingPolicy(), loopCount(), policyFallback()} +
             surroundings(),
         checkCycles},
        {"cycle time",
         "the first page being touched",
         {"the kernel supplies each missing page"},
         "the last page being written"},
        {.summary = Summary::PageFaults}};
}

const RegisteredTest pageFaultTest(90, describePageFault(), planPageFault);

} // namespace
} // namespace latlab::agent
