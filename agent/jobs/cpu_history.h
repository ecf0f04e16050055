// What one CPU has been doing lately.
#pragma once

#include "agent/trace/kernel_events.h"
#include <algorithm>
#include <deque>

namespace latlab::agent {

/// A task, an interrupt or a softirq that has the CPU.
struct Occupant {
    using Kind = JobTrace::Span::Kind;

    int task = 0; ///< Zero for the idle task, and for an interrupt or a softirq.
    std::int16_t priority = 0;
    Kind kind = Kind::Task;
    std::array<char, 25> name{}; ///< Untrusted. It ends with a zero.

    static Occupant of(Kind kind, std::string_view name, int task = 0, int priority = 0);
    [[nodiscard]] bool isIdle() const { return kind == Kind::Task && task == 0; }
    /// The CPU's own timer, or a request to reschedule.
    [[nodiscard]] bool isRoutineIrq() const;
};

class CpuHistory {
public:
    struct Segment {
        std::int64_t startNs;
        Occupant occupant;
    };

    /// Takes the switches, interrupts and softirqs.
    void take(const KernelEvent& event);

    /// The task that runs, under any interrupt.
    [[nodiscard]] const Occupant& task() const { return m_task; }
    /// Null if nothing is known yet.
    [[nodiscard]] const Segment* latest() const {
        return m_segments.empty() ? nullptr : &m_segments.back();
    }

    /// Calls `visit(occupant, startNs, endNs)` in the order of time. Returns the time from which
    /// the history covers the range.
    std::int64_t walk(std::int64_t fromNs, std::int64_t toNs, auto visit) const {
        auto segment = m_segments.end();
        while (segment != m_segments.begin() && (--segment)->startNs > fromNs) {
        }
        const std::int64_t knownNs =
            segment == m_segments.end() ? toNs : std::clamp(segment->startNs, fromNs, toNs);
        for (std::int64_t atNs = knownNs; atNs < toNs;) {
            const Occupant& occupant = segment->occupant;
            const std::int64_t endNs =
                ++segment == m_segments.end() ? toNs : std::min(segment->startNs, toNs);
            if (endNs > atNs) {
                visit(occupant, atNs, endNs);
                atNs = endNs;
            }
        }
        return knownNs;
    }

private:
    void open(std::int64_t atNs, const Occupant& occupant);

    std::deque<Segment> m_segments;
    Occupant m_task;
    std::vector<Occupant> m_interrupts; ///< The innermost is last.
};

} // namespace latlab::agent
