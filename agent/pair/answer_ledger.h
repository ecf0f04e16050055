// Tells the answer that is awaited from late, repeated and foreign ones.
#pragma once

#include "agent/pair/ends.h"

#include <bitset>

namespace latlab::agent {

class AnswerLedger {
public:
    /// The line carries only these low bits of a stimulus's number.
    explicit AnswerLedger(std::uint32_t mask) : m_mask(mask) {}

    /// Returns the number to send. The one before must have been answered or given up.
    std::uint32_t ask();
    /// Returns whether it is the awaited one. Without a number, it is no answer at all.
    bool hear(std::optional<std::uint32_t> number);
    void giveUp();
    /// Forgets the mishaps so far.
    void startOver();

    [[nodiscard]] const Mishaps& mishaps() const { return m_mishaps; }

private:
    static constexpr std::size_t memory = 4096;

    std::uint32_t m_mask;
    std::uint64_t m_asked = 0;
    bool m_awaiting = false;
    std::bitset<memory> m_givenUp;
    Mishaps m_mishaps;
};

} // namespace latlab::agent
