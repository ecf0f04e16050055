// Finds the worst bursts of misses in one loop's cycles. It never allocates.
#pragma once

#include <array>
#include <cstdint>

namespace latlab {

/// An overrun counts as a miss here, since the loop did no work in that period.
class MissCounter {
public:
    /// `mostInWindow` counts no further than this.
    static constexpr std::int64_t capacity = 256;

    /// The number of consecutive cycles that `mostInWindow` looks at. Zero turns that count off.
    std::int64_t window = 0;

    void hit() { ++m_cycles; }
    void miss(std::uint64_t count = 1);

    [[nodiscard]] bool wasLastMissed() const { return m_run > 0 && m_runEnd == m_cycles; }
    [[nodiscard]] std::int64_t longestRun() const { return m_longest; }
    [[nodiscard]] std::int64_t mostInWindow() const { return m_most; }

private:
    std::int64_t m_cycles = 0;
    std::int64_t m_runEnd = 0;
    std::int64_t m_run = 0;
    std::int64_t m_longest = 0;
    std::int64_t m_most = 0;
    /// A ring with the cycle numbers of the misses that are still inside the window.
    std::array<std::int64_t, capacity> m_recent{};
    std::size_t m_oldest = 0;
    std::int64_t m_inWindow = 0;
};

} // namespace latlab
