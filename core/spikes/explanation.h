// Splits a spike into parts that add up to it. docs/spikes.md gives the rules.
#pragma once

#include "core/spikes/trace_segments.h"

#include <span>

namespace latlab {

enum class Blame {
    Task,
    KernelSection,
    Irq,
    Softirq,
    IrqsOff,
    IdleExit,
    Throttling,
    // These six are only for jobs.
    Running,
    Waking,
    Faulting,
    Lock,
    Blocked,
    Behind,
    Device, ///< Only for a round trip.
            // The rest say where the time went, and not why.
    TimerLate,
    Own,
    Unknown
};

struct SpikePart {
    Blame blame = Blame::Unknown;
    std::string name{};
    TracedTask task{}; ///< The one to blame, if there is one.
    std::int64_t ns = 0;

    [[nodiscard]] bool isCause() const { return blame < Blame::TimerLate; }
    [[nodiscard]] bool isSameAs(const SpikePart& other) const {
        return blame == other.blame && name == other.name && task.priority == other.task.priority;
    }
};

struct Explanation {
    /// The parts in time order, from the spike's start to its end. Each `ns` is a length. A job has
    /// none.
    std::vector<SpikePart> course;
    std::vector<SpikePart> parts; ///< The same added up, with the largest first.
    /// The largest part, or if most of the time has no known cause, all of that time.
    SpikePart cause;
    TracedTask waiter;
    bool lostEvents = false; ///< The trace has a gap within the spike.
    /// The kernel stack of the task that is to blame, or that a late timer interrupted.
    std::vector<std::string> stack;
    TracedTask stackOwner;
};

Explanation explain(const Spike& spike);

/// The name in JSON, such as "kernel-section".
std::string blameName(Blame blame);

struct RankedCause {
    SpikePart cause; ///< Its time is that of all its spikes together.
    std::size_t spikes = 0;
    std::size_t worst = 0; ///< A position among the spikes.
};

/// Orders the causes by their worst spike. Takes the spikes' explanations, worst spike first.
std::vector<RankedCause> rankCauses(std::span<const Explanation> explanations);
std::vector<Explanation> explainAll(std::span<const Spike> spikes);

} // namespace latlab
