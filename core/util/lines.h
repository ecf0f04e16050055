// A source line by line, in constant memory, without what terminals and editors add to text.
#pragma once

#include "core/util/source.h"

#include <vector>

namespace latlab {

/// Also the limit of a JSON document.
inline constexpr std::size_t maxLineBytes = std::size_t{32} << 20U;

std::string withPlainBlanks(std::string line);

class Lines {
public:
    explicit Lines(ImportSource source);

    [[nodiscard]] const std::string& name() const { return m_source.name; }
    /// The first few thousand lines, for detecting the format. next() also goes through them.
    [[nodiscard]] const std::vector<std::string>& head() const { return m_head; }

    /// A source that is not text has no lines, only bytes.
    [[nodiscard]] bool isText() const { return m_isText; }
    [[nodiscard]] std::string_view bytes() const { return m_buffer; }
    /// Returns false at the end.
    bool nextBytes();

    /// Goes back to the start, if all of the source is in the head.
    bool rewind();

    /// From now on, replaces non-breaking spaces, as in text from a web page, with plain ones.
    void makeBlanksPlain();

    bool next();
    /// Makes next() return this line once more.
    void again() { m_again = true; }
    [[nodiscard]] std::string_view text() const { return m_text; }
    [[nodiscard]] std::size_t number() const { return m_number; }
    /// True for a last line with no line end, which may be truncated.
    [[nodiscard]] bool isOpen() const { return m_number == m_openLine; }

    /// Throws a failure that names the file and a line: this one, unless another is given.
    [[noreturn]] void refuse(const std::string& cause, const std::string& fix = {},
                             const char* id = "bad-file", std::size_t line = 0) const;
    /// For a file that stops where more must follow.
    [[noreturn]] void refuseCut(const std::string& missing) const;

private:
    bool readLine(std::string& line);

    ImportSource m_source;
    std::string m_buffer;
    std::size_t m_at = 0;
    bool m_ended = false;
    bool m_isText = true;
    bool m_mayHaveWideBlank = false; ///< Searching each block once avoids searching each line.
    bool m_hasPlainBlanks = false;
    bool m_afterReturn = false;
    std::size_t m_linesRead = 0;
    std::size_t m_openLine = SIZE_MAX;

    std::vector<std::string> m_head;
    std::string m_line;
    std::string_view m_text;
    std::size_t m_number = 0;
    bool m_again = false;
};

} // namespace latlab
