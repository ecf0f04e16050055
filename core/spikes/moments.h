// What a CPU was doing between each two of a spike's events.
#pragma once

#include "agent/protocol/spike.h"

#include <optional>

namespace latlab {

struct TracedTask {
    int id = 0; ///< Zero is the idle task.
    std::string name{};
    std::optional<int> priority{}; ///< The kernel's number: a lower one runs first.
    std::uint16_t flags = 0;

    [[nodiscard]] bool isIrqThread() const { return name.starts_with("irq/"); }
    /// Such as "FIFO 99" or "ordinary"; empty if it is not known.
    [[nodiscard]] std::string priorityText() const;

    bool operator==(const TracedTask&) const = default;
};

/// It points into the spike's events.
struct CpuMoment {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    const TraceEvent* opening = nullptr; ///< Null if nothing is known of this stretch.
    const TraceEvent* closing = nullptr; ///< Null after the last event.
    TracedTask task{};
    std::optional<std::int64_t> switchedInNs{};
    std::string irq{}; ///< The innermost interrupt, if the CPU was in one.
    std::string softirq{};
    const TraceEvent* sleep = nullptr; ///< The idle state's entry, while the CPU is in it.
};

/// They follow each other without a hole, and cover the spike and all its events.
std::vector<CpuMoment> momentsOf(const Spike& spike);

/// The task that waited, as far as the events tell of it.
TracedTask taskIn(const Spike& spike, int id);

} // namespace latlab
