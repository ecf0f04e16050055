#include "agent/common/stats/miss_counter.h"

#include <algorithm>

namespace latlab {

void MissCounter::miss(std::uint64_t count) {
    const auto misses = static_cast<std::int64_t>(std::min<std::uint64_t>(count, 1ULL << 40U));
    if (misses == 0) {
        return;
    }
    m_run = (wasLastMissed() ? m_run : 0) + misses;
    m_longest = std::max(m_longest, m_run);
    m_runEnd = m_cycles += misses;
    // The last misses of a longer run fill the ring by themselves.
    for (std::int64_t cycle = m_cycles - std::min(misses, capacity); window > 0 && cycle < m_cycles;
         ++cycle) {
        while (m_inWindow == capacity ||
               (m_inWindow > 0 && m_recent.at(m_oldest) <= cycle - window)) {
            m_oldest = (m_oldest + 1) % m_recent.size();
            --m_inWindow;
        }
        m_recent.at((m_oldest + static_cast<std::size_t>(m_inWindow++)) % m_recent.size()) = cycle;
        m_most = std::max(m_most, m_inWindow);
    }
}

} // namespace latlab
