#include "agent/pair/answer_tracker.h"

#include <utility>

namespace latlab::agent {

std::uint32_t AnswerTracker::ask() {
    m_givenUp[++m_asked % memory] = false;
    m_awaiting = true;
    return static_cast<std::uint32_t>(m_asked) & m_mask;
}

bool AnswerTracker::hear(std::optional<std::uint32_t> number) {
    const std::uint32_t age = (static_cast<std::uint32_t>(m_asked) - number.value_or(0)) & m_mask;
    if (!number || age >= m_asked) {
        ++m_mishaps.foreign;
    } else if (age == 0 && std::exchange(m_awaiting, false)) {
        return true;
    } else if (age < memory && m_givenUp[(m_asked - age) % memory]) {
        m_givenUp[(m_asked - age) % memory] = false;
        ++m_mishaps.late;
        --m_mishaps.lost;
    } else {
        ++m_mishaps.duplicated;
    }
    return false;
}

void AnswerTracker::giveUp() {
    m_awaiting = false;
    m_givenUp[m_asked % memory] = true;
    ++m_mishaps.lost;
}

void AnswerTracker::startOver() {
    m_awaiting = false;
    m_givenUp.reset();
    m_mishaps = {};
}

} // namespace latlab::agent
