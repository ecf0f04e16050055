#include "core/pendulum/playhead.h"

#include <algorithm>
#include <utility>

namespace latlab {

void Playhead::arrive(std::int64_t runNs, std::int64_t ownNs) {
    m_arrivals.push_back({runNs, ownNs});
    while (m_arrivals.size() > 2 && ownNs - m_arrivals[1].ownNs > 3'000'000'000) {
        m_arrivals.pop_front();
    }
    const Arrival& first = m_arrivals.front();
    if (ownNs - first.ownNs > 500'000'000 && runNs > first.runNs) {
        m_pace =
            static_cast<double>(runNs - first.runNs) / static_cast<double>(ownNs - first.ownNs);
    }
}

std::int64_t Playhead::at(std::int64_t ownNs) {
    const auto passedNs = static_cast<double>(ownNs - std::exchange(m_askedAtNs, ownNs));
    if (m_arrivals.empty()) {
        return 0;
    }
    const Arrival& newest = m_arrivals.back();
    const double lagNs = 100e6 + 80e6 * m_pace; // an update's length, and what a link may add
    const auto knownNs = static_cast<double>(newest.runNs);
    const double goalNs = knownNs + static_cast<double>(ownNs - newest.ownNs) * m_pace - lagNs;
    const double behindNs = goalNs - (m_shownNs + passedNs * m_pace);
    const double hurry = std::clamp(behindNs / (3 * lagNs), -0.9, 1.0);
    const double nextNs =
        behindNs > 5 * lagNs ? goalNs : m_shownNs + passedNs * m_pace * (1 + hurry);
    m_shownNs = std::max(m_shownNs, std::min(nextNs, knownNs));
    return static_cast<std::int64_t>(m_shownNs);
}

} // namespace latlab
