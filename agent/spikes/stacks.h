// Sources for the kernel's stack during a spike.
#pragma once

#include "agent/common/wire/spike.h"
#include "agent/measure/spike_notes.h"
#include "agent/trace/perf.h"
#include "agent/trace/ring.h"
#include "agent/trace/symbols.h"
#include "agent/trace/tracing.h"
#include <deque>

namespace latlab::agent {

/// A trace instance, with a TraceMemory for each CPU.
struct TraceRecorder {
    TraceRecorder(Tracing& tracing, const char* role, const CpuList& cpus, std::size_t wantedKib);

    /// Call it last, since the kernel refuses to change the tracer while a buffer is open.
    void start(const CpuList& cpus);

    TraceInstance instance;
    Descriptor onOff;
    std::size_t kib;
    std::map<int, TraceMemory> memories;
};

/// For the agent's own threads. Each sets an alarm for the moment at which its sample would become
/// a spike, and only that alarm takes a stack. A sample that is on time pays nothing.
class LateStacks {
public:
    /// Takes the CPUs of each thread. Throws if the kernel has no perf events.
    explicit LateStacks(const std::vector<CpuList>& threads);

    /// For each thread, the descriptors of its alarms by the CPU's number.
    [[nodiscard]] std::span<const std::vector<int>> alarms() const { return m_alarms; }
    /// Call it often enough that the buffers do not fill.
    void gather();
    void fillIn(Spike& spike, std::int64_t startNs, const KernelSymbols& symbols);

private:
    struct Sample {
        int cpu;
        LateStack taken;
        std::vector<std::uint64_t> frames{};
    };

    std::map<int, PerfRing> m_rings;
    std::vector<Descriptor> m_events;
    std::vector<std::vector<int>> m_alarms;
    std::deque<Sample> m_samples;
};

/// For other tasks, whose due times the agent does not know: a stack for each wake-up by an
/// interrupt on a busy CPU. It has its own instance, because the option covers all events, and
/// because a trigger would write into the top instance before Linux 6.4.
class WakeupStacks : public TraceRecorder {
public:
    /// `waiters` is a filter of sched_waking.
    WakeupStacks(Tracing& tracing, const CpuList& cpus, const std::string& waiters);

    void fillIn(Spike& spike, std::int64_t startNs, const KernelSymbols& symbols);

private:
    EventFormat m_waking;
    EventFormat m_stack;
};

} // namespace latlab::agent
