// Sends a request in each period, and records the cycles in their order once they are answered.
#pragma once

#include "agent/measure/metronome.h"
#include "agent/pair/answer_tracker.h"

namespace latlab::agent {

class Pinger {
public:
    /// The positions of its series. The three parts exist only if the kernel stamps the packets.
    enum SeriesPosition : std::size_t { RoundTrip, HoldUp, Sending, Wire, Receiving };
    /// No more requests than this can await their answers.
    static constexpr std::int64_t mostAwaited = 4000;

    /// With `takesTurns`, no request is sent while an answer is awaited.
    Pinger(Line& line, const Settings& settings, bool takesTurns);

    /// Tries for two seconds. Returns nothing without an answer, and otherwise whether it could be
    /// split into parts. The first answer also absorbs one-time costs, such as that of ARP.
    std::optional<bool> greet();
    /// Allocates nothing.
    void run(Metronome& metronome, const SharedCounters& counters);

private:
    struct Cycle {
        std::uint32_t number = 0;
        Metronome::Beat beat{};
        std::int64_t sentNs = 0;
        std::int64_t answeredNs = 0; ///< Zero while it is awaited.
        std::optional<std::int64_t> arrivalNs{};
    };

    [[nodiscard]] Cycle& cycleAt(std::uint64_t index) {
        return m_cycles[static_cast<std::size_t>(index % m_cycles.size())];
    }
    void ask(const Metronome::Beat& beat);
    /// Takes the answers that have arrived. Returns when it last found the line empty.
    std::int64_t listen();
    /// Records the oldest cycles, as far as they are answered or were sent before `lostBeforeNs`.
    void settle(std::int64_t lostBeforeNs, const SharedCounters& counters);
    void recordParts(const Cycle& cycle, const SharedCounters& counters);

    Line& m_line;
    AnswerTracker m_tracker;
    FloodLimiter m_limiter;
    std::int64_t m_timeoutNs;
    std::vector<Cycle> m_cycles; ///< A ring.
    std::uint64_t m_settled = 0;
    std::uint64_t m_asked = 0;
};

} // namespace latlab::agent
