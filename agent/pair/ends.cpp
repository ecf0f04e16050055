#include "agent/pair/ends.h"

#include "agent/protocol/catalog_outside.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <poll.h>

namespace latlab::agent {
namespace {

/// Warns of what has no sample, and marks it on the timeline ever more sparingly.
class LossReporter {
public:
    explicit LossReporter(std::string things) : m_things(std::move(things)) {}

    void operator()(Update& update) {
        const std::int64_t count = update.metrics["lost"] + update.metrics["late"];
        if (count <= m_marked || update.endNs < m_markAtNs) {
            return;
        }
        update.events.push_back(
            {update.endNs,
             unansweredWarning,
             std::to_string(count - std::exchange(m_marked, count)) + " missing",
             {}});
        m_markAtNs = update.endNs + std::max(nsPerSecond, update.endNs / 50);
        m_warnings.add(update, unansweredWarning,
                       "Some " + m_things +
                           " were lost, or came too late to be timed. They are not in the "
                           "histogram, and each misses any deadline.");
    }

private:
    std::string m_things;
    FirstWarnings m_warnings;
    std::int64_t m_marked = 0;
    std::int64_t m_markAtNs = 0;
};

} // namespace

void Mishaps::publish(SharedCounters::Control& control) const {
    std::size_t metric = 0;
    for (const std::int64_t count : {foreign, late, lost, duplicated}) {
        control.metrics.at(metric++).store(count, std::memory_order_relaxed);
    }
}

ThreadPlan endThread(const Settings& settings, const CpuList& cpus, const Pairing& pairing) {
    return planThreads(settings, {pairing.isPeer ? cpus.back() : cpus.front()}).front();
}

TestPlan planEnd(const char* threadName, const ThreadPlan& thread, const SeriesInfo& series,
                 bool times, const std::string& things, std::function<Loop()> prepare) {
    TestPlan plan;
    plan.realTimeShare = refuseStarvation({thread}, measureCycleCostNs());
    plan.series.push_back({series, 0});
    plan.series[0].info.inForce.values["interval"] = Nanoseconds(thread.intervalNs);
    // An end's own lateness is no sample, so nothing is ever due.
    const auto ready = [prepare = std::move(prepare)]() -> Loop {
        return [loop = prepare()](const SharedCounters& counters) {
            for (SeriesCounter& counter : counters.series()) {
                counter.dueAtNs = SeriesCounter::nothingDue;
            }
            loop(counters);
        };
    };
    plan.tasks.push_back({threadName, thread, ready});
    plan.metrics = {"foreign"};
    if (times) {
        plan.metrics = {"foreign", "late", "lost", "duplicated"};
        plan.noteEvents = LossReporter(things);
    }
    return plan;
}

void warnOfPlantedDelay(const Settings& settings, TestPlan& plan) {
    if (settings.nsOf("delay") > 0) {
        plan.warnings.push_back(
            {"delay-planted", "A delay of " + exactTime(settings.time("delay")) +
                                  " was planted, as asked. The figures test the "
                                  "set-up, and not the target."});
    }
}

void Breather::work() {
    constexpr int burst = 1000;
    if (++m_things == 2) {
        m_sinceNs = nowNs();
    } else if (m_things > burst && nowNs() - m_sinceNs > 50 * nsPerMs) {
        sleepNs(15 * nsPerMs);
        rest();
    }
}

void Breather::await(int descriptor, std::int64_t untilNs) {
    constexpr std::int64_t longestNs = 50 * nsPerMs;
    const std::int64_t beforeNs = nowNs();
    const timespec wait = toTimespec(std::clamp<std::int64_t>(untilNs - beforeNs, 0, longestNs));
    pollfd watched{descriptor, POLLIN, 0};
    ppoll(&watched, 1, &wait, nullptr);
    if ((watched.revents & (POLLHUP | POLLERR | POLLNVAL)) !=
        0) { // unplugged: it never blocks again
        sleepNs(nsPerMs);
    }
    rest();
}

} // namespace latlab::agent
