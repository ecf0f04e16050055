// Distinguishes the expected answer from late, repeated and foreign answers.
#pragma once

#include "agent/pair/ends.h"

#include <bitset>

namespace latlab::agent {

class AnswerTracker {
public:
    /// The line carries only these low bits of a stimulus's number.
    explicit AnswerTracker(std::uint32_t mask) : m_mask(mask) {}

    /// Returns the next number to send. The previous one must have been answered or given up.
    std::uint32_t ask();
    /// Returns whether this is the expected answer. A signal without a number is not an answer.
    bool hear(std::optional<std::uint32_t> number);
    void giveUp();
    /// Resets the counts of mishaps.
    void startOver();

    [[nodiscard]] const PacketErrors& mishaps() const { return m_mishaps; }

private:
    static constexpr std::size_t memory = 4096;

    std::uint32_t m_mask;
    std::uint64_t m_asked = 0;
    bool m_awaiting = false;
    std::bitset<memory> m_givenUp;
    PacketErrors m_mishaps;
};

} // namespace latlab::agent
