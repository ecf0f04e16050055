// Simulates a rod on a cart, on a track with two bumpers. Its only inputs are time and the motor's
// command. The agent balances it, and the desktop draws its motion while a command is held.
#pragma once

#include <cstdint>

namespace latlab {

/// In the pole's own units, so that one controller suits every length: distances are in two thirds
/// of the pole, accelerations in g, and time in the pole's time constant.
struct PoleState {
    double position = 0;
    double speed = 0;
    double angle = 0; ///< Radians from upright. In all fields, right is positive.
    double turning = 0;
    double command = 0; ///< The cart's acceleration, held until the controller sets another.

    /// It lies flat, and nothing moves any more.
    [[nodiscard]] bool isDown() const;

    bool operator==(const PoleState&) const = default;
};

class CartPole {
public:
    static constexpr double poleLength = 1.5;
    static constexpr double trackEnd = 2;
    /// Where the motor saturates.
    static constexpr double maxCommand = 0.3;

    explicit CartPole(std::int64_t lengthMm);

    /// The time in which a small angle grows by a factor of e.
    [[nodiscard]] double timeConstantNs() const { return m_timeConstantNs; }

    /// Simulates this much time, or less if the pole falls flat. Returns the time simulated.
    std::int64_t advance(PoleState& state, std::int64_t ns) const;

private:
    double m_timeConstantNs;
};

} // namespace latlab
