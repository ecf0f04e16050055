// One late sample, with the raw kernel trace of its CPU. The code in core/ explains it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "agent/common/wire/program.h"

namespace latlab {

struct TraceEvent {
    /// These numbers are stored.
    enum class Kind : std::uint8_t {
        SwitchOut,    ///< `id` is 1 if the task still wants to run; `value` is its priority.
        SwitchIn,     ///< Follows each SwitchOut. `id` is the next task, and `value` its priority.
        Waking,       ///< `id` is the woken task, and `value` its priority.
        IrqEntry,     ///< `id` is the interrupt's number, or -1 for a CPU-local one.
        IrqExit,      ///< Ends the innermost interrupt.
        SoftirqEntry, ///< `id` is the vector.
        SoftirqExit,  ///< `id` is the vector.
        Timer,        ///< A timer's function begins. Those of one pass have the same `id`.
        IdleEntry,    ///< `value` is the state's declared exit latency in microseconds.
        IdleExit,     ///< The CPU runs again.
        Call,         ///< `value` is the nanoseconds until the next call.
        Lost          ///< Nothing is known until the next event. `id` is 1 if there were too many.
    };
    /// The low bits are the kernel's own flags.
    enum Flag : std::uint16_t {
        NeedsResched = 0x04,
        InIrq = 0x08,
        InSoftirq = 0x10,
        Fifo = 0x100,
        RoundRobin = 0x200
    };

    std::int64_t atNs = 0; ///< From the start of the run.
    Kind kind = Kind::Lost;
    std::uint16_t flags = 0;
    int task = 0; ///< The one that was running; zero is the idle task.
    int id = 0;
    int value = 0;
    std::string name{};

    bool operator==(const TraceEvent&) const = default;
};

/// How much a counter rose in the time range around a spike.
struct Hint {
    /// "faults", "switches", "smis", "steal_ns", or "irq:" and an interrupt's name.
    std::string name;
    std::int64_t count = 0;
    std::optional<std::int64_t> usual{}; ///< Its usual rise in that time, earlier in the run.

    bool operator==(const Hint&) const = default;
};

struct LateStack {
    std::int64_t atNs = 0;
    int task = 0;

    bool operator==(const LateStack&) const = default;
};

struct Spike {
    std::size_t series = 0;
    int cpu = -1;          ///< -1 if it is not known.
    std::int64_t atNs = 0; ///< When the wait ended, from the start of the run.
    std::int64_t latencyNs = 0;
    bool belowThreshold = false; ///< It is kept only for as long as it is the maximum.
    int task = 0;                ///< The one that waited; zero if the trace does not show it.
    bool pinned = false;         ///< It cannot have waited on another CPU.
    bool awaitsAnswer = false;   ///< It is a round trip to a device.
    std::vector<TraceEvent> events{};
    /// Where the CPU was, innermost first. If it was taken at the wake-up, it begins with the
    /// interrupt's own frames.
    std::vector<std::string> stack{};
    std::vector<Hint> hints{};
    std::int64_t hintSpanNs = 0;
    std::optional<LateStack> lateStack{}; ///< Set if the stack was taken once the sample was late.
    std::optional<JobTrace>
        job{}; ///< Set, in place of the events, if the sample is a response time.

    [[nodiscard]] std::int64_t startNs() const { return atNs - latencyNs; }

    bool operator==(const Spike&) const = default;
};

inline constexpr std::size_t maxSpikes = 100;
inline constexpr std::size_t maxSpikeEvents = 2000;
/// Function calls allowed in addition, in the one spike that ends a run with function tracing.
inline constexpr std::size_t maxSpikeCalls = 20'000;
inline constexpr const char* spikeThresholdMetric = "spike_threshold_ns";

/// Adds spikes to a list that is sorted with the worst first, and keeps it within its bound.
void keepWorst(std::vector<Spike>& kept, const std::vector<Spike>& more);

} // namespace latlab
