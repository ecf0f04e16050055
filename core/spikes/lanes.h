// A spike's CPU as rows of bars: its interrupts, its softirqs and each task that ran.
#pragma once

#include "core/spikes/moments.h"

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

/// Those with a bar between the two times, in the order of their kinds, and the busiest task first.
std::vector<Lane> lanesOf(const Spike& spike, std::int64_t fromNs, std::int64_t toNs);

} // namespace latlab
