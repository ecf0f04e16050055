// Splits lines into the rows of a table, by RFC 4180.
#pragma once

#include "core/import/fields.h"
#include "core/util/lines.h"

#include <memory>

namespace latlab {

class RowSplitter {
public:
    /// A space as the delimiter stands for any run of blanks.
    RowSplitter(const Lines& lines, char delimiter);
    RowSplitter(const RowSplitter&) = delete;
    RowSplitter& operator=(const RowSplitter&) = delete;
    ~RowSplitter();

    /// Returns false while a quoted cell goes on in the next line.
    bool take(std::string_view line, std::size_t number);
    /// The cells of the row that has just ended, without quotes, outer blanks or trailing empty
    /// cells.
    [[nodiscard]] const Fields& cells() const { return m_cells; }
    /// The line on which that row began.
    [[nodiscard]] std::size_t line() const { return m_line; }
    /// That row's lines as they are in the file, if it has a quoted cell.
    [[nodiscard]] const std::string& quotedText() const { return m_quoted; }

    /// Refuses the file if a misplaced quote may have swallowed other rows, or some of the cells
    /// that the row should have. Elsewhere such a quote is text.
    void requireSoundQuotes(std::size_t cellsWanted) const;
    /// Call this at the end of the file.
    void requireClosed() const;

private:
    struct Parser;

    void joinUnits();

    const Lines& m_lines;
    char m_delimiter;
    std::unique_ptr<Parser> m_parser;
    Fields m_cells;
    std::string m_quoted; ///< The row's text, if it has a quoted cell.
    std::size_t m_lastLine = 0;
    std::size_t m_line = 0;
    bool m_isOpen = false;
};

} // namespace latlab
