// A source of evidence for spikes: the kernel's trace or, if that is unavailable, its counters.
#pragma once

#include "agent/common/catalog/parameters.h"
#include "agent/common/wire/spike.h"
#include "agent/trace/tracing.h"

#include <array>
#include <memory>
#include <span>

namespace latlab::agent {

class SpikeSource {
public:
    virtual ~SpikeSource() = default;

    virtual void begin(std::int64_t startNs, const std::vector<pid_t>& workers) = 0;
    /// Called for each slice, before any spike of it is filled in.
    virtual void closeSlice() {}
    /// True if its data is soon overwritten, and is available before the spike's slice is closed.
    [[nodiscard]] virtual bool isShortLived() const = 0;
    /// Adds its evidence. The name is that of the thread that waited, if it is the agent's.
    virtual void fillIn(Spike& spike, const std::string& threadName) = 0;
    /// Open files. Writing a zero to them stops the recording, which preserves the evidence.
    [[nodiscard]] virtual std::array<int, 2> switches() const { return {-1, -1}; }
    /// For each series; see SpikeNotes::alarms.
    [[nodiscard]] virtual std::span<const std::vector<int>> alarms() const { return {}; }
};

/// The tasks whose samples count.
struct SpikeWaiters {
    std::string filter; ///< Of sched_waking.
    std::vector<CpuList>
        alarmCpus{}; ///< For each series whose thread sets alarms: where it may be.
};

/// It throws if the kernel refuses.
std::unique_ptr<SpikeSource> traceSource(Tracing& tracing, const CpuList& cpus,
                                         const Settings& settings, const SpikeWaiters& waiters);
std::unique_ptr<SpikeSource> counterSource(const CpuList& cpus);

} // namespace latlab::agent
