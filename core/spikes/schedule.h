// What ran around a spike or a job, as rows of bars: a row for each CPU, for its interrupts, and
// for each thread.
#pragma once

#include "core/spikes/trace_segments.h"

namespace latlab {

struct ScheduleBar {
    enum class Kind { Own, Program, Other, Irq, Softirq, Idle, Lost, Ready, Blocked, Faulting };

    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    std::string name;
    /// The first three are tasks that run: the one that was late, the program's others, and the
    /// rest.
    Kind kind = Kind::Other;
    int task = 0; ///< Of those three.
};

struct ScheduleRow {
    enum class Kind { Cpu, Irqs, Own, Program, Other };

    Kind kind = Kind::Other;
    std::string title;
    int cpu = 0; ///< Of the first two kinds.
    TracedTask task{};
    std::vector<ScheduleBar> bars{};
};

struct Schedule {
    std::vector<ScheduleRow>
        rows; ///< The CPUs, the program's threads by id, and the busiest others.
    std::vector<JobTrace::Wake> wakes;
    std::vector<JobTrace::Release> releases;
    std::int64_t fromNs = 0;
    std::int64_t toNs = 0;

    /// Null if there is no such row.
    [[nodiscard]] const ScheduleRow* rowOf(int task) const;
    /// The row of the waking thread, or else of its CPU's interrupts, or else of its CPU.
    [[nodiscard]] const ScheduleRow* wakerOf(const JobTrace::Wake& wake) const;
};

/// The deadline is for a spike that is no job, and zero if there is none.
Schedule scheduleOf(const Spike& spike, std::int64_t deadlineNs = 0);

} // namespace latlab
