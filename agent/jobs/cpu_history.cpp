#include "agent/jobs/cpu_history.h"

namespace latlab::agent {

bool Occupant::isRoutineIrq() const {
    const std::string_view text = name.data();
    return kind == Kind::Irq &&
           (text == "local_timer" || text == "arch_timer" || text == "reschedule" || text == "ipi");
}

[[gnu::always_inline]] inline void CpuHistory::open(std::int64_t atNs, const Occupant& occupant) {
    const std::int64_t startNs = m_count == 0 ? atNs : std::max(atNs, at(m_count - 1).startNs);
    if (m_count < maxSegments) {
        m_segments.emplace_back();
    }
    m_segments[m_count % maxSegments] = {startNs, occupant};
    m_count = m_count + 1 == 3 * maxSegments ? 2 * maxSegments : m_count + 1;
}

/// The task ran since before the trace began, and only now has a name.
void CpuHistory::nameFirstTask(const KernelEvent& event) {
    m_task = Occupant::of(Occupant::Kind::Task, event.name, event.task, event.value);
    for (Segment& segment : m_segments) {
        if (segment.occupant.kind == Occupant::Kind::Task && segment.occupant.name[0] == 0) {
            segment.occupant = m_task;
        }
    }
}

void CpuHistory::take(const KernelEvent& event) {
    using Kind = TraceEvent::Kind;
    const auto enter = [&](const Occupant& interrupt) {
        if (m_depth < m_interrupts.size()) {
            open(event.atNs, m_interrupts[m_depth++] = interrupt);
        }
    };
    switch (event.kind) {
    case Kind::SwitchOut:
        if (m_task.name[0] == 0 && m_task.task == 0) {
            nameFirstTask(event);
        }
        break;
    case Kind::SwitchIn: // PREEMPT_RT can preempt a softirq, whose rest then counts for its task
        m_depth = 0;
        m_task = Occupant::of(Occupant::Kind::Task, event.name, event.id, event.value);
        open(event.atNs, m_task);
        break;
    case Kind::Timer: // on x86, its first timer stands for the start of the timer's interrupt
        if (m_seesTimerExits && (event.flags & TraceEvent::InIrq) != 0 &&
            (m_depth == 0 || m_interrupts[m_depth - 1].kind != Occupant::Kind::Irq)) {
            enter({0, 0, Occupant::Kind::Irq, {"local_timer"}});
        }
        break;
    case Kind::IrqEntry:
    case Kind::SoftirqEntry:
        enter(Occupant::of(event.kind == Kind::IrqEntry ? Occupant::Kind::Irq
                                                        : Occupant::Kind::Softirq,
                           event.name));
        break;
    case Kind::IrqExit:
    case Kind::SoftirqExit:
        m_seesTimerExits = m_seesTimerExits || event.name == "local_timer";
        if (m_depth > 0 && (m_interrupts[m_depth - 1].kind == Occupant::Kind::Irq) ==
                               (event.kind == Kind::IrqExit)) {
            --m_depth;
            open(event.atNs, m_depth == 0 ? m_task : m_interrupts[m_depth - 1]);
        }
        break;
    default:
        break;
    }
}

} // namespace latlab::agent
