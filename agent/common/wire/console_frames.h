// Carries lines both ways over a serial console, which also has the kernel's messages on it, and
// which may damage or lose bytes. docs/protocol.md gives the format. It does no input or output.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

namespace latlab {

/// The first letter of each line says what the rest is.
enum class ConsoleLine : char {
    Command = 'c', ///< The lab's first line: the shell command that the relay runs.
    Data = 'd',    ///< A line of that command's input or output.
    Errors = 'e',  ///< Some of its error output.
    Exit = 'x'     ///< How it ended.
};

class ConsoleFrames {
public:
    enum class End : char { Lab = '>', Board = '<' };
    /// What an end says about itself in each frame.
    enum class State : char { Talking = 't', Silent = 's', Closing = 'c' };

    ConsoleFrames(End end, std::int64_t bytesPerSecond);

    void send(ConsoleLine kind, std::string_view text);
    std::optional<std::pair<ConsoleLine, std::string>> take();
    /// Takes bytes from the console.
    void hear(std::string_view bytes, std::int64_t nowNs);

    /// The next frame with data or an acknowledgement, if one is due.
    std::optional<std::string> nextFrame(std::int64_t nowNs);
    /// A frame that only shows that this end is there.
    std::string emptyFrame();

    [[nodiscard]] bool isAllAcknowledged() const { return m_pieces.empty(); }
    [[nodiscard]] bool hasPartOfLine() const { return !m_partialLine.empty(); }
    [[nodiscard]] std::size_t waitingPieces() const { return m_pieces.size(); }
    /// When the last whole frame came, if any has.
    [[nodiscard]] std::optional<std::int64_t> heardAtNs() const { return m_heardAtNs; }
    [[nodiscard]] State otherState() const { return m_otherState; }
    /// The end of what has come since that frame, apart from the start of the next one.
    [[nodiscard]] std::string noise() const;

    State state = State::Talking;

private:
    struct Piece {
        std::string bytes;
        bool endsLine = false;
        std::int64_t turn = 0; ///< Counts the frames that were sent. Zero if it has to be sent.
        std::int64_t sentAtNs = 0;
        bool hasArrived = false;
    };

    [[nodiscard]] std::string frameOf(char kind, std::uint32_t number, std::string_view bytes);
    bool hearFrame(std::string_view frame);
    void hearAcknowledgement(std::uint32_t next, std::uint32_t beyond);
    void hearPiece(std::uint32_t number, Piece piece);

    std::string m_ownMark;
    std::string m_otherMark;
    std::int64_t m_patienceNs;
    std::deque<Piece> m_pieces; ///< From the oldest that is not acknowledged.
    std::uint32_t m_firstNumber = 0;
    std::int64_t m_turn = 0;
    std::uint32_t m_nextNumber = 0;
    std::map<std::uint32_t, Piece> m_early; ///< Those that came after a gap.
    bool m_owesAcknowledgement = false;
    std::string m_partialLine;
    std::deque<std::string> m_lines;
    std::string m_input;
    std::string m_noise;
    std::optional<std::int64_t> m_heardAtNs;
    State m_otherState = State::Talking;
};

} // namespace latlab
