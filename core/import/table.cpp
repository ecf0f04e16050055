#include "core/import/table.h"

#include "agent/common/util/text.h"
#include "core/import/table_decimals.h"
#include "core/import/table_rows.h"
#include "core/import/table_series.h"
#include "core/import/table_titles.h"

#include <algorithm>

namespace latlab {
namespace {

/// Whether the cell is the label of a spreadsheet's row of totals.
bool isTotalLabel(std::string_view cell) {
    return matches(cell, R"((?i)^\W*(grand )?(total|sum|mean|average|avg|min|max)(imum)?:?$)");
}

bool startsAsNumber(std::string_view cell) {
    return cell.find_first_of("0123456789-+.") == 0;
}

RunDraft draftOfTable(const TableRoles& roles, const char* formatName, bool isOsadl) {
    using enum ImportOptions::Layout;
    if (formatName != nullptr || isOsadl) {
        return {isOsadl ? "OSADL columns" : formatName, "timer"};
    }
    if (roles.layout == LatencyBox) {
        return {"Latency Box", "external"};
    }
    return {roles.layout == Bins ? "table of bins" : "table of samples", unknownTest};
}

/// Sorts the lines into rows and remarks. Whatever may hold a sample is counted, refused or named
/// in a warning that leaves no verdict.
class TableReader {
public:
    TableReader(ImportJob& job, const TableShape& shape, const char* formatName)
        : m_job(job), m_lines(job.lines), m_shape(shape), m_roles(rolesOf(shape, job)),
          m_isOsadl(isBins() && isPaddedRow(m_lines.head()[shape.firstLine - 1])),
          m_draft(draftOfTable(m_roles, formatName, m_isOsadl)),
          m_series(job, shape, m_roles, m_draft,
                   m_isOsadl ? std::optional(microsecondNs) : std::nullopt) {
        job.questions.table->columns = isBins() ? std::vector{m_roles.lower} : m_roles.data;
        job.questions.table->layout = m_roles.layout;
        job.questions.table->isKnownFormat = m_isOsadl;
        const auto last = std::ranges::find(shape.numeric.rbegin(), shape.numeric.rend(), true);
        m_numbersEnd = std::max(static_cast<std::size_t>(shape.numeric.rend() - last),
                                m_roles.data.back() + 1);
    }

    void read() {
        RowSplitter splitter(m_lines, m_shape.delimiter);
        while (m_lines.next()) {
            if (!splitter.take(m_lines.text(), m_lines.number())) {
                continue;
            }
            splitter.requireSoundQuotes(splitter.line() >= m_shape.firstLine ? m_numbersEnd : 0);
            if (splitter.line() >= m_shape.firstLine && !splitter.cells().empty()) {
                take(splitter.cells());
                if (splitter.line() < m_lines.number()) {
                    noteRowsInCells(splitter.quotedText());
                }
            }
        }
        splitter.requireClosed();
        m_series.finish();
        explain();
        m_job.add(std::move(m_draft));
    }

private:
    [[nodiscard]] bool isBins() const { return m_roles.layout == ImportOptions::Layout::Bins; }

    [[nodiscard]] bool isNumber(const Fields& cells, std::size_t column) const {
        return column < cells.size() && cellNumber(cells[column], m_shape.decimalComma);
    }

    [[nodiscard]] bool hasNumber(const Fields& cells) const {
        return std::ranges::any_of(cells, [&](std::string_view cell) {
            return cellNumber(cell, m_shape.decimalComma) || isFailedNumber(cell);
        });
    }

    void take(const Fields& cells) {
        if (startsAsNumber(cells[0]) || (isBins() && isOverflowLabel(cells[0]))) {
            takeRow(cells);
        } else if (beginsComment(cells[0])) {
            takeComment(cells);
        } else if (std::ranges::equal(cells, m_shape.heading)) {
            return; // several files were concatenated
        } else if (isTotalLabel(cells[0])) {
            const ColumnRole role = roleOfTitle(m_shape.titles[0]);
            if (!m_shape.numeric[0] && role != ColumnRole::Clock && role != ColumnRole::Index &&
                hasNumber(cells)) {
                m_lines.refuse("the row " + inQuotes(cells[0]) + " could be a sample or a summary",
                               "Remove it if it is a summary, and otherwise change its label.");
            }
            takeRemark(cells);
        } else {
            // With blanks as the delimiter, any sentence may have a number in the right place.
            const bool couldBeRow = m_shape.delimiter != ' ' || isFailedNumber(cells[0]) ||
                                    cells.size() == m_shape.numeric.size();
            const bool isTorn = m_lines.isOpen() && !m_shape.numeric[0] && cells.size() > 1;
            if ((couldBeRow && hasNumber(cells)) || isTorn) {
                takeRow(cells);
            } else {
                takeRemark(cells);
            }
        }
    }

    void leaveOut(const char* why) {
        m_draft.warn("lines-ignored", "Line " + std::to_string(m_lines.number()) + ", " +
                                          inQuotes(m_lines.text()) + ", " + why + '.');
    }

    /// Two stray quotation marks, such as ditto marks, make one cell of the rows between them.
    void noteRowsInCells(const std::string& text) {
        const std::vector<std::string> lines = split(text, '\n');
        for (const std::string& line : std::span(lines).subspan(1)) {
            const std::vector<std::string> parts = split(line, m_shape.delimiter);
            const std::size_t column = m_roles.data.front();
            if (parts.size() >= m_numbersEnd &&
                cellNumber(trimmed(parts[column]), m_shape.decimalComma)) {
                m_draft.warn("lines-ignored", inQuotes(line) +
                                                  " looks like a row, but was read as part of a "
                                                  "quoted cell that ends on line " +
                                                  std::to_string(m_lines.number()) + '.');
            }
        }
    }

    void takeComment(Fields cells) {
        // A spreadsheet shows a number that is too wide for its column like this.
        if (m_shape.numeric[0] && matches(cells[0], "^#{3,19}$")) {
            m_lines.refuse(inQuotes(cells[0]) + " is not a number");
        }
        const std::size_t column = m_roles.data.front();
        const bool fits =
            m_shape.delimiter != ' ' || (cells[0] != "#" && cells.size() == m_shape.numeric.size());
        if (fits && !m_shape.numeric[0] && isNumber(cells, column)) {
            takeRow(cells); // its note begins like a comment
            return;
        }
        cells[0] = trimmed(cells[0].substr(1));
        if (cells[0].empty() && m_shape.delimiter == ' ') {
            cells.erase(cells.begin());
        }
        if (isNumber(cells, column) &&
            (m_shape.delimiter != ' ' || cells.size() == m_shape.numeric.size())) {
            leaveOut("looks like a row, but is marked as a comment and was left out");
        }
    }

    /// A prompt or a closing remark may follow the table, but no row may follow that.
    void takeRemark(const Fields& cells) {
        constexpr std::size_t longestPrompt = 1000;
        if (m_remarkLine == 0) {
            m_remarkLine = m_lines.number();
            m_remark = inQuotes(m_lines.text());
        }
        if (m_lines.number() > m_remarkLine + longestPrompt) {
            refuseRemark();
        }
        const bool isPrompt =
            (cells.size() == 1 || m_shape.delimiter == ' ') && matches(m_lines.text(), "[$#>`]");
        if (!isPrompt) {
            leaveOut("is not a row of the table, and was left out");
        }
    }

    [[noreturn]] void refuseRemark() const {
        m_lines.refuse(m_remark + " is not a row of the table", {}, "bad-file", m_remarkLine);
    }

    /// Further cells are a note, unless they show that a comma has split a number or that the
    /// columns have moved.
    [[nodiscard]] bool hasOnlyNoteBeyond(const Fields& cells) const {
        if (m_shape.delimiter == ' ') {
            return !m_shape.numeric.back() ? m_numbersEnd < m_shape.numeric.size()
                                           : cells[m_shape.numeric.size()].starts_with('#');
        }
        const auto numbers = std::span(cells).subspan(m_numbersEnd);
        const auto first = m_shape.numeric.begin();
        const auto end = first + static_cast<std::ptrdiff_t>(m_roles.data.back());
        return std::find(first, end, false) == end ? !isNumber(cells, m_numbersEnd)
                                                   : !hasNumber({numbers.begin(), numbers.end()});
    }

    void takeRow(const Fields& cells) {
        if (m_remarkLine > 0) {
            refuseRemark();
        }
        const bool isShort = cells.size() < m_numbersEnd || (m_isOsadl && cells.back().size() < 6);
        if (isShort && !std::exchange(m_isRagged, true) && m_lines.isOpen() &&
            (m_roles.data.size() == 1 || isBins())) {
            m_lines.refuseCut("it ends inside a row");
        }
        if ((cells.size() > m_shape.numeric.size() && !hasOnlyNoteBeyond(cells)) ||
            (isShort && (m_isOsadl || m_shape.delimiter == ' '))) {
            m_lines.refuse("the row has " + std::to_string(cells.size()) +
                           " values, and the table " + std::to_string(m_shape.numeric.size()) +
                           " columns");
        }
        if (m_shape.delimiter == ' ' && cells.size() < m_shape.numeric.size() && !isShort &&
            !plainNumber(cells.back()) &&
            cellNumber(cells.back(), m_shape.decimalComma).value_or(CellNumber()).unitNs) {
            m_lines.refuse("the end of " + inQuotes(cells.back()) + " could be a unit or a note");
        }
        const auto isFilled = [&](std::size_t c) { return c < cells.size() && !cells[c].empty(); };
        if (std::ranges::any_of(m_roles.data, isFilled)) {
            m_series.takeRow(cells);
            return;
        }
        if (isBins()) {
            m_series.takeRow(cells); // a spreadsheet may leave a count of zero empty
        } else {
            leaveOut("has no latency, and was left out");
        }
    }

    void explain() {
        using enum ImportOptions::Layout;
        if (!m_roles.ignored.empty() && m_job.options.columns.empty()) {
            m_draft.warn("columns-ignored",
                         "Only the columns titled as latencies were read. Left out: " +
                             printable(join(m_roles.ignored, ", "), 200) + '.');
        }
        if (m_roles.guessed && !m_isOsadl) {
            const std::string as = m_roles.layout == LatencyBox ? "a Latency Box's counts"
                                   : m_roles.layout == Bins
                                       ? "bins and their counts"
                                       : "samples in column " + m_shape.nameOf(m_roles.data[0]);
            m_draft.warn("layout-assumed", "No title says what the table holds. It was read as " +
                                               as +
                                               "; if that is wrong, name the layout or the column "
                                               "(--format, --column).");
        }
    }

    ImportJob& m_job;
    Lines& m_lines;
    const TableShape& m_shape;
    TableRoles m_roles;
    bool m_isOsadl;
    RunDraft m_draft;
    TableSeries m_series;
    std::size_t m_numbersEnd = 0; ///< One past the last column of numbers.
    bool m_isRagged = false;
    std::size_t m_remarkLine = 0;
    std::string m_remark;
};

} // namespace

void readTable(ImportJob& job, const TableShape& shape, const char* formatName) {
    constexpr std::size_t rowsShown = 50;
    job.questions.table = {
        shape.titles,
        {shape.rows.begin(),
         shape.rows.begin() + static_cast<std::ptrdiff_t>(std::min(shape.rows.size(), rowsShown))}};
    if (shape.doubt) {
        refuseDoubt(job.lines, *shape.doubt);
    }
    if (shape.knowsDecimalMark) {
        job.questions.table->decimalComma = shape.decimalComma;
    }
    TableReader(job, shape, formatName).read();
}

} // namespace latlab
