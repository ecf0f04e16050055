// What a CPU was doing between each two consecutive events of a spike.
#pragma once

#include "agent/common/wire/spike.h"

#include <optional>

namespace latlab {

struct TracedTask {
    int id = 0; ///< Zero is the idle task.
    std::string name{};
    std::optional<int> priority{}; ///< The kernel's number: a lower one runs first.
    std::uint16_t flags = 0;

    [[nodiscard]] bool isIrqThread() const { return name.starts_with("irq/"); }
    /// Such as "FIFO 99" or "normal"; empty if it is not known.
    [[nodiscard]] std::string priorityText() const;

    bool operator==(const TracedTask&) const = default;
};

/// A segment holds pointers into the spike's events.
struct TraceSegment {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    const TraceEvent* opening = nullptr; ///< Null if nothing is known of this segment.
    const TraceEvent* closing = nullptr; ///< Null after the last event.
    TracedTask task{};
    std::optional<std::int64_t> switchedInNs{};
    std::string irq{}; ///< The innermost interrupt, if the CPU was in one.
    std::string softirq{};
    const TraceEvent* sleep = nullptr; ///< The idle state's entry, while the CPU is in it.
};

/// The segments follow each other without a gap, and cover the spike and all its events.
std::vector<TraceSegment> segmentsOf(const Spike& spike);

/// What the spike's events show about the task with this id.
TracedTask taskIn(const Spike& spike, int id);

} // namespace latlab
