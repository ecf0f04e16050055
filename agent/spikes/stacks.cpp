#include "agent/spikes/stacks.h"

#include "agent/system/clock.h"
#include "agent/system/files.h"
#include <algorithm>
#include <fcntl.h>

namespace latlab::agent {
namespace {

constexpr std::size_t maxFrameCount = 64;

/// Empty if none of them has a name.
std::vector<std::string> frameNames(const std::vector<std::uint64_t>& frames,
                                    const KernelSymbols& symbols) {
    std::vector<std::string> names;
    for (const std::uint64_t frame : frames) {
        const std::string name = symbols.nameAt(frame);
        names.push_back(name.empty() ? "?" : name);
    }
    return std::ranges::count(names, "?") == std::ssize(names) ? decltype(names)() : names;
}

} // namespace

TraceRecorder::TraceRecorder(Tracing& tracing, const char* role, const CpuList& cpus,
                             std::size_t wantedKib)
    : instance(tracing.addInstance(role)),
      onOff(open(systemPath(instance.path() + "/tracing_on").c_str(), O_WRONLY | O_CLOEXEC)),
      kib(instance.prepareBuffers(cpus, wantedKib)) {}

void TraceRecorder::start(const CpuList& cpus) {
    for (const int cpu : cpus) {
        memories.try_emplace(cpu, instance, cpu, kib);
    }
    instance.set("tracing_on", "1");
}

LateStacks::LateStacks(const std::vector<CpuList>& threads) {
    perf_event_attr alarm =
        softwareEvent(PERF_COUNT_SW_CPU_CLOCK,
                      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN, alarmOffNs);
    alarm.exclude_callchain_user = 1;
    for (const CpuList& cpus : threads) {
        std::vector<int>& own = m_alarms.emplace_back();
        for (const int cpu : cpus) {
            own.resize(static_cast<std::size_t>(cpu) + 1, -1);
            Descriptor event = openPerfEvent(alarm, cpu);
            own.back() = event.get();
            if (m_rings.contains(cpu)) {
                m_rings.at(cpu).attach(m_events.emplace_back(std::move(event)));
            } else {
                m_rings.try_emplace(cpu, std::move(event), 32);
            }
        }
    }
}

void LateStacks::gather() {
    for (auto& [cpu, ring] : m_rings) {
        // The fields are the process, the thread, the time, the depth and the frames.
        ring.drain([this, cpu = cpu](std::string_view fields) {
            Sample sample{cpu,
                          {valueAt<std::int64_t>(fields, 8), valueAt<std::int32_t>(fields, 4)}};
            for (std::size_t at = 24; at < fields.size() && sample.frames.size() < maxFrameCount;
                 at += 8) {
                if (const auto frame = valueAt<std::uint64_t>(fields, at);
                    frame < PERF_CONTEXT_MAX) {
                    sample.frames.push_back(frame);
                }
            }
            m_samples.push_back(std::move(sample));
        });
    }
    while (m_samples.size() > 256 * m_rings.size()) {
        m_samples.pop_front();
    }
}

void LateStacks::fillIn(Spike& spike, std::int64_t startNs, const KernelSymbols& symbols) {
    gather();
    const auto first = std::ranges::find_if(m_samples, [&](const Sample& sample) {
        const std::int64_t atNs = sample.taken.atNs - startNs;
        return sample.cpu == spike.cpu && atNs >= spike.startNs() && atNs <= spike.atNs;
    });
    if (first != m_samples.end()) {
        spike.stack = frameNames(first->frames, symbols);
        if (spike.stack.size() == first->frames.size()) { // or it would read as user space
            spike.lateStack = {first->taken.atNs - startNs, first->taken.task};
        }
    }
}

WakeupStacks::WakeupStacks(Tracing& tracing, const CpuList& cpus, const std::string& waiters)
    : TraceRecorder(tracing, "-stacks", cpus, 512),
      m_waking(instance.enable(wakingEventOf(instance),
                               "common_pid != 0 && common_flags & 8 && (" + waiters + ')')),
      m_stack(instance.format("ftrace/kernel_stack")) {
    instance.set("options/stacktrace", "1");
    start(cpus);
}

void WakeupStacks::fillIn(Spike& spike, std::int64_t startNs, const KernelSymbols& symbols) {
    const std::int64_t fromNs = startNs + spike.startNs();
    const std::int64_t toNs = startNs + spike.atNs;
    const TraceField woken = m_waking.field("pid");
    TraceMemory& memory = memories.at(spike.cpu);
    bool wanted = false;
    for (const TraceRecord& record : memory.recall(fromNs, toNs)) {
        if (wanted && record.type() == m_stack.type()) {
            std::vector<std::uint64_t> frames(
                std::min<std::size_t>(record.small(m_stack.field("size")), maxFrameCount));
            TraceField field{m_stack.field("caller").offset, memory.longBytes()};
            for (std::uint64_t& frame : frames) {
                frame = static_cast<std::uint64_t>(record.number(field));
                field.offset += field.size;
            }
            spike.stack = frameNames(frames, symbols);
            return;
        }
        wanted = record.type() == m_waking.type() && record.timeNs >= fromNs &&
                 record.timeNs <= toNs && record.small(woken) == spike.task;
    }
}

} // namespace latlab::agent
