// Evidence for spikes from the trace. Its buffers wrap around, and are read only after a spike.
#include "agent/common/util/text.h"
#include "agent/spikes/event_decoder.h"
#include "agent/spikes/excerpt.h"
#include "agent/spikes/spike_source.h"
#include "agent/system/files.h"
#include "agent/trace/ring.h"

#include <fcntl.h>
#include <sched.h>

namespace latlab::agent {
namespace {

/// A trace instance, with a TraceMemory for each CPU.
struct Recorder {
    Recorder(Tracing& tracing, const char* role, const CpuList& cpus, std::size_t wantedKib)
        : instance(tracing.addInstance(role)),
          onOff(open(systemPath(instance.path() + "/tracing_on").c_str(), O_WRONLY | O_CLOEXEC)),
          kib(instance.prepareBuffers(cpus, wantedKib)) {}

    /// Call it last, since the kernel refuses to change the tracer while a buffer is open.
    void start(const CpuList& cpus) {
        for (const int cpu : cpus) {
            memories.try_emplace(cpu, instance, cpu, kib);
        }
        instance.set("tracing_on", "1");
    }

    TraceInstance instance;
    Descriptor onOff;
    std::size_t kib;
    std::map<int, TraceMemory> memories;
};

/// Records a stack for each wake-up on a busy CPU. It has its own instance, because the option
/// covers all events, and because a trigger would write into the top instance before Linux 6.4.
class StackRecorder : public Recorder {
public:
    StackRecorder(Tracing& tracing, const CpuList& cpus, const std::string& waiters)
        : Recorder(tracing, "-stacks", cpus, 512),
          m_waking(
              instance.enable(wakingEventOf(instance), "common_pid != 0 && (" + waiters + ')')),
          m_stack(instance.format("ftrace/kernel_stack")), m_woken(m_waking.field("pid")),
          m_depth(m_stack.field("size")), m_frames(m_stack.field("caller")) {
        instance.set("options/stacktrace", "1");
    }

    std::vector<std::string> recall(const Spike& spike, std::int64_t startNs,
                                    const KernelSymbols& symbols) {
        const std::int64_t fromNs = startNs + spike.startNs();
        const std::int64_t toNs = startNs + spike.atNs;
        TraceMemory& memory = memories.at(spike.cpu);
        bool wanted = false;
        for (const TraceRecord& record : memory.recall(fromNs, toNs)) {
            if (wanted && record.type() == m_stack.type()) {
                return namesIn(record, memory.longBytes(), symbols);
            }
            wanted = record.type() == m_waking.type() && record.timeNs >= fromNs &&
                     record.timeNs <= toNs && record.small(m_woken) == spike.task;
        }
        return {};
    }

private:
    [[nodiscard]] std::vector<std::string> namesIn(const TraceRecord& record, std::size_t longBytes,
                                                   const KernelSymbols& symbols) const {
        std::vector<std::string> names;
        for (int i = 0; i < std::min(record.small(m_depth), 64); ++i) {
            const std::string name = symbols.nameAt(static_cast<std::uint64_t>(
                record.number({m_frames.offset + i * longBytes, longBytes})));
            names.push_back(name.empty() ? "?" : name);
        }
        return std::ranges::count(names, "?") == std::ssize(names) ? decltype(names)() : names;
    }

    EventFormat m_waking;
    EventFormat m_stack;
    TraceField m_woken;
    TraceField m_depth;
    TraceField m_frames;
};

/// The trace gives neither a task's policy nor an idle state's name, so add them here.
void annotate(TraceEvent& event, int cpu) {
    using Kind = TraceEvent::Kind;
    if ((event.kind == Kind::SwitchIn || event.kind == Kind::SwitchOut) &&
        event.value < firstNormalPriority) {
        const int policy =
            sched_getscheduler(event.kind == Kind::SwitchIn ? event.id : event.task) &
            ~SCHED_RESET_ON_FORK;
        event.flags |= policy == SCHED_FIFO ? TraceEvent::Fifo
                       : policy == SCHED_RR ? TraceEvent::RoundRobin
                                            : 0;
    } else if (event.kind == Kind::IdleEntry) {
        const std::string state = "/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
                                  "/cpuidle/state" + std::to_string(event.id);
        event.name = printable(readText(state + "/name").value_or(""), 40);
        event.value = static_cast<int>(readInteger(state + "/latency").value_or(0));
    }
}

class TraceSource : public SpikeSource {
public:
    TraceSource(Tracing& tracing, const CpuList& cpus, const Settings& settings,
                const std::string& waiters)
        : m_events(tracing, "-spikes", cpus, settings.get(key::explainFunctions) ? 16384 : 4096),
          m_decoder(m_events.instance, m_symbols, settings.get(key::explainFunctions)),
          // Calls fill many pages between the events that tell what the CPU was doing.
          m_pagesBefore(settings.get(key::explainFunctions) ? 400 : 4) {
        if (settings.get(key::explainStacks) &&
            exists(m_events.instance.path() + "/options/stacktrace")) {
            m_stacks.emplace(tracing, cpus, waiters).start(cpus);
        }
        m_events.start(cpus);
    }

    void begin(std::int64_t startNs, const std::vector<pid_t>& /*workers*/) override {
        m_startNs = startNs;
    }

    [[nodiscard]] bool isShortLived() const override { return true; }

    [[nodiscard]] std::array<int, 2> switches() const override {
        return {m_events.onOff.get(), m_stacks ? m_stacks->onOff.get() : -1};
    }

    void fillIn(Spike& spike, const std::string& threadName) override {
        const auto memory = m_events.memories.find(spike.cpu);
        if (memory == m_events.memories.end()) {
            return;
        }
        const std::int64_t fromNs = m_startNs + spike.startNs();
        const std::int64_t toNs = m_startNs + spike.atNs;
        const std::vector<TraceRecord> records = memory->second.recall(fromNs, toNs, m_pagesBefore);
        m_symbols.refresh();
        std::vector<TraceEvent> events;
        for (const TraceRecord& record : records) {
            m_decoder.decode(record, events);
        }
        spike.task = spike.task != 0 ? spike.task : waiterIn(events, threadName, fromNs, toNs);
        spike.events = excerptOf(std::move(events), fromNs, toNs);
        for (TraceEvent& event : spike.events) {
            event.atNs -= m_startNs;
            annotate(event, spike.cpu);
        }
        if (m_stacks) {
            spike.stack = m_stacks->recall(spike, m_startNs, m_symbols);
        }
    }

private:
    KernelSymbols m_symbols;
    Recorder m_events;
    EventDecoder m_decoder;
    std::ptrdiff_t m_pagesBefore;
    std::optional<StackRecorder> m_stacks;
    std::int64_t m_startNs = 0;
};

} // namespace

std::unique_ptr<SpikeSource> traceSource(Tracing& tracing, const CpuList& cpus,
                                         const Settings& settings, const std::string& waiters) {
    return std::make_unique<TraceSource>(tracing, cpus, settings, waiters);
}

} // namespace latlab::agent
