#include "core/import/table_rows.h"

#include "agent/common/util/text.h"

#include <algorithm>
#include <csv.h>

namespace latlab {

/// libcsv, and the cells that it has given for one row.
struct RowSplitter::Parser {
    Parser(char delimiter, unsigned char options) {
        csv_init(&state, options | CSV_REPALL_NL);
        csv_set_delim(&state, static_cast<unsigned char>(delimiter));
    }
    Parser(const Parser&) = delete;
    Parser& operator=(const Parser&) = delete;
    ~Parser() { csv_free(&state); }

    bool parse(std::string_view bytes) {
        const auto onCell = [](void* cell, std::size_t size, void* self) {
            if (auto& parser = *static_cast<Parser*>(self); parser.ends.size() <= maxFields) {
                parser.text.append(static_cast<const char*>(cell), size);
                parser.ends.push_back(parser.text.size());
            }
        };
        const auto onRow = [](int /*lineEnd*/, void* self) {
            static_cast<Parser*>(self)->hasRow = true;
        };
        return csv_parse(&state, bytes.data(), bytes.size(), onCell, onRow, this) == bytes.size();
    }

    csv_parser state{};
    std::string text;
    std::vector<std::size_t> ends;
    bool hasRow = false;
};

RowSplitter::RowSplitter(const Lines& lines, char delimiter)
    : m_lines(lines), m_delimiter(delimiter), m_parser(std::make_unique<Parser>(delimiter, 0)) {}

RowSplitter::~RowSplitter() = default;

bool RowSplitter::take(std::string_view line, std::size_t number) {
    Parser& parser = *m_parser;
    if (!m_isOpen) {
        m_line = number;
        m_quoted.clear();
        parser.text.clear();
        parser.ends.clear();
        parser.hasRow = false;
    }
    std::string blanked;
    line = m_delimiter == ' ' ? trimmed(line) : line;
    if (m_delimiter == ' ' && (contains(line, "\t") || contains(line, "  "))) {
        blanked = line;
        std::ranges::replace(blanked, '\t', ' ');
        const auto areBlanks = [](char a, char b) { return a == ' ' && b == ' '; };
        blanked.erase(std::ranges::unique(blanked, areBlanks).begin(), blanked.end());
        line = blanked;
    }
    parser.parse(line);
    parser.parse("\n");
    m_lastLine = number;
    if (m_isOpen || contains(line, "\"")) {
        m_quoted.append(line).append("\n");
    }
    m_isOpen = !parser.hasRow;
    if (m_quoted.size() > maxLineBytes) {
        requireClosed();
    }
    if (parser.ends.size() > maxFields) {
        m_lines.refuse("the row has more than 5,000 cells", "Write one sample on each line.",
                       "file-too-large", m_line);
    }
    if (m_isOpen) {
        return false;
    }
    m_cells.clear();
    std::size_t start = 0;
    for (const std::size_t end : parser.ends) {
        m_cells.push_back(trimmed(std::string_view(parser.text).substr(start, end - start)));
        start = end;
    }
    while (!m_cells.empty() && m_cells.back().empty()) {
        m_cells.pop_back();
    }
    if (m_delimiter == ' ') {
        joinUnits();
    }
    return true;
}

/// Between blanks, "12.5 us" is one cell. The two parts lie side by side in the parser's text.
void RowSplitter::joinUnits() {
    for (std::size_t i = m_cells.size(); i-- > 1;) {
        std::string_view& before = m_cells[i - 1];
        if (before.end() == m_cells[i].begin() && !before.empty() && before.back() >= '0' &&
            before.back() <= '9' && unitNamed(m_cells[i])) {
            before = {before.data(), before.size() + m_cells[i].size()};
            m_cells.erase(m_cells.begin() + static_cast<std::ptrdiff_t>(i));
        }
    }
}

void RowSplitter::requireSoundQuotes(std::size_t cellsWanted) const {
    if (!m_quoted.empty() && (m_lastLine > m_line || m_cells.size() < cellsWanted) &&
        !Parser(m_delimiter, CSV_STRICT).parse(m_quoted)) {
        m_lines.refuse("a cell begins with a quotation mark, and does not end with one",
                       "Put the whole cell in quotation marks, and double those inside it.",
                       "bad-file", m_line);
    }
}

void RowSplitter::requireClosed() const {
    if (m_isOpen) {
        m_lines.refuse("a cell begins with a quotation mark that is never closed",
                       "Put the whole cell in quotation marks, and double those inside it.",
                       "bad-file", m_line);
    }
}

} // namespace latlab
