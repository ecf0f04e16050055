// A spike's CPU as rows of bars: its interrupts, its softirqs and each task that ran.
#pragma once

#include "core/spikes/trace_segments.h"

namespace latlab {

struct LaneBar {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    std::string name;
};

struct Lane {
    enum class Kind { Irqs, Softirqs, Task, Waiter, Idle, Lost };

    Kind kind = Kind::Task;
    std::string title;
    std::vector<LaneBar> bars{};
    TracedTask task{};
};

/// The lanes with a bar between the two times, ordered by kind, with the busiest task first.
std::vector<Lane> lanesOf(const Spike& spike, std::int64_t fromNs, std::int64_t toNs);

} // namespace latlab
