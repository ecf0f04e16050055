// Turns a test's settings into one plan for each measuring thread.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/system/scheduling.h"

namespace latlab::agent {

struct ThreadPlan {
    CpuList cpus;
    Scheduling scheduling;
    std::int64_t intervalNs = 0;
    std::int64_t workNs = 0; ///< CPU time in each cycle, not counting the wake-up.
    /// Its first cycle comes this much earlier than one interval, so that threads take turns.
    std::int64_t headStartNs = 0;
};

/// A test that lacks one of the timer test's settings gets that setting's default.
std::vector<ThreadPlan> planThreads(const Settings& settings, const CpuList& cpus);

/// The CPU time of one sleep and wake-up on this machine, measured at normal priority.
std::int64_t measureCycleCostNs();

/// Throws if the threads would take more than 80% of any CPU, or hold one for over 100 ms. Returns
/// the fraction used of the busiest CPU.
double refuseStarvation(const std::vector<ThreadPlan>& threads, std::int64_t cycleCostNs);

} // namespace latlab::agent
