#include "agent/measure/thread_plan.h"

#include "agent/common/catalog/catalog.h"
#include "agent/system/clock.h"

#include <algorithm>
#include <sched.h>

namespace latlab::agent {

namespace {

/// Threads with work wake at the same time, and then hold their CPU until all the work is done.
void refuseLongBursts(const std::vector<ThreadPlan>& threads) {
    std::map<int, std::int64_t> burstsNs;
    for (const ThreadPlan& thread : threads) {
        std::int64_t& burstNs = burstsNs[thread.cpus.front()];
        burstNs += thread.workNs / std::ssize(thread.cpus);
        if (burstNs > maxBurstNs) {
            throw settingFailure(
                "The work of one cycle would hold a CPU for more than 100 ms without a pause.",
                "Give each CPU less to do.");
        }
    }
}

} // namespace

std::vector<ThreadPlan> planThreads(const Settings& settings, const CpuList& cpus) {
    const std::int64_t asked = settings.valueOr(key::threads, 0);
    const std::int64_t count = asked > 0 ? asked : std::ssize(cpus);
    const int policy = policyNamed(settings.valueOr(key::policy, "fifo"));
    std::vector<ThreadPlan> threads;
    for (std::int64_t i = 0; i < count; ++i) {
        ThreadPlan thread{cpus,
                          {policy},
                          settings.nsOf(key::interval) + i * settings.nsOf(key::distance),
                          settings.nsOf(key::work)};
        if (const auto duration = settings.get(key::duration).count();
            duration > 0 && thread.intervalNs > duration) {
            throw settingFailure("With this distance, thread " + std::to_string(i) +
                                     " would never wake within the duration.",
                                 "Lengthen the duration or shorten the distance.");
        }
        if (thread.workNs == 0) { // threads with work wake together
            thread.headStartNs = thread.intervalNs * (count - 1 - i) / count;
        }
        if (settings.valueOr(key::pinned, true)) {
            thread.cpus = {cpus[static_cast<std::size_t>(i) % cpus.size()]};
        }
        if (policy == SCHED_FIFO || policy == SCHED_RR) {
            const std::int64_t drop = settings.valueOr(key::prioritySpread, false) ? i : 0;
            thread.scheduling.priority =
                static_cast<int>(std::max<std::int64_t>(settings.get(key::priority) - drop, 1));
        } else if (policy == SCHED_DEADLINE) {
            const std::int64_t runtimeNs = settings.nsOf(key::runtime);
            thread.scheduling.runtimeNs = runtimeNs > 0 ? runtimeNs : thread.intervalNs / 4;
            thread.scheduling.periodNs = thread.intervalNs;
        }
        threads.push_back(thread);
    }
    return threads;
}

std::int64_t measureCycleCostNs() {
    // Use the cheapest of several batches, so that a disturbance does not refuse a valid run. A
    // high cost gets more tries, since an emulator's wait for its host counts as our CPU time.
    constexpr int cycles = 4;
    const std::int64_t startNs = nowNs();
    std::int64_t bestNs = INT64_MAX;
    const auto patienceMs = [&] { return bestNs > 350'000 ? 3000 : bestNs > 200'000 ? 300 : 0; };
    for (int batch = 0; batch < 8 || nowNs() < startNs + patienceMs() * nsPerMs; ++batch) {
        const std::int64_t beforeNs = nowNs(CLOCK_THREAD_CPUTIME_ID);
        for (int cycle = 0; cycle < cycles; ++cycle) {
            sleepNs(50'000);
        }
        bestNs = std::min(bestNs, (nowNs(CLOCK_THREAD_CPUTIME_ID) - beforeNs) / cycles);
    }
    return bestNs;
}

double refuseStarvation(const std::vector<ThreadPlan>& threads, std::int64_t cycleCostNs) {
    refuseLongBursts(threads);
    std::map<int, double> fractions;
    double worst = 0;
    for (const ThreadPlan& thread : threads) {
        const double fraction = static_cast<double>(cycleCostNs + thread.workNs) /
                                static_cast<double>(thread.intervalNs);
        worst = std::max(worst, fraction);
        for (const int cpu : thread.cpus) {
            worst = std::max(worst,
                             fractions[cpu] += fraction / static_cast<double>(thread.cpus.size()));
        }
    }
    if (worst <= maxRealTimeFraction) {
        return worst;
    }
    const auto intervalNs = static_cast<double>(threads.front().intervalNs);
    throw usageFailure("interval-too-short",
                       "An interval of " + roundedTime(intervalNs) +
                           " would starve the target: each cycle costs it about " +
                           roundedTime(static_cast<double>(cycleCostNs + threads.front().workNs)) +
                           ", so the test would need " +
                           std::to_string(static_cast<int>(worst * 100)) +
                           "% of a CPU, and the limit is 80%.",
                       "Use an interval of " + roundedTime(intervalNs * worst * 2) +
                           " or more, or give each CPU less to do.");
}

} // namespace latlab::agent
