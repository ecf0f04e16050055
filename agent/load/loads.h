// The loads. Each is prepared in the supervisor, where it can still be refused, and then runs as a
// tree of processes under a leader.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/messages.h"

#include <array>
#include <atomic>

namespace latlab::agent {

struct LoadOrder {
    Settings settings;
    CpuList cpus;
    Nanoseconds patience;
    /// When the run starts, on the monotonic clock. It is shared, and zero until that is known.
    const std::atomic<std::int64_t>& runStartNs;
};

/// What a load's processes tell the supervisor, through shared memory.
struct Gauge {
    std::atomic<std::uint64_t> done{0};
    std::atomic<bool> complete{false}; ///< It did all that it was asked to.
    std::array<char, 400> complaint{}; ///< Why it gave up, as words that follow a colon.

    void add(std::int64_t amount) {
        done.fetch_add(static_cast<std::uint64_t>(amount), std::memory_order_relaxed);
    }
    void complain(const std::string& reason) {
        reason.copy(complaint.data(), complaint.size() - 1);
    }
};

struct LoadJob {
    /// The leader's life. The load is over when it returns.
    std::function<void(Gauge&)> body;
    double unitsPerCount = 1; ///< Turns the gauge's counts into those of the load's rate.
    double wantedRate = 0;    ///< If the user set one.
    bool isSteady = false;    ///< It never pauses, so its gauge keeps rising.
    double realTimeShare = 0;
    std::int64_t burstNs = 0; ///< How long it holds a CPU at a stretch.
    Settings inForce{};       ///< What the agent chose, in place of what was asked.
    std::vector<Warning> warnings{};
    Descriptor handed{};          ///< Stays open in the leader.
    Descriptor output{};          ///< The leader writes lines to this, and tidies up on SIGTERM.
    std::shared_ptr<void> undo{}; ///< Its deleter puts back what preparing changed.
};

/// CPU time in nanoseconds, as a percentage of one CPU.
inline constexpr double percentPerCpuNs = 1e-7;

// The order must outlive the start of the job.
LoadJob prepareCpu(const LoadOrder& order);
LoadJob prepareScheduler(const LoadOrder& order);
LoadJob prepareProcess(const LoadOrder& order);
LoadJob prepareMemory(const LoadOrder& order);
LoadJob prepareCache(const LoadOrder& order);
LoadJob prepareDisk(const LoadOrder& order);
LoadJob prepareNetwork(const LoadOrder& order);
LoadJob prepareInterrupts(const LoadOrder& order);
LoadJob prepareStall(const LoadOrder& order);
LoadJob prepareCommand(const LoadOrder& order);

} // namespace latlab::agent
