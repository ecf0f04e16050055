#include "agent/common/wire/console_frames.h"

#include "agent/common/util/checksum.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/messages.h"

#include <charconv>

namespace latlab {
namespace {

constexpr std::size_t pieceBytes = 240;
constexpr std::uint32_t pieceWindow = 16;
constexpr std::size_t frameHeadBytes = 12;
constexpr std::size_t keptNoiseBytes = 2000;
constexpr unsigned firstPairCode = 0x80;
constexpr char consoleEscape = '\xff';

/// Most of an update is a histogram's pairs, such as "1,3,". Each of these becomes one byte. No
/// control character is left, so a terminal or a shell can do nothing with a frame.
std::string packedForConsole(std::string_view text) {
    std::string packed;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto isDigit = [&](std::size_t at) {
            return text[at] >= '0' && text[at] <= '9' && text[at + 1] == ',';
        };
        const auto byte = static_cast<unsigned char>(text[i]);
        if (i + 3 < text.size() && isDigit(i) && isDigit(i + 2)) {
            packed += static_cast<char>(firstPairCode + (text[i] - '0') * 10 + (text[i + 2] - '0'));
            i += 3;
        } else if (byte < ' ' || byte > '~') {
            packed += consoleEscape + inHexadecimal(byte, 2);
        } else {
            packed += text[i];
        }
    }
    return packed;
}

std::uint32_t hexNumberIn(std::string_view digits) {
    std::uint32_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
    return number;
}

std::string unpackedFromConsole(std::string_view packed) {
    std::string text;
    for (std::size_t i = 0; i < packed.size(); ++i) {
        const unsigned code = static_cast<unsigned char>(packed[i]) - firstPairCode;
        if (packed[i] == consoleEscape) {
            text += static_cast<char>(hexNumberIn(packed.substr(i + 1, 2)));
            i += 2;
        } else if (code < 100) {
            text +=
                {static_cast<char>('0' + code / 10), ',', static_cast<char>('0' + code % 10), ','};
        } else {
            text += packed[i];
        }
    }
    return text;
}

} // namespace

ConsoleFrames::ConsoleFrames(End end, std::int64_t bytesPerSecond)
    : m_ownMark{'#', static_cast<char>(end)},
      m_otherMark{'#', static_cast<char>(end == End::Lab ? End::Board : End::Lab)},
      m_patienceNs(std::int64_t{pieceWindow} * 270 * 1'000'000'000 / bytesPerSecond + 300'000'000) {
}

void ConsoleFrames::send(ConsoleLine kind, std::string_view text) {
    const std::string packed = static_cast<char>(kind) + packedForConsole(text);
    for (std::size_t at = 0; at < packed.size(); at += pieceBytes) {
        m_pieces.push_back({packed.substr(at, pieceBytes), at + pieceBytes >= packed.size()});
    }
}

std::optional<std::pair<ConsoleLine, std::string>> ConsoleFrames::take() {
    if (m_lines.empty()) {
        return std::nullopt;
    }
    const std::string line = std::move(m_lines.front());
    m_lines.pop_front();
    return std::pair(static_cast<ConsoleLine>(line[0]),
                     unpackedFromConsole(line.substr(line.empty() ? 0 : 1)));
}

std::string ConsoleFrames::frameOf(char kind, std::uint32_t number, std::string_view bytes) {
    std::uint32_t beyond = 0;
    for (const auto& early : m_early) {
        beyond |= 1U << (early.first - m_nextNumber);
    }
    m_owesAcknowledgement = false;
    const std::string frame = m_ownMark + static_cast<char>(state) + kind +
                              inHexadecimal(number, 2) + inHexadecimal(m_nextNumber, 2) +
                              inHexadecimal(beyond, 4) + std::string(bytes);
    return frame + checksumOf(frame) + '\n';
}

std::string ConsoleFrames::emptyFrame() {
    return '\n' + frameOf('-', 0, {}); // the first byte ends a line that damage has left open
}

std::optional<std::string> ConsoleFrames::nextFrame(std::int64_t nowNs) {
    for (std::uint32_t i = 0; i < pieceWindow && i < m_pieces.size(); ++i) {
        Piece& piece = m_pieces[i];
        if (!piece.hasArrived && (piece.turn == 0 || nowNs - piece.sentAtNs > m_patienceNs)) {
            piece.turn = ++m_turn;
            piece.sentAtNs = nowNs;
            return frameOf(piece.endsLine ? '.' : '+', m_firstNumber + i, piece.bytes);
        }
    }
    return m_owesAcknowledgement ? std::optional(emptyFrame()) : std::nullopt;
}

/// The line keeps the order, so a piece is lost if one that was sent after it has arrived.
void ConsoleFrames::hearAcknowledgement(std::uint32_t next, std::uint32_t beyond) {
    const std::uint32_t whole = (next - m_firstNumber) & 0xffU;
    if (whole > std::min<std::size_t>(pieceWindow, m_pieces.size())) {
        return;
    }
    std::int64_t latestTurn = 0;
    for (std::uint32_t i = 0; i < pieceWindow && i < m_pieces.size(); ++i) {
        if ((i < whole || ((beyond >> (i - whole)) & 1U) != 0) &&
            !std::exchange(m_pieces[i].hasArrived, true)) {
            latestTurn = std::max(latestTurn, m_pieces[i].turn);
        }
    }
    m_pieces.erase(m_pieces.begin(), m_pieces.begin() + static_cast<int>(whole));
    m_firstNumber += whole;
    for (std::uint32_t i = 0; i < pieceWindow && i < m_pieces.size(); ++i) {
        m_pieces[i].turn = m_pieces[i].turn < latestTurn ? 0 : m_pieces[i].turn;
    }
}

void ConsoleFrames::hearPiece(std::uint32_t number, Piece piece) {
    m_owesAcknowledgement = true;
    if (const std::uint32_t ahead = (number - m_nextNumber) & 0xffU; ahead < pieceWindow) {
        m_early[m_nextNumber + ahead] = std::move(piece);
    }
    while (const auto next = m_early.extract(m_nextNumber)) {
        ++m_nextNumber;
        m_partialLine += next.mapped().bytes;
        if (m_partialLine.size() > 3 * maxMessageBytes) {
            throw protocolError("A line on the console has no end.");
        }
        if (next.mapped().endsLine) {
            m_lines.push_back(std::exchange(m_partialLine, {}));
        }
    }
}

bool ConsoleFrames::hearFrame(std::string_view frame) {
    if (frame.size() < frameHeadBytes + checksumDigits ||
        !frame.ends_with(checksumOf(frame.substr(0, frame.size() - checksumDigits)))) {
        return false;
    }
    frame.remove_suffix(checksumDigits);
    m_otherState = static_cast<State>(frame[2]);
    hearAcknowledgement(hexNumberIn(frame.substr(6, 2)), hexNumberIn(frame.substr(8, 4)));
    if (frame[3] != '-') {
        hearPiece(hexNumberIn(frame.substr(4, 2)),
                  {std::string(frame.substr(frameHeadBytes)), frame[3] == '.'});
    }
    return true;
}

void ConsoleFrames::hear(std::string_view bytes, std::int64_t nowNs) {
    for (const char byte : bytes) {
        if (byte != '\n' && m_input.size() < keptNoiseBytes) {
            m_input += byte;
            continue;
        }
        const std::string line = std::exchange(m_input, {});
        std::size_t start = line.find(m_otherMark);
        while (start != std::string::npos &&
               !hearFrame(trimmed(std::string_view(line).substr(start)))) {
            start = line.find(m_otherMark, start + 1);
        }
        if (start != std::string::npos) {
            m_heardAtNs = nowNs;
            m_noise.clear();
        } else if (!line.empty()) {
            m_noise += line + '\n';
            m_noise.erase(0, m_noise.size() - std::min(m_noise.size(), keptNoiseBytes));
        }
    }
}

std::string ConsoleFrames::noise() const {
    return m_input.starts_with(m_otherMark) || m_otherMark.starts_with(m_input) ? m_noise
                                                                                : m_noise + m_input;
}

} // namespace latlab
