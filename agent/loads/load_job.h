// The loads. Each is prepared in the supervisor, where it can still be refused, and then runs as a
// tree of processes under a leader.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/messages.h"

#include <array>
#include <atomic>

namespace latlab::agent {

struct LoadOrder {
    Settings settings;
    CpuList cpus;
    Nanoseconds timeout;
    /// When the run starts, on the monotonic clock. It is shared, and zero until that is known.
    const std::atomic<std::int64_t>& runStartNs;
};

/// What a load's processes tell the supervisor, through shared memory.
struct Gauge {
    std::atomic<std::uint64_t> done{0};
    std::atomic<bool> complete{false}; ///< The load did all that was asked.
    std::array<char, 400> error{};     ///< Why it failed, as words that follow a colon.

    void add(std::int64_t amount) {
        done.fetch_add(static_cast<std::uint64_t>(amount), std::memory_order_relaxed);
    }
    void setError(const std::string& reason) { reason.copy(error.data(), error.size() - 1); }
};

struct LoadJob {
    /// The function that the leader runs. The load is over when it returns.
    std::function<void(Gauge&)> body;
    double unitsPerCount = 1; ///< Turns the gauge's counts into those of the load's rate.
    double wantedRate = 0;    ///< If the user set one.
    bool isSteady = false;    ///< It never pauses, so its gauge keeps rising.
    double realTimeFraction = 0;
    std::int64_t burstNs = 0; ///< How long it holds a CPU without a pause.
    Settings effective{};     ///< What the agent chose, in place of what was asked.
    std::vector<Warning> warnings{};
    Descriptor handed{};          ///< Stays open in the leader.
    Descriptor output{};          ///< The leader writes lines to this, and cleans up on SIGTERM.
    std::shared_ptr<void> undo{}; ///< Its deleter undoes what the preparation changed.
};

/// CPU time in nanoseconds, as a percentage of one CPU.
inline constexpr double percentPerCpuNs = 1e-7;

/// The order must outlive the start of the job.
using LoadPreparer = LoadJob (*)(const LoadOrder&);

/// A load's file ends with one of these, which adds the load to the catalog. A lower position comes
/// first in the lists.
struct RegisteredLoad {
    RegisteredLoad(int position, LoadDescription load, LoadPreparer prepare);
};

} // namespace latlab::agent
