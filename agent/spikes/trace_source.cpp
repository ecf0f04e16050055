// Evidence for spikes from the trace. Its buffers wrap around, and are read only after a spike.
#include "agent/common/util/text.h"
#include "agent/spikes/excerpt.h"
#include "agent/spikes/spike_source.h"
#include "agent/spikes/stacks.h"
#include "agent/system/files.h"
#include "agent/trace/kernel_events.h"

#include <sched.h>

namespace latlab::agent {
namespace {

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

std::optional<LateStacks> lateStacksOn(const std::vector<CpuList>& cpus) {
    try {
        return cpus.empty() ? std::nullopt : std::optional<LateStacks>(cpus);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

class TraceSource : public SpikeSource {
public:
    TraceSource(Tracing& tracing, const CpuList& cpus, const Settings& settings,
                const SpikeWaiters& waiters)
        : m_events(tracing, "-spikes", cpus, settings.get(key::explainFunctions) ? 16384 : 4096),
          m_lateStacks(settings.get(key::explainStacks) ? lateStacksOn(waiters.alarmCpus)
                                                        : std::nullopt),
          // Each event between the timer and the waiter adds to every sample. An idle state
          // explains something only if it declares a latency. The alarm's event has the flags that
          // the end of the timer's interrupt would give.
          m_decoder(m_events.instance,
                    {.idleStates = exists("/sys/devices/system/cpu/cpu" +
                                          std::to_string(cpus.front()) + "/cpuidle/state0"),
                     .timerEntry = !m_lateStacks || settings.get(key::explainFunctions),
                     .timerExit = !m_lateStacks || settings.get(key::explainFunctions),
                     .calls = settings.get(key::explainFunctions)}),
          // Calls fill many pages between the events that tell what the CPU was doing.
          m_pagesBefore(settings.get(key::explainFunctions) ? 400 : 4) {
        if (settings.get(key::explainStacks) && !m_lateStacks &&
            exists(m_events.instance.path() + "/options/stacktrace")) {
            m_wakeupStacks.emplace(tracing, cpus, waiters.filter);
        }
        m_events.start(cpus);
    }

    [[nodiscard]] std::span<const std::vector<int>> alarms() const override {
        return m_lateStacks ? m_lateStacks->alarms() : std::span<const std::vector<int>>();
    }

    void closeSlice() override {
        if (m_lateStacks) {
            m_lateStacks->gather();
        }
    }

    void begin(std::int64_t startNs, const std::vector<pid_t>& /*workers*/) override {
        m_startNs = startNs;
    }

    [[nodiscard]] bool isShortLived() const override { return true; }

    [[nodiscard]] std::array<int, 2> switches() const override {
        return {m_events.onOff.get(), m_wakeupStacks ? m_wakeupStacks->onOff.get() : -1};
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
            if (record.bytes.empty()) {
                events.push_back({record.timeNs, TraceEvent::Kind::Lost});
                continue;
            }
            m_decoder.decode(record, [&](const KernelEvent& event) {
                events.push_back({event.atNs, event.kind, event.flags, event.task, event.id,
                                  event.value,
                                  event.function != 0 ? m_symbols.nameAt(event.function)
                                                      : printable(untilZero(event.name), 60)});
            });
        }
        spike.task = spike.task != 0 ? spike.task : waiterIn(events, threadName, fromNs, toNs);
        spike.events = excerptOf(std::move(events), fromNs, toNs);
        for (TraceEvent& event : spike.events) {
            event.atNs -= m_startNs;
            annotate(event, spike.cpu);
        }
        if (m_lateStacks) {
            m_lateStacks->fillIn(spike, m_startNs, m_symbols);
        } else if (m_wakeupStacks) {
            m_wakeupStacks->fillIn(spike, m_startNs, m_symbols);
        }
    }

private:
    KernelSymbols m_symbols;
    TraceRecorder m_events;
    std::optional<LateStacks> m_lateStacks;
    KernelEvents m_decoder;
    std::ptrdiff_t m_pagesBefore;
    std::optional<WakeupStacks> m_wakeupStacks;
    std::int64_t m_startNs = 0;
};

} // namespace

std::unique_ptr<SpikeSource> traceSource(Tracing& tracing, const CpuList& cpus,
                                         const Settings& settings, const SpikeWaiters& waiters) {
    return std::make_unique<TraceSource>(tracing, cpus, settings, waiters);
}

} // namespace latlab::agent
