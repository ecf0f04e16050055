#include "agent/pair/answer_tracker.h"

namespace latlab::agent {

std::uint32_t AnswerTracker::ageOf(std::uint32_t number) const {
    return (static_cast<std::uint32_t>(m_asked) - number) & m_mask;
}

std::uint32_t AnswerTracker::ask() {
    m_givenUp[++m_asked % memory] = false;
    m_awaited[m_asked % memory] = true;
    return static_cast<std::uint32_t>(m_asked) & m_mask;
}

bool AnswerTracker::hear(std::optional<std::uint32_t> number) {
    const std::uint32_t age = ageOf(number.value_or(0));
    if (!number || age >= m_asked) {
        ++m_mishaps.foreign;
    } else if (age < memory && m_awaited[(m_asked - age) % memory]) {
        m_awaited[(m_asked - age) % memory] = false;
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

void AnswerTracker::giveUp(std::uint32_t number) {
    const std::size_t slot = (m_asked - ageOf(number)) % memory;
    m_awaited[slot] = false;
    m_givenUp[slot] = true;
    ++m_mishaps.lost;
}

void AnswerTracker::startOver() {
    m_awaited.reset();
    m_givenUp.reset();
    m_mishaps = {};
}

} // namespace latlab::agent
