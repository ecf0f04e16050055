// What one CPU has been doing lately.
#pragma once

#include "agent/trace/kernel_events.h"
#include <algorithm>

namespace latlab::agent {

/// A task, an interrupt or a softirq that has the CPU.
struct Occupant {
    using Kind = JobTrace::Span::Kind;

    int task = 0; ///< Zero for the idle task, and for an interrupt or a softirq.
    std::int16_t priority = 0;
    Kind kind = Kind::Task;
    std::array<char, 25> name{}; ///< Untrusted. It ends at its first zero.

    static Occupant of(Kind kind, std::string_view name, int task = 0, int priority = 0) {
        constexpr std::size_t taskNameBytes = 16; // copying a known size takes two instructions
        Occupant occupant{task, static_cast<std::int16_t>(priority), kind};
        if (name.size() == taskNameBytes) {
            std::memcpy(occupant.name.data(), name.data(), taskNameBytes);
        } else {
            name.copy(occupant.name.data(), occupant.name.size() - 1);
        }
        return occupant;
    }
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

    /// Takes the switches, interrupts, softirqs and timers.
    void take(const KernelEvent& event);

    /// The task that runs, under any interrupt.
    [[nodiscard]] const Occupant& task() const { return m_task; }
    /// Null if nothing is known yet.
    [[nodiscard]] const Segment* latest() const {
        return m_count == 0 ? nullptr : &at(m_count - 1);
    }

    /// Calls `visit(occupant, startNs, endNs)` in the order of time. Returns the time from which
    /// the history covers the range.
    std::int64_t walk(std::int64_t fromNs, std::int64_t toNs, auto visit) const {
        std::size_t number = m_count;
        while (number > m_count - m_segments.size() && at(--number).startNs > fromNs) {
        }
        const std::int64_t knownNs =
            m_count == 0 ? toNs : std::clamp(at(number).startNs, fromNs, toNs);
        for (std::int64_t atNs = knownNs; atNs < toNs; ++number) {
            const std::int64_t endNs =
                number + 1 == m_count ? toNs : std::min(at(number + 1).startNs, toNs);
            if (endNs > atNs) {
                visit(at(number).occupant, atNs, endNs);
                atNs = endNs;
            }
        }
        return knownNs;
    }

private:
    void nameFirstTask(const KernelEvent& event);
    void open(std::int64_t atNs, const Occupant& occupant);

    [[nodiscard]] const Segment& at(std::size_t number) const {
        return m_segments[number % maxSegments];
    }

    static constexpr std::size_t maxSegments = 16'384;
    std::vector<Segment> m_segments; ///< A ring.
    std::size_t m_count = 0;         ///< Of the segments so far, less some whole turns of the ring.
    Occupant m_task;
    std::array<Occupant, 4> m_interrupts{}; ///< The innermost is last.
    std::size_t m_depth = 0;
    bool m_seesTimerExits = false; ///< Some hypervisors' timer interrupts have no events.
};

} // namespace latlab::agent
