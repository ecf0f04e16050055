#include "core/spikes/trace_segments.h"

#include "core/spikes/timer_interrupts.h"

#include <algorithm>
#include <map>

namespace latlab {
namespace {

using EventKind = TraceEvent::Kind;

class CpuFollower {
public:
    explicit CpuFollower(const Spike& spike) : m_spike(spike) {
        for (const TraceEvent& event : spike.events) {
            if (event.kind != EventKind::Call) {
                m_events.push_back(&event);
            }
        }
    }

    std::vector<TraceSegment> segments() {
        std::vector<TraceSegment> all;
        const std::int64_t firstNs = m_events.empty() ? m_spike.atNs : m_events.front()->atNs;
        if (firstNs > m_spike.startNs()) {
            all.push_back({m_spike.startNs(), firstNs});
        }
        for (std::size_t i = 0; i < m_events.size(); ++i) {
            const TraceEvent& event = *m_events[i];
            const TraceEvent* next = i + 1 < m_events.size() ? m_events[i + 1] : nullptr;
            take(event);
            TraceSegment& segment = all.emplace_back(TraceSegment{
                event.atNs, next != nullptr ? next->atNs : std::max(event.atNs, m_spike.atNs)});
            if (event.kind != EventKind::Lost) {
                segment.opening = &event;
                segment.closing = next;
                describe(segment, i);
            }
        }
        return all;
    }

private:
    void take(const TraceEvent& event) {
        switch (event.kind) {
        case EventKind::SwitchIn:
            m_switchedIn = &event;
            m_task.reset();
            m_irqs.clear();
            m_sleep = nullptr;
            break;
        case EventKind::IrqEntry:
            m_irqs.emplace_back(event.name, "");
            m_sleep = nullptr;
            break;
        case EventKind::IrqExit:
            m_irqs.resize(m_irqs.size() - (m_irqs.empty() ? 0 : 1));
            break;
        case EventKind::Timer:
            if (!m_irqs.empty()) {
                m_irqs.back().second = event.name == alarmFunction  ? " (taking the stack)"
                                       : isRoutineTimer(event.name) ? ""
                                                                    : " (" + event.name + ')';
            }
            break;
        case EventKind::SoftirqEntry: // it belongs to a task, since PREEMPT_RT can preempt it
            m_softirqs[event.task] = event.name;
            break;
        case EventKind::SoftirqExit:
            m_softirqs.erase(event.task);
            break;
        case EventKind::IdleEntry:
        case EventKind::IdleExit:
            m_sleep = event.kind == EventKind::IdleEntry ? &event : nullptr;
            break;
        case EventKind::Lost:
            m_irqs.clear();
            m_softirqs.clear();
            m_task.reset();
            m_sleep = nullptr;
            break;
        default:
            break;
        }
    }

    [[nodiscard]] const TraceEvent* following(std::size_t position, EventKind kind) const {
        const auto found =
            std::ranges::find(m_events.begin() + static_cast<std::ptrdiff_t>(position),
                              m_events.end(), kind, &TraceEvent::kind);
        return found == m_events.end() ? nullptr : *found;
    }

    /// A task that inherits a priority, or drops its own, counts with the higher of the two.
    [[nodiscard]] TracedTask runningAt(std::size_t position, int id) const {
        const TraceEvent* in =
            m_switchedIn != nullptr && m_switchedIn->id == id ? m_switchedIn : nullptr;
        const TraceEvent* out = following(position, EventKind::SwitchOut);
        out = out != nullptr && out->task == id ? out : nullptr;
        const TraceEvent* best =
            in == nullptr || (out != nullptr && out->value < in->value) ? out : in;
        if (id == 0 || best == nullptr) {
            return taskIn(m_spike, id);
        }
        return {id, (out != nullptr ? out : in)->name, best->value, best->flags};
    }

    void describe(TraceSegment& segment, std::size_t position) {
        const TraceEvent& event = *segment.opening;
        const int id = event.kind == EventKind::SwitchIn ? event.id : event.task;
        if (!m_task || m_task->id != id) {
            m_task = runningAt(position, id);
        }
        segment.task = *m_task;
        if (m_switchedIn != nullptr && m_switchedIn->id == id) {
            segment.switchedInNs = m_switchedIn->atNs;
        }
        segment.irq = m_irqs.empty() ? "" : m_irqs.back().first + m_irqs.back().second;
        segment.sleep = m_sleep;
        // A softirq that began before the first event shows in the flags, and is named at its end.
        if (!m_softirqs.contains(id) && (event.flags & TraceEvent::InSoftirq) != 0 &&
            event.kind != EventKind::SoftirqExit && event.kind != EventKind::SwitchIn) {
            if (const TraceEvent* exit = following(position, EventKind::SoftirqExit);
                exit != nullptr && exit->task == id) {
                m_softirqs[id] = exit->name;
            }
        }
        segment.softirq = m_softirqs.contains(id) ? m_softirqs.at(id) : "";
    }

    const Spike& m_spike;
    std::vector<const TraceEvent*> m_events;
    const TraceEvent* m_switchedIn = nullptr;
    const TraceEvent* m_sleep = nullptr;
    std::optional<TracedTask> m_task;
    std::vector<std::pair<std::string, std::string>> m_irqs; ///< With the timer that each serves.
    std::map<int, std::string> m_softirqs;
};

} // namespace

std::string TracedTask::priorityText() const {
    if (!priority || id == 0) {
        return {};
    }
    if (*priority < 0 || *priority >= firstNormalPriority) {
        return *priority < 0 ? "deadline" : "normal";
    }
    return ((flags & TraceEvent::Fifo) != 0         ? "FIFO "
            : (flags & TraceEvent::RoundRobin) != 0 ? "RR "
                                                    : "priority ") +
           std::to_string(firstNormalPriority - 1 - *priority);
}

std::vector<TraceSegment> segmentsOf(const Spike& spike) {
    return CpuFollower(spike).segments();
}

TracedTask taskIn(const Spike& spike, int id) {
    if (id == 0) {
        return {0, "idle"};
    }
    TracedTask task{id, "task " + std::to_string(id)};
    for (const TraceEvent& event : spike.events) {
        const bool namesIt =
            event.kind == EventKind::SwitchOut
                ? event.task == id
                : (event.kind == EventKind::SwitchIn || event.kind == EventKind::Waking) &&
                      event.id == id;
        if (namesIt && (event.atNs <= spike.atNs || !task.priority)) {
            task = {id, event.name, event.value,
                    static_cast<std::uint16_t>(task.flags | event.flags)};
        }
    }
    return task;
}

} // namespace latlab
