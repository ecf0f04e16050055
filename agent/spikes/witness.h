// What can tell of a spike afterwards: the kernel's trace, or failing that, its counters.
#pragma once

#include "agent/protocol/parameters.h"
#include "agent/protocol/spike.h"
#include "agent/trace/tracing.h"

#include <array>
#include <memory>

namespace latlab::agent {

class Witness {
public:
    virtual ~Witness() = default;

    virtual void begin(std::int64_t startNs, const std::vector<pid_t>& workers) = 0;
    /// Called for each slice, before any spike of it is filled in.
    virtual void closeSlice() {}
    /// True if it forgets quickly, and can tell of a spike before its slice is closed.
    [[nodiscard]] virtual bool isHasty() const = 0;
    /// Adds what it knows. The name is that of the thread that waited, if it is the agent's.
    virtual void fillIn(Spike& spike, const std::string& threadName) = 0;
    /// The open files that freeze what it knows when a zero is written to them.
    [[nodiscard]] virtual std::array<int, 2> switches() const { return {-1, -1}; }
};

/// `waiters` is a filter of sched_waking for the tasks whose samples count. It throws if the kernel
/// refuses.
std::unique_ptr<Witness> traceWitness(Tracing& tracing, const CpuList& cpus,
                                      const Settings& settings, const std::string& waiters);
std::unique_ptr<Witness> counterWitness(const CpuList& cpus);

} // namespace latlab::agent
