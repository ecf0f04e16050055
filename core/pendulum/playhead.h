// Turns updates that arrive in bursts into a time that moves smoothly, just behind the newest.
#pragma once

#include <cstdint>
#include <deque>

namespace latlab {

/// It follows the target's clock, which on an emulated board can run at any pace.
class Playhead {
public:
    /// All is known up to this time of the run, at this time of our own clock.
    void arrive(std::int64_t runNs, std::int64_t ownNs);
    /// The time of the run to show now. It never goes back, and never past what is known.
    std::int64_t at(std::int64_t ownNs);

    /// The target's seconds in one of ours.
    [[nodiscard]] double pace() const { return m_pace; }

private:
    struct Arrival {
        std::int64_t runNs;
        std::int64_t ownNs;
    };

    std::deque<Arrival> m_arrivals;
    double m_pace = 1;
    double m_shownNs = 0;
    std::int64_t m_askedAtNs = 0;
};

} // namespace latlab
