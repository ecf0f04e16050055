// Distinguishes awaited answers from late, repeated and foreign answers.
#pragma once

#include "agent/pair/ends.h"

#include <bitset>

namespace latlab::agent {

class AnswerTracker {
public:
    /// The line carries only these low bits of a stimulus's number.
    explicit AnswerTracker(std::uint32_t mask) : m_mask(mask) {}

    /// It tells this many numbers apart, so no more than these may be awaited at once.
    static constexpr std::size_t memory = 4096;

    /// Returns the next number to send.
    std::uint32_t ask();
    /// Returns whether this is an awaited answer. A signal without a number is not an answer.
    bool hear(std::optional<std::uint32_t> number);
    void giveUp(std::uint32_t number);
    /// Resets the counts of mishaps.
    void startOver();

    [[nodiscard]] const PacketErrors& mishaps() const { return m_mishaps; }

private:
    /// How many numbers were asked for after this one.
    [[nodiscard]] std::uint32_t ageOf(std::uint32_t number) const;

    std::uint32_t m_mask;
    std::uint64_t m_asked = 0;
    std::bitset<memory> m_awaited;
    std::bitset<memory> m_givenUp;
    PacketErrors m_mishaps;
};

} // namespace latlab::agent
