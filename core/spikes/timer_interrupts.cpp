#include "core/spikes/timer_interrupts.h"

#include "core/spikes/stack.h"
#include <algorithm>
#include <utility>

namespace latlab {
namespace {

class InterruptMarker {
public:
    explicit InterruptMarker(const Spike& spike) : m_spike(spike) {}

    std::vector<TraceEvent> marked() {
        for (const TraceEvent& event : m_spike.events) {
            if (m_timer != nullptr && !continues(event)) {
                close(event);
            }
            follow(event);
            m_events.push_back(event);
        }
        return std::move(m_events);
    }

private:
    using Kind = TraceEvent::Kind;
    static constexpr std::int64_t longestStepNs = 50'000;

    [[nodiscard]] bool continues(const TraceEvent& event) const {
        const TraceEvent& last = m_events.back();
        const bool isSoon = event.atNs - last.atNs <= longestStepNs;
        if ((event.flags & TraceEvent::InIrq) == 0 ||
            (event.kind != Kind::Timer && event.kind != Kind::Waking)) {
            return false;
        }
        if (event.kind == Kind::Waking || event.id == m_timer->id) {
            return isSoon || event.kind == Kind::Timer;
        }
        // The waiter's timer became due while another timer's function ran, and the kernel began a
        // second pass. A stack that ends a section with interrupts off says that it was not so.
        return last.kind == Kind::Timer && !m_isWoken && event.atNs > m_spike.startNs() &&
               (isSoon || (!isRoutineTimer(last.name) && !endsIrqsOff(m_spike.stack)));
    }

    /// The next event shows whether the interrupt has asked the task to leave the CPU.
    void close(const TraceEvent& next) {
        const TraceEvent& last = m_events.back();
        const bool mustLeave = next.kind == Kind::SwitchOut
                                   ? next.id == 1
                                   : (next.flags & TraceEvent::NeedsResched) != 0;
        const bool lastsUntilNext =
            last.kind == Kind::Timer && next.atNs - last.atNs <= longestStepNs;
        m_events.push_back({lastsUntilNext ? next.atNs : last.atNs, Kind::IrqExit,
                            static_cast<std::uint16_t>(TraceEvent::InIrq |
                                                       (mustLeave ? TraceEvent::NeedsResched : 0)),
                            last.task});
        m_timer = nullptr;
    }

    void follow(const TraceEvent& event) {
        if (event.kind == Kind::IrqEntry || event.kind == Kind::IrqExit) {
            m_depth = std::max(m_depth + (event.kind == Kind::IrqEntry ? 1 : -1), 0);
        } else if (event.kind == Kind::SwitchIn || event.kind == Kind::Lost) {
            m_depth = 0;
        } else if (event.kind == Kind::Waking) {
            m_isWoken = m_isWoken || (event.id == m_spike.task && event.atNs >= m_spike.startNs());
        } else if (event.kind == Kind::Timer && m_depth == 0 &&
                   (event.flags & TraceEvent::InIrq) != 0) {
            if (std::exchange(m_timer, &event) == nullptr) {
                m_events.push_back(
                    {event.atNs, Kind::IrqEntry, event.flags, event.task, -1, 0, "local_timer"});
            }
        }
    }

    const Spike& m_spike;
    std::vector<TraceEvent> m_events;
    const TraceEvent* m_timer = nullptr; ///< The last one of the interrupt that is open.
    int m_depth = 0;
    bool m_isWoken = false;
};

} // namespace

bool isRoutineTimer(const std::string& function) {
    return function.empty() || function == "hrtimer_wakeup" || function == alarmFunction ||
           function.starts_with("tick_");
}

Spike withTimerInterrupts(Spike spike) {
    spike.events = InterruptMarker(spike).marked();
    return spike;
}

} // namespace latlab
