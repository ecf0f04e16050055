#include "core/analysis/response_estimate.h"

#include <cmath>

namespace latlab {
namespace {

struct Demand {
    std::size_t thread;
    int priority; ///< A lower number runs first.
    double gapNs;
    double deadlineNs;
    double executionNs;
    double blockedNs;
    double latencyNs;
};

/// A thread of equal priority may have been released just before, so it interferes too. A job that
/// outlasts its period delays the next, so all jobs are examined until the CPU catches up.
std::optional<std::int64_t> worstResponseOf(const Demand& own, std::span<const Demand> all) {
    constexpr int maxSteps = 10'000;
    double worstNs = 0;
    double busyNs = 0;
    for (int step = 0, job = 0; step < maxSteps && busyNs < 0x1p60; ++step) {
        double neededNs = own.latencyNs + own.blockedNs + (job + 1) * own.executionNs;
        for (const Demand& other : all) {
            if (&other != &own && other.priority <= own.priority) {
                neededNs += std::ceil(std::max(busyNs, 1.0) / other.gapNs) * other.executionNs;
            }
        }
        if (std::exchange(busyNs, neededNs) == neededNs) {
            worstNs = std::max(worstNs, busyNs - job * own.gapNs);
            if (busyNs <= ++job * own.gapNs) {
                return std::llround(worstNs);
            }
        }
    }
    return std::nullopt;
}

std::vector<ThreadEstimate> analysed(std::span<const Demand> demands) {
    std::vector<ThreadEstimate> estimates;
    for (const Demand& demand : demands) {
        estimates.push_back({demand.thread, worstResponseOf(demand, demands)});
    }
    return estimates;
}

/// The largest fraction of a deadline that a thread needs.
double tightestOf(std::span<const Demand> demands, std::span<const ThreadEstimate> estimates) {
    double tightest = 0;
    for (std::size_t i = 0; i < demands.size(); ++i) {
        const auto worstNs = estimates[i].worstNs;
        tightest = std::max(
            tightest, worstNs ? static_cast<double>(*worstNs) / demands[i].deadlineNs : INFINITY);
    }
    return tightest;
}

} // namespace

std::vector<CpuEstimate> estimateResponses(const Run& run) {
    std::map<int, std::vector<Demand>> byCpu;
    for (std::size_t i = 0; i < run.threads.size(); ++i) {
        const ThreadProfile& thread = run.threads[i];
        const Moments& execution = run.series.at(thread.series + 1).tally.moments;
        // A loop that drifts is released again at the earliest after its sleep.
        const std::int64_t gapNs =
            thread.sleepNs > 0 || thread.periodNs == 0 ? thread.shortestGapNs : thread.periodNs;
        if (thread.isRealTime() && thread.deadlineNs > 0 && execution.samples > 0 && gapNs > 0) {
            byCpu[thread.cpu].push_back({i, thread.priority, static_cast<double>(gapNs),
                                         static_cast<double>(thread.deadlineNs),
                                         static_cast<double>(execution.maxNs),
                                         static_cast<double>(thread.worstBlockedNs),
                                         static_cast<double>(thread.worstLatencyNs)});
        }
    }
    std::vector<CpuEstimate> estimates;
    for (auto& [cpu, demands] : byCpu) {
        std::ranges::stable_sort(demands, {}, &Demand::priority);
        CpuEstimate& estimate = estimates.emplace_back(CpuEstimate{cpu, 0, analysed(demands)});
        const double now = tightestOf(demands, estimate.threads);
        // The order by deadlines is the best there is (Leung and Whitehead, 1982).
        std::ranges::stable_sort(demands, {}, &Demand::deadlineNs);
        bool hasDeadlinePolicy = false;
        for (std::size_t i = 0; i < demands.size(); ++i) {
            estimate.utilization += demands[i].executionNs / demands[i].gapNs;
            hasDeadlinePolicy = hasDeadlinePolicy || demands[i].priority < 0;
            demands[i].priority = static_cast<int>(i);
        }
        std::vector<ThreadEstimate> better = analysed(demands);
        const double then = tightestOf(demands, better);
        if (!hasDeadlinePolicy && then < (then <= 1 ? 0.9 : 0.5) * now) {
            estimate.better = std::move(better);
        }
        // The model has one blocking for each busy period, and a real program may have more.
        for (ThreadEstimate& one : estimate.threads) {
            const std::int64_t seenNs =
                run.series.at(run.threads[one.thread].series).tally.moments.maxNs;
            one.worstNs =
                one.worstNs ? std::optional(std::max(*one.worstNs, seenNs)) : std::nullopt;
        }
    }
    return estimates;
}

} // namespace latlab
