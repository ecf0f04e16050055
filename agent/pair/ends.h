// What the ends of the tests between two machines share.
#pragma once

#include "agent/measure/test_plan.h"
#include "agent/pair/line.h"

namespace latlab::agent {

/// Counts of the messages that arrived wrongly or never arrived.
struct PacketErrors {
    std::int64_t lost = 0;
    std::int64_t late = 0; ///< These are no longer counted as lost.
    std::int64_t duplicated = 0;
    std::int64_t foreign = 0;

    void publish(SharedCounters::Control& control) const;
    bool operator==(const PacketErrors&) const = default;
};

/// A plan with this end's thread, and one series. The end that times counts all mishaps, and the
/// other only what is foreign. `thing` is what can go missing, in the plural.
TestPlan planEnd(const char* threadName, const ThreadPlan& thread, const SeriesInfo& series,
                 bool times, const std::string& things, std::function<Loop()> prepare);

/// The one thread of an end.
ThreadPlan endThread(const Settings& settings, const CpuList& cpus, const Pairing& pairing);

/// Gives the plan the metrics that PacketErrors publishes, and reports those that are lost.
void countMishaps(const std::string& things, TestPlan& plan);
/// Warns once the device has been unplugged.
void watchDevice(const std::weak_ptr<Line>& watched, const std::string& name, TestPlan& plan);

void warnOfPlantedDelay(const Settings& settings, TestPlan& plan);

/// Keeps a flood of input from making a real-time thread hold its CPU without a pause.
class FloodLimiter {
public:
    /// Call it for each message that the thread has handled.
    void work();
    /// Sleeps until there is something to read or until `untilNs`. The sleep is kept short, so that
    /// the thread can stop quickly.
    void await(int descriptor, std::int64_t untilNs = INT64_MAX);
    void rest() { m_things = 0; }

private:
    int m_things = 0;
    std::int64_t m_sinceNs = 0;
};

} // namespace latlab::agent
