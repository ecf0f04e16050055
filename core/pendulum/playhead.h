// Turns updates that arrive in bursts into a time that moves smoothly, just behind the newest.
#pragma once

#include <cstdint>
#include <deque>

namespace latlab {

/// It follows the target's clock, which on an emulated board can run at any pace.
class Playhead {
public:
    /// Notes that the run's data up to `runNs` had arrived at `ownNs` on our own clock.
    void arrive(std::int64_t runNs, std::int64_t ownNs);
    /// The time of the run to show now. It never goes back, and never past what is known.
    std::int64_t at(std::int64_t ownNs);

    /// How many seconds pass on the target in one second here.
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
