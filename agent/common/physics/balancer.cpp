#include "agent/common/physics/balancer.h"

#include <algorithm>
#include <cmath>

namespace latlab {
namespace {

/// The largest sensor error in the angle and in the angular velocity.
constexpr double sensorError = 0.02;
/// The cart moves this far to each side, so that the user can see that the controller is working.
constexpr double patrolReach = 0.5;
constexpr double patrolTime = 130;

/// State feedback, with its poles at -0.3, -0.4, -1 and -1.2.
double motorCommand(const PoleState& read, double goal) {
    const double wanted =
        4 * (read.angle + read.turning) + 0.144 * (read.position - goal) + 1.104 * read.speed;
    // The motor sticks below three quarters of its strength, so the controller never asks for less.
    return std::copysign(
        std::clamp(std::abs(wanted), CartPole::maxCommand * 0.75, CartPole::maxCommand), wanted);
}

double patrolGoal(double time) {
    const double rounds = time / patrolTime + 0.25;
    const double zigzag =
        1 - 4 * std::abs(rounds - static_cast<double>(std::int64_t(rounds)) - 0.5);
    return patrolReach * zigzag * (3 - zigzag * zigzag) / 2;
}

/// The worst case: the pole's angle is as large as sensor errors and one period at full strength
/// can make it, and the motor stays at full strength in the wrong direction.
bool survivesStall(const CartPole& pole, std::int64_t periodNs, std::int64_t stallNs,
                   double position) {
    PoleState state{.position = position, .angle = sensorError, .command = -CartPole::maxCommand};
    pole.advance(state, 2 * periodNs + stallNs);
    for (double ns = 0; ns < 25 * pole.timeConstantNs() && !state.isDown();
         ns += static_cast<double>(pole.advance(state, periodNs))) {
        state.command = motorCommand(state, position);
    }
    return std::abs(state.angle) < 0.1;
}

} // namespace

Balancer::Balancer(std::int64_t lengthMm, std::uint32_t seed) : m_pole(lengthMm), m_noise(seed) {}

void Balancer::cycleAt(std::int64_t atNs) {
    const bool wasDown = m_state.isDown();
    m_pole.advance(m_state, atNs - m_atNs);
    m_atNs = atNs;
    if (m_state.isDown() && !wasDown) {
        ++m_falls;
        m_standUpAtNs = atNs + restNs;
    }
    if (m_state.isDown() && atNs < m_standUpAtNs) {
        return;
    }
    if (m_state.isDown()) {
        m_state = {};
    }
    const auto error = [this] {
        return sensorError * (2 * static_cast<double>(m_noise()) / std::minstd_rand::max() - 1);
    };
    PoleState read = m_state;
    read.angle += error();
    read.turning += error();
    m_state.command =
        motorCommand(read, patrolGoal(static_cast<double>(atNs) / m_pole.timeConstantNs()));
}

void Balancer::nudge(bool rightwards) {
    if (!m_state.isDown()) {
        m_state.turning += rightwards ? 0.12 : -0.12;
    }
}

std::int64_t longestPeriodNs(std::int64_t lengthMm) {
    return static_cast<std::int64_t>(CartPole(lengthMm).timeConstantNs() / 8) / 100'000 * 100'000;
}

std::int64_t stallLimitNs(std::int64_t lengthMm, std::int64_t periodNs) {
    const CartPole pole(lengthMm);
    // A longer period only lowers the limit, and takes fewer steps.
    periodNs = std::max(periodNs, static_cast<std::int64_t>(pole.timeConstantNs() / 100));
    std::int64_t safeNs = 0;
    auto fatalNs = static_cast<std::int64_t>(2 * pole.timeConstantNs());
    for (int round = 0; round < 12; ++round) {
        const std::int64_t stallNs = (safeNs + fatalNs) / 2;
        const bool survives = survivesStall(pole, periodNs, stallNs, patrolReach) &&
                              survivesStall(pole, periodNs, stallNs, -patrolReach);
        (survives ? safeNs : fatalNs) = stallNs;
    }
    std::int64_t unit = 1;
    while (safeNs / unit >= 100) {
        unit *= 10;
    }
    return safeNs / unit * unit;
}

} // namespace latlab
