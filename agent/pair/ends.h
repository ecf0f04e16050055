// What the ends of the tests between two machines share.
#pragma once

#include "agent/measure/test_plan.h"

namespace latlab::agent {

/// What arrived other than as it should, or never did.
struct Mishaps {
    std::int64_t lost = 0;
    std::int64_t late = 0; ///< These are no longer among the lost.
    std::int64_t duplicated = 0;
    std::int64_t foreign = 0;

    void publish(SharedCounters::Control& control) const;
    bool operator==(const Mishaps&) const = default;
};

/// A plan with this end's thread, and one series. The end that times counts all mishaps, and the
/// other only what is foreign. `thing` is what can go missing, in the plural.
TestPlan planEnd(const char* threadName, const ThreadPlan& thread, const SeriesInfo& series,
                 bool times, const std::string& things, std::function<Loop()> prepare);

/// The one thread of an end.
ThreadPlan endThread(const Settings& settings, const CpuList& cpus, const Pairing& pairing);

void warnOfPlantedDelay(const Settings& settings, TestPlan& plan);

/// Keeps a flood from holding a real-time thread's CPU without a pause.
class Breather {
public:
    /// For each thing that the thread has dealt with.
    void work();
    /// Sleeps until there is something to read or the time has come, but never for so long that the
    /// thread would be slow to stop.
    void await(int descriptor, std::int64_t untilNs = INT64_MAX);
    void rest() { m_things = 0; }

private:
    int m_things = 0;
    std::int64_t m_sinceNs = 0;
};

} // namespace latlab::agent
