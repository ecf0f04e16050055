// Enables and decodes the events that tell what each CPU does: switches, wake-ups, interrupts,
// timers and idle states.
#pragma once

#include "agent/common/wire/spike.h"
#include "agent/trace/instance.h"
#include <functional>

namespace latlab::agent {

/// The members are those of a TraceEvent, with the time on the monotonic clock.
struct KernelEvent {
    std::int64_t atNs = 0;
    TraceEvent::Kind kind = TraceEvent::Kind::Lost;
    std::uint16_t flags = 0;
    int task = 0;
    int id = 0;
    int value = 0;
    std::string_view name{};    ///< Untrusted. It ends at any zero byte, and lies in the record.
    std::uint64_t function = 0; ///< Of a timer or a call.
    std::int64_t timer = 0;
    std::int64_t timerNowNs = 0; ///< On the timer's own clock.
};

class KernelEvents {
public:
    struct Choice {
        const TraceInstance* wakingsIn = nullptr; ///< Another instance, for the wake-ups.
        bool idleStates = false;
        bool timerEntry = false; ///< Of x86's timer interrupt, as is the next.
        bool timerExit = true;
        bool calls = false;
    };

    /// It needs the scheduler's, interrupt and timer events, and takes the rest where they exist.
    KernelEvents(const TraceInstance& instance, const Choice& choice);

    /// Passes on what the record stands for. Returns false if it is none of these events.
    bool decode(const TraceRecord& record, auto take) const {
        const Layout* layout = layoutOf(record);
        if (layout != nullptr) {
            take(read(record, *layout));
            if (layout->hasSecond) {
                take(read(record, *(layout + 1)));
            }
        }
        return layout != nullptr;
    }

private:
    /// Where a record keeps the members of an event. A field of no size reads as zero.
    struct Layout {
        TraceEvent::Kind kind;
        TraceField id{};
        TraceField value{};
        TraceField name{};
        TraceField function{};
        TraceField timer{};
        TraceField timerNow{};
        TraceField earlierBy{};
        std::string_view fixedName{}; ///< Of an interrupt that has no number.
        bool hasSecond = false;       ///< The record stands for the next layout's event too.
    };

    [[nodiscard]] const Layout* layoutOf(const TraceRecord& record) const {
        const auto type = static_cast<std::size_t>(record.type());
        return type < m_positions.size() && m_positions[type] != 0
                   ? &m_layouts[m_positions[type] - 1]
                   : nullptr;
    }
    [[nodiscard]] KernelEvent read(const TraceRecord& record, const Layout& layout) const;
    void add(const EventFormat& format, const Layout& layout);
    void addScheduler(const TraceInstance& instance, const TraceInstance& wakingsIn);
    void addInterrupts(const TraceInstance& instance);
    void addCpusOwn(const TraceInstance& instance, const Choice& choice);

    std::int64_t m_sleepingStates;
    std::vector<Layout> m_layouts;
    std::vector<std::uint8_t> m_positions; ///< By a record's type: one more than its layout's.
};

} // namespace latlab::agent
