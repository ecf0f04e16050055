// Response-time analysis for fixed priorities (Joseph and Pandya, 1986), from observed times.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct ThreadEstimate {
    std::size_t thread = 0; ///< A position among the run's threads.
    /// Absent if the threads at and above its priority can fill the CPU.
    std::optional<std::int64_t> worstNs{};
};

struct CpuEstimate {
    int cpu = 0;
    double utilization = 0;                ///< If every job takes its longest execution time.
    std::vector<ThreadEstimate> threads{}; ///< The highest priority first.
    /// The same threads in an order that leaves more headroom, or none.
    std::vector<ThreadEstimate> better{};
};

/// Covers the real-time threads that have a deadline, each on the CPU of its last job.
std::vector<CpuEstimate> estimateResponses(const Run& run);

} // namespace latlab
