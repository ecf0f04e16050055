#include "agent/common/physics/cart_pole.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace latlab {
namespace {

constexpr double flat = std::numbers::pi / 2;

/// Accurate to 4e-6 up to a right angle. The C library's sine would add its tables to the agent,
/// and the first fall would cause page faults on them.
double sine(double angle) {
    const double square = angle * angle;
    return angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
}

double cosine(double angle) {
    return sine(flat - std::abs(angle));
}

/// A leapfrog step.
void stepBy(PoleState& state, double time) {
    state.position += state.speed * time / 2;
    state.angle += state.turning * time / 2;
    state.speed += state.command * time;
    state.turning += (sine(state.angle) - state.command * cosine(state.angle)) * time;
    state.position += state.speed * time / 2;
    state.angle += state.turning * time / 2;
    if (std::abs(state.position) >= CartPole::trackEnd && state.position * state.speed > 0) {
        state.position = std::copysign(CartPole::trackEnd, state.position);
        state.turning += state.speed * cosine(state.angle); // the cart stops, and the pole goes on
        state.speed = 0;
    }
}

} // namespace

bool PoleState::isDown() const {
    return std::abs(angle) >= flat;
}

CartPole::CartPole(std::int64_t lengthMm)
    : m_timeConstantNs(1e9 * std::sqrt(static_cast<double>(lengthMm) / 1e3 / poleLength / 9.81)) {}

std::int64_t CartPole::advance(PoleState& state, std::int64_t ns) const {
    const auto longestStepNs = static_cast<std::int64_t>(m_timeConstantNs / 50);
    // Only a pole that is exactly upright, with the motor off, stays up longer than this.
    const std::int64_t endNs = std::min(ns, longestStepNs * 2500);
    std::int64_t doneNs = 0;
    while (doneNs < endNs && !state.isDown()) {
        const std::int64_t stepNs = std::min(endNs - doneNs, longestStepNs);
        stepBy(state, static_cast<double>(stepNs) / m_timeConstantNs);
        doneNs += stepNs;
    }
    if (!state.isDown()) {
        return ns;
    }
    state = {.position = state.position, .angle = std::copysign(flat, state.angle)};
    return doneNs;
}

} // namespace latlab
