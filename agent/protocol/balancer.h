// The pendulum's controller with its noisy sensors, and the longest stall that it recovers from.
#pragma once

#include "agent/protocol/cart_pole.h"

#include <random>

namespace latlab {

/// It is told only when each cycle happens, so recorded timings replay a run.
class Balancer {
public:
    /// How long a fallen pole lies before it is stood up in the middle of the track.
    static constexpr std::int64_t restNs = 1'000'000'000;

    Balancer(std::int64_t lengthMm, std::uint32_t seed);

    /// Lets the time since the last cycle pass, reads the sensors and sets the motor.
    void cycleAt(std::int64_t atNs);
    /// A flick that a healthy controller catches.
    void nudge(bool rightwards);

    [[nodiscard]] const PoleState& state() const { return m_state; }
    [[nodiscard]] std::int64_t falls() const { return m_falls; }

private:
    CartPole m_pole;
    std::minstd_rand m_noise;
    PoleState m_state;
    std::int64_t m_atNs = 0;
    std::int64_t m_standUpAtNs = 0;
    std::int64_t m_falls = 0;
};

/// The longest period at which the controller keeps this pole up with a margin.
std::int64_t longestPeriodNs(std::int64_t lengthMm);

/// How late one cycle may be, at the worst moment, for a balanced pole to be caught again. It is
/// rounded down to two digits. A second stall before the pole has recovered needs less.
std::int64_t stallLimitNs(std::int64_t lengthMm, std::int64_t periodNs);

} // namespace latlab
