// The supervisor's side of explaining: decides which samples are spikes, and keeps the evidence.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/spikes/spike_source.h"

#include <set>

namespace latlab::agent {

class SpikeWatch {
public:
    /// Create it before the workers, which need its files. It adds its warning to the plan.
    SpikeWatch(const Settings& settings, TestPlan& plan, const SharedCounters& counters);

    /// The descriptors that the workers must keep open.
    [[nodiscard]] std::vector<int> descriptors() const;
    /// The pid of its own tracing guard, or zero if it needs none besides the plan's.
    [[nodiscard]] pid_t guard() const { return m_tracing ? m_tracing->guard() : 0; }
    /// How long the supervisor may go without calling poll.
    [[nodiscard]] std::int64_t timeoutNs() const;
    /// The spike that has ended the run, if the run was to end at its first.
    [[nodiscard]] std::optional<std::int64_t> stoppedByNs() const;

    void arm(const RunSetup& setup);
    /// Call it once the start time is set.
    void begin(const std::vector<pid_t>& workers);
    void poll();
    /// Adds the new spikes and the threshold to an update that has its slices.
    void report(Update& update);

private:
    void gather();
    void consider(std::size_t series, const SpikeNote& note);
    void setGates() const;

    const TestPlan& m_plan;
    const SharedCounters& m_counters;
    std::shared_ptr<Tracing> m_tracing;
    std::unique_ptr<SpikeSource> m_source;
    bool m_automatic;
    bool m_stops;
    std::int64_t m_thresholdNs;
    std::vector<std::optional<int>> m_cpus; ///< Of the series that have the primary quantity.
    Histogram m_samples;
    std::multiset<std::int64_t> m_keptNs;
    std::int64_t m_worstNs = 0;
    std::vector<Spike> m_unsent;
};

} // namespace latlab::agent
