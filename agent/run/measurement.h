// The supervisor's handle on a test: starts its workers, collects from them and ends them.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/run/cpu_watch.h"
#include "agent/run/sample_keeper.h"
#include "agent/spikes/spike_watch.h"

#include <list>

namespace latlab::agent {

class Measurement {
public:
    /// Returns once the workers are ready. Throws if the target refuses the settings.
    Measurement(const RunPlan& plan, Nanoseconds timeout,
                const std::optional<Pairing>& pairing = {});

    [[nodiscard]] const RunSetup& setup() const { return m_setup; }
    [[nodiscard]] CpuList measuredCpus() const;
    [[nodiscard]] double realTimeFraction() const { return m_plan.realTimeFraction; }
    [[nodiscard]] const std::vector<LoadPlan>& ownLoads() const { return m_plan.loads; }
    [[nodiscard]] std::int64_t sliceNs() const { return m_plan.sliceNs; }
    /// The supervisor's children that belong to the test.
    [[nodiscard]] std::vector<pid_t> processes() const;

    /// Throws for a test that cannot be adjusted.
    [[nodiscard]] Steering& steering() const;

    /// Returns once the run has started. All time from then on is accounted for.
    void begin(std::optional<Nanoseconds> deadline = {});
    /// On the monotonic clock, and in shared memory. It is zero until the run begins.
    [[nodiscard]] const std::atomic<std::int64_t>& startNs() const {
        return m_counters.control().startNs;
    }
    [[nodiscard]] std::int64_t elapsedNs() const;

    /// Saves raw samples and the evidence of new spikes. Returns how soon it should be called
    /// again.
    std::int64_t attend();

    /// Fills in the update's slices, its metrics and its end time.
    void collect(Update& update);

    /// How the run ended, if the workers have exited or are long overdue.
    std::optional<Ending> ownEnding();

    /// Ends the workers and any tracer, and completes the last update.
    void end(Ending ending, bool hasDeadline, Update& update);

private:
    struct Worker {
        Worker(std::vector<int> keep, const std::function<void(int socket)>& body);

        Descriptor socket;
        Descriptor ownSocket;
        ProcessTree process;
    };

    static RunSetup awaitSetup(Worker& worker, std::int64_t limitNs);
    void takeSetup(std::size_t worker, const RunSetup& setup);
    void describeCompanions();
    void releaseTasks();
    void collectRest(std::int64_t stopAtNs, std::int64_t killedAtNs, Update& update);
    void noteOverdue(Update& update) const;
    void noteMisses(Update& update) const;
    void observe(Update& update);
    void warnOfOffline(const CpuList& cpus, Update& update);
    void warnOfGaps(bool readerCutOff, Update& update);
    void concludeSpikes(Ending& ending, Update& update);
    [[nodiscard]] Metrics metrics() const;

    std::int64_t m_durationNs;
    bool m_hasCycles;
    AllowedMisses m_allowed;
    std::int64_t m_deadlineNs = 0;
    TestPlan m_plan;
    SharedCounters m_counters;
    std::optional<SampleKeeper> m_keeper;
    std::optional<SpikeWatch> m_watch;
    std::list<Worker> m_workers;
    RunSetup m_setup;
    CpuWatch m_cpuWatch;
    FirstWarnings m_warnings;
};

} // namespace latlab::agent
