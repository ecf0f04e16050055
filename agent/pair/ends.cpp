#include "agent/pair/ends.h"

#include "agent/common/catalog/pair_settings.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <poll.h>

namespace latlab::agent {
namespace {

/// Warns about messages that gave no sample, and marks them on the timeline less and less often.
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
             Event::Kind::Unanswered,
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

void PacketErrors::publish(SharedCounters::Control& control) const {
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
    plan.realTimeFraction = refuseStarvation({thread}, measureCycleCostNs());
    plan.series.push_back({series, 0});
    plan.series[0].info.effective.set(key::interval, Nanoseconds(thread.intervalNs));
    // An end's own lateness is not a sample, so its series are never marked as due.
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
        countMishaps(things, plan);
    }
    return plan;
}

void watchDevice(const std::weak_ptr<Line>& watched, const std::string& name, TestPlan& plan) {
    plan.noteEvents = [=, others = plan.noteEvents,
                       warnings = FirstWarnings()](Update& update) mutable {
        const auto line = watched.lock();
        if (pollfd state{line ? line->descriptor() : -1, 0, 0}; poll(&state, 1, 0) > 0) {
            warnings.add(update, "device-gone",
                         name + " has disappeared. It may have been unplugged.");
        }
        if (others) {
            others(update);
        }
    };
}

void countMishaps(const std::string& things, TestPlan& plan) {
    plan.metrics = {"foreign", "late", "lost", "duplicated"};
    plan.noteEvents = LossReporter(things);
}

void warnOfPlantedDelay(const Settings& settings, TestPlan& plan) {
    if (settings.nsOf(key::delay) > 0) {
        plan.warnings.push_back(
            {"delay-planted",
             "A delay of " + exactTime(settings.get(key::delay)) +
                 " was injected, as requested. The results test the set-up, and not the target."});
    }
}

void FloodLimiter::work() {
    constexpr int burst = 1000;
    if (++m_things == 2) {
        m_sinceNs = nowNs();
    } else if (m_things > burst && nowNs() - m_sinceNs > 50 * nsPerMs) {
        sleepNs(15 * nsPerMs);
        rest();
    }
}

void FloodLimiter::await(int descriptor, std::int64_t untilNs) {
    constexpr std::int64_t longestNs = 50 * nsPerMs;
    const std::int64_t beforeNs = nowNs();
    const timespec wait = toTimespec(std::clamp<std::int64_t>(untilNs - beforeNs, 0, longestNs));
    pollfd watched{descriptor, POLLIN, 0};
    ppoll(&watched, 1, &wait, nullptr);
    // An unplugged device never blocks again.
    if ((watched.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) {
        sleepNs(nsPerMs);
    }
    rest();
}

} // namespace latlab::agent
