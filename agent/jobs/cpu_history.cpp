#include "agent/jobs/cpu_history.h"

namespace latlab::agent {

Occupant Occupant::of(Kind kind, std::string_view name, int task, int priority) {
    Occupant occupant{task, static_cast<std::int16_t>(priority), kind};
    name.copy(occupant.name.data(), occupant.name.size() - 1);
    return occupant;
}

bool Occupant::isRoutineIrq() const {
    const std::string_view text = name.data();
    return kind == Kind::Irq &&
           (text == "local_timer" || text == "arch_timer" || text == "reschedule" || text == "ipi");
}

void CpuHistory::open(std::int64_t atNs, const Occupant& occupant) {
    constexpr std::size_t maxSegments = 16'384;
    if (m_segments.size() == maxSegments) {
        m_segments.pop_front();
    }
    m_segments.push_back(
        {m_segments.empty() ? atNs : std::max(atNs, m_segments.back().startNs), occupant});
}

void CpuHistory::take(const KernelEvent& event) {
    using Kind = TraceEvent::Kind;
    constexpr std::size_t maxDepth = 4;
    if (event.kind == Kind::SwitchIn) {
        // PREEMPT_RT can preempt a softirq. The rest of it then counts for its task.
        m_interrupts.clear();
        m_task = Occupant::of(Occupant::Kind::Task, event.name, event.id, event.value);
        open(event.atNs, m_task);
    } else if (event.kind == Kind::SwitchOut && m_task.task != event.task) {
        // The task ran since before the trace began, and only now has a name.
        m_task = Occupant::of(Occupant::Kind::Task, event.name, event.task, event.value);
        for (Segment& segment : m_segments) {
            segment.occupant =
                segment.occupant.kind == Occupant::Kind::Task && segment.occupant.name[0] == 0
                    ? m_task
                    : segment.occupant;
        }
    } else if ((event.kind == Kind::IrqEntry || event.kind == Kind::SoftirqEntry) &&
               m_interrupts.size() < maxDepth) {
        const auto kind =
            event.kind == Kind::IrqEntry ? Occupant::Kind::Irq : Occupant::Kind::Softirq;
        open(event.atNs, m_interrupts.emplace_back(Occupant::of(kind, event.name)));
    } else if ((event.kind == Kind::IrqExit || event.kind == Kind::SoftirqExit) &&
               !m_interrupts.empty()) {
        m_interrupts.pop_back();
        open(event.atNs, m_interrupts.empty() ? m_task : m_interrupts.back());
    }
}

} // namespace latlab::agent
