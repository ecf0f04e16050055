#include "core/util/lines.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <QByteArray>
#include <algorithm>
#include <cstring>

namespace latlab {
namespace {

constexpr std::size_t headLines = 5000;
constexpr std::size_t headBytes = std::size_t{1} << 20U;
constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";

bool isTerminalControl(char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\t';
}

/// The position of the next terminal control, or the size of the text.
std::size_t findControl(std::string_view text, std::size_t at) {
    // Eight bytes at a time, while none of them is below a space.
    constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
    for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
        std::memcpy(&word, &text[at], sizeof word);
        if (((word - ones * ' ') & ~word & ones * 0x80) != 0) {
            break;
        }
    }
    while (at < text.size() && !isTerminalControl(text[at])) {
        ++at;
    }
    return at;
}

/// The length of the escape sequence at the start of the text, by ECMA-48.
std::size_t escapeLength(std::string_view text) {
    const char kind = text.size() > 1 ? text[1] : '\0';
    std::size_t end = kind == '[' || kind == ']' ? 2 : 1;
    if (kind == ']') { // a window title, up to a bell or to the escape of its terminator
        return std::min(text.find_first_of("\a\x1b", end), text.size());
    }
    while (end < text.size() && text[end] >= ' ' && text[end] < (kind == '[' ? '@' : '0')) {
        ++end;
    }
    return std::min(end + 1, text.size());
}

void stripControls(std::string& line) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < line.size();) {
        if (!isTerminalControl(line[at])) {
            line[kept++] = line[at++];
        } else {
            at += line[at] == '\x1b' ? escapeLength(std::string_view(line).substr(at)) : 1;
        }
    }
    line.resize(kept);
}

} // namespace

std::string withPlainBlanks(std::string line) {
    return contains(line, "\u00a0")
               ? QByteArray::fromStdString(line).replace("\u00a0", " ").toStdString()
               : std::move(line);
}

void Lines::makeBlanksPlain() {
    m_hasPlainBlanks = true;
    std::ranges::transform(m_head, m_head.begin(), withPlainBlanks);
}

Lines::Lines(ImportSource source) : m_source(plainText(std::move(source))) {
    std::string start;
    while (start.size() < 256 && nextBytes()) {
        start += m_buffer;
    }
    m_buffer = std::move(start);
    // A serial console may drop a few stray bytes into a log.
    const auto odd = std::ranges::count_if(m_buffer, [](char c) {
        return isTerminalControl(c) && !contains("\n\r\x1b\a\b\f", {&c, 1});
    });
    m_isText = odd <= 4 + std::ssize(m_buffer) / 50;
    std::string line;
    for (std::size_t bytes = 0;
         m_isText && m_head.size() < headLines && bytes < headBytes && readLine(line);) {
        bytes += line.size();
        m_head.push_back(line);
    }
}

bool Lines::nextBytes() {
    m_buffer.resize(1U << 16U);
    m_buffer.resize(m_ended ? 0 : m_source.read(m_buffer));
    m_at = 0;
    m_mayHaveWideBlank = m_mayHaveWideBlank || m_buffer.find('\xa0') != std::string::npos;
    m_ended = m_buffer.empty();
    return !m_ended;
}

bool Lines::rewind() {
    m_number = 0;
    m_again = false;
    return m_ended && m_at == m_buffer.size() && m_linesRead == m_head.size();
}

bool Lines::readLine(std::string& line) {
    line.clear();
    bool needsStripping = false;
    for (;;) {
        if (m_at == m_buffer.size() && !nextBytes()) {
            if (line.empty()) {
                return false;
            }
            m_openLine = m_linesRead + 1;
            break;
        }
        const std::size_t start = std::exchange(m_at, findControl(m_buffer, m_at));
        line.append(m_buffer, start, m_at - start);
        if (line.size() > maxLineBytes) {
            refuse("the line is longer than 32 MiB", {}, "file-too-large", m_linesRead + 1);
        }
        if (m_at == m_buffer.size()) {
            continue;
        }
        const char control = m_buffer[m_at++];
        const bool ends = control == '\n' || control == '\r';
        if (!ends) {
            line += control;
            needsStripping = true;
        } else if (!std::exchange(m_afterReturn, control == '\r') || !line.empty() ||
                   control != '\n') {
            break;
        }
    }
    if (needsStripping) {
        stripControls(line);
    }
    if (line.starts_with(byteOrderMark)) {
        line.erase(0, byteOrderMark.size());
    }
    if (m_hasPlainBlanks && m_mayHaveWideBlank) {
        line = withPlainBlanks(line);
    }
    ++m_linesRead;
    return true;
}

bool Lines::next() {
    if (std::exchange(m_again, false)) {
        return true;
    }
    if (m_number >= m_head.size() && !readLine(m_line)) {
        m_text = {};
        return false;
    }
    m_text = m_number < m_head.size() ? m_head[m_number] : m_line;
    ++m_number;
    return true;
}

void Lines::refuse(const std::string& cause, const std::string& fix, const char* id,
                   std::size_t line) const {
    throw usageFailure(
        id,
        inQuotes(name()) +
            (m_isText ? ", line " + std::to_string(line > 0 ? line : m_number) : "") + ": " +
            cause + '.',
        fix.empty() ? "Correct the file, or import the tool's output as it was written." : fix);
}

void Lines::refuseCut(const std::string& missing) const {
    refuse("the file is cut short: " + missing,
           "Copy the whole file again. If only its last line is incomplete, remove that.",
           "truncated-file");
}

} // namespace latlab
