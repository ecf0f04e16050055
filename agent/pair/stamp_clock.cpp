#include "agent/pair/stamp_clock.h"

#include "agent/system/clock.h"

#include <algorithm>

namespace latlab::agent {

/// The kernel's time stamps use the wall clock, whose offset changes only when the clock is set.
std::int64_t StampClock::monotonicNs(const timespec& wallTime) {
    constexpr std::int64_t slackNs = 1000;
    for (int tries = 0; tries < 4; ++tries) {
        const std::int64_t beforeNs = nowNs();
        const std::int64_t wallNs = nowNs(CLOCK_REALTIME);
        const std::int64_t afterNs = nowNs();
        if (m_wallAheadNs >= wallNs - afterNs - slackNs &&
            m_wallAheadNs <= wallNs - beforeNs + slackNs) {
            break;
        }
        m_wallAheadNs = wallNs - (beforeNs + afterNs) / 2; // the next iteration checks this
    }
    return std::min(std::int64_t{wallTime.tv_sec} * nsPerSecond + wallTime.tv_nsec - m_wallAheadNs,
                    nowNs());
}

} // namespace latlab::agent
