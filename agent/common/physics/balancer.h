// The pendulum's controller with its noisy sensors, and the longest stall that it recovers from.
#pragma once

#include "agent/common/physics/cart_pole.h"

#include <random>

namespace latlab {

/// Its only input is the time of each cycle, so recorded times can replay a run.
class Balancer {
public:
    /// How long a fallen pole lies before it is reset upright in the middle of the track.
    static constexpr std::int64_t restNs = 1'000'000'000;

    Balancer(std::int64_t lengthMm, std::uint32_t seed);

    /// Simulates the time since the last cycle, reads the sensors and sets the motor.
    void cycleAt(std::int64_t atNs);
    /// Gives the pole a small push that a working controller can correct.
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

/// How late one cycle may be, in the worst case, without a balanced pole falling. Rounded down to
/// two digits. The limit is lower for a second stall before the pole has recovered.
std::int64_t stallLimitNs(std::int64_t lengthMm, std::int64_t periodNs);

} // namespace latlab
