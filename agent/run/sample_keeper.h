// The supervisor's side of raw samples. Each update gets exactly those that its slices count.
#pragma once

#include "agent/measure/test_plan.h"

namespace latlab::agent {

class SampleKeeper {
public:
    /// Call it before the workers are forked.
    SampleKeeper(std::int64_t aboveNs, const TestPlan& plan, SharedCounters& counters);

    /// Empties the rings. Updates are too rare for that.
    void attend();
    /// Adds a sample that the supervisor made itself.
    void add(std::size_t series, const RawSample& sample, Update& update) const;
    /// Call it last, when the update has its slices and any samples from other sources.
    void report(Update& update);

private:
    std::int64_t m_aboveNs;
    SharedCounters& m_counters;
    std::vector<RawSamples> m_waiting;
    std::uint64_t m_due = 0;
};

} // namespace latlab::agent
