// The parts of a run that its verdict is based on, and the gaps in that evidence.
#pragma once

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/wire/messages.h"

#include <span>

namespace latlab {

/// A deadline covers the series of a test's first quantity, and those of these three.
inline constexpr const char* responseTimeQuantity = "response_time";
inline constexpr const char* holdUpQuantity = "hold_up";
inline constexpr const char* preemptedQuantity = "preempted";

inline bool deadlineCovers(const std::string& quantity, const std::string& first) {
    return quantity == first || quantity == responseTimeQuantity || quantity == holdUpQuantity ||
           quantity == preemptedQuantity;
}

/// These two are not covered: a job's CPU time, and the response time of a thread with no deadline.
inline constexpr const char* executionQuantity = "execution_time";
inline constexpr const char* backgroundQuantity = "background_time";

/// How many of the chosen CPUs the hwlat tracer has not sampled.
inline constexpr const char* unsampledCpusMetric = "cpus_unsampled";
/// How many spins the hwlat tracer has made.
inline constexpr const char* spinsMetric = "spins";
/// How many of the named tasks have given no sample, or appeared too late in the run.
inline constexpr const char* uncoveredTasksMetric = "tasks_uncovered";
/// How long a thread or a probed loop has now been overdue without giving a sample.
inline constexpr const char* overdueMetric = "overdue_ns";
/// The end of the event text that reports that a program closed its probe.
inline constexpr std::string_view probeClosedSuffix = " closed";

/// Raises the run's metrics of misses to one loop's counts.
void noteBursts(std::int64_t longestRun, std::optional<std::int64_t> mostInWindow,
                Metrics& metrics);

/// The fraction of a run that may pass unobserved, as while the user's program starts.
inline constexpr double unobservedAllowance = 0.05;

/// A view of a run. The run must outlive the view.
struct RunEvidence {
    struct Series {
        const SeriesInfo& info;
        const Tally& tally;
    };

    const RunPlan& plan;
    std::optional<Nanoseconds> deadline;
    RunState state;
    std::int64_t elapsedNs;
    std::vector<Series> series;
    std::span<const Warning> warnings;
    std::span<const Event> events;
    const Metrics& metrics;
    std::optional<std::string> importedFormat{}; ///< Absent if the lab measured the run.

    [[nodiscard]] bool isPrimary(const Series& one) const {
        return one.info.quantity == series.front().info.quantity;
    }
    /// Whether the deadline covers the series.
    [[nodiscard]] bool isJudged(const Series& one) const;
    /// Whether a verdict is wanted. A program's threads have their periods as deadlines.
    [[nodiscard]] bool hasDeadline() const {
        return deadline || plan.traits().sampling == Sampling::Jobs;
    }
    /// The series' own deadline, or else the run's.
    [[nodiscard]] std::optional<Nanoseconds> deadlineOf(const Series& one) const;
    /// Whether it is of a program's thread that the run's deadline singles out by its period.
    [[nodiscard]] bool isRequiredLoop(const Series& one) const;
    /// Absent unless the agent has counted it for this deadline.
    [[nodiscard]] std::optional<std::int64_t> longestMissRun() const;
    /// Whether its bursts of misses were counted, and are all within what the run allows.
    [[nodiscard]] bool bearsItsMisses() const;
    [[nodiscard]] bool hasWarning(std::string_view id) const;
    [[nodiscard]] std::optional<std::int64_t> metric(const char* name) const;
};

/// One reason why a run cannot show that a deadline was met.
struct EvidenceGap {
    std::string id;
    std::string cause;     ///< A few words that follow "because".
    std::string message;   ///< Whole sentences, with the fix if there is one.
    bool mayClose = false; ///< The run is still going, and may yet close this gap.
};

inline constexpr const char* stillRunningGap = "still-running";

/// Empty only if all that was asked for was measured, for the whole length and under all the loads.
/// Each id occurs once.
std::vector<EvidenceGap> gapsIn(const RunEvidence& run);

/// Whether a run with this warning may have had a longer delay than its maximum.
bool hidesSamples(std::string_view warningId);

} // namespace latlab
