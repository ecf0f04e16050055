#include "core/import/table_shape.h"

#include "agent/common/util/text.h"
#include "core/import/table_decimals.h"
#include "core/import/table_rows.h"
#include "core/import/table_titles.h"

#include <algorithm>
#include <map>
#include <utility>

namespace latlab {
namespace {

enum class CellKind { Empty, Number, Text };

CellKind kindOfCell(std::string_view cell) {
    if (cell.empty()) {
        return CellKind::Empty;
    }
    return cellNumber(cell, false) || (contains(cell, ",") && cellNumber(cell, true))
               ? CellKind::Number
               : CellKind::Text;
}

struct HeadRow {
    std::size_t line;
    Cells cells;
    std::vector<CellKind> kinds;
    bool isComment;

    [[nodiscard]] CellKind kind(std::size_t column) const {
        return column < kinds.size() ? kinds[column] : CellKind::Empty;
    }
};

/// The head of the file as one delimiter splits it, without empty rows and separator lines.
class HeadGrid {
public:
    HeadGrid(const Lines& lines, char delimiter, std::size_t maxRows) : m_delimiter(delimiter) {
        RowSplitter splitter(lines, delimiter);
        std::size_t counted = 0;
        for (std::size_t i = 0; i < lines.head().size() && counted < maxRows; ++i) {
            if (!splitter.take(lines.head()[i], i + 1) || splitter.cells().empty() ||
                (splitter.line() == i + 1 && fieldsOf(lines.head()[i], " \t,;\"#|=:-").empty() &&
                 trimmed(lines.head()[i]) != "-")) {
                continue;
            }
            const Fields& cells = splitter.cells();
            HeadRow& row = rows.emplace_back(HeadRow{
                splitter.line(), {cells.begin(), cells.end()}, {}, beginsComment(cells[0])});
            std::ranges::transform(cells, std::back_inserter(row.kinds), kindOfCell);
            counted += row.isComment ? 0 : 1;
        }
        findColumns();
    }

    /// A row has a number in the table's numeric columns, and no text in them.
    [[nodiscard]] bool isRow(const HeadRow& row) const {
        bool hasNumber = false;
        for (std::size_t i = 0; i < numeric.size(); ++i) {
            if (numeric[i] && row.kind(i) == CellKind::Text) {
                return false;
            }
            hasNumber = hasNumber || (numeric[i] && row.kind(i) == CellKind::Number);
        }
        // A note in the first column may begin like a comment.
        return hasNumber && (!row.isComment || m_delimiter != ' ' ||
                             (row.cells[0] != "#" && row.cells.size() == numeric.size()));
    }

    [[nodiscard]] bool hasAllNumbers(const HeadRow& row) const {
        for (std::size_t i = 0; i < numeric.size(); ++i) {
            if (numeric[i] && row.kind(i) != CellKind::Number) {
                return false;
            }
        }
        return !row.isComment && isRow(row);
    }

    /// The position of the first row that has all of the table's numbers and no further cells.
    [[nodiscard]] std::size_t firstFullRow() const {
        const auto isFull = [&](const HeadRow& row) {
            return hasAllNumbers(row) && row.cells.size() <= numeric.size();
        };
        auto found = std::ranges::find_if(rows, isFull);
        if (found == rows.end()) {
            found = std::ranges::find_if(rows, [this](const HeadRow& row) { return isRow(row); });
        }
        return static_cast<std::size_t>(found - rows.begin());
    }

    /// The larger it is, the likelier the delimiter. Titles decide before the numbers do, since a
    /// note may hold any character.
    [[nodiscard]] std::array<std::ptrdiff_t, 5> likelihood() const {
        std::ptrdiff_t strays = 0;
        std::ptrdiff_t texts = 0;
        std::ptrdiff_t numbers = 0;
        bool isTitled = false;
        for (const HeadRow& row : rows) {
            if (!row.isComment && row.kind(m_anchor) == CellKind::Number) {
                texts += std::ranges::count(row.kinds, CellKind::Text);
                // "43,32;note" is likelier to be a decimal number and a note than 43 and a note.
                texts += m_delimiter == ',' && row.kind(1) == CellKind::Text &&
                                 matches(row.cells[1], R"(^\d+[;|\s])")
                             ? 1
                             : 0;
                numbers += std::ranges::count(row.kinds, CellKind::Number);
                continue;
            }
            strays += row.isComment ? 0 : 1;
            isTitled = isTitled || (numbers == 0 && m_delimiter != ' ' && !row.isComment &&
                                    row.cells.size() > 1 && namesLatencies(row.cells));
        }
        return {numbers > 0 ? 1 : 0, isTitled ? 1 : 0, -strays, -texts, numbers};
    }

    /// Whether these would be titles, one of which is a latency's above a column of numbers.
    [[nodiscard]] bool namesLatencies(const Cells& cells) const {
        for (std::size_t i = 0; i < std::min(cells.size(), numeric.size()); ++i) {
            if (const ColumnRole role = numeric[i] ? roleOfTitle(cells[i]) : ColumnRole::None;
                holdsLatencies(role) || role == ColumnRole::Lower) {
                return true;
            }
        }
        return false;
    }

    std::vector<HeadRow> rows;
    std::vector<bool> numeric; ///< For each of the columns that most rows have.

private:
    void findColumns() {
        std::vector<std::size_t> numbers(1);
        for (const HeadRow& row : rows) {
            numbers.resize(std::max(numbers.size(), row.kinds.size()));
            for (std::size_t i = 0; i < row.kinds.size() && !row.isComment; ++i) {
                numbers[i] += row.kinds[i] == CellKind::Number ? 1 : 0;
            }
        }
        m_anchor = static_cast<std::size_t>(std::ranges::max_element(numbers) - numbers.begin());
        std::map<std::size_t, std::size_t> widths;
        for (const HeadRow& row : rows) {
            widths[row.cells.size()] +=
                !row.isComment && row.kind(m_anchor) == CellKind::Number ? 1 : 0;
        }
        std::size_t atLeast = 0; // the rows that are this wide or wider
        for (auto width = widths.rbegin(); width != widths.rend() && numeric.empty(); ++width) {
            atLeast += width->second;
            numeric.resize(atLeast > 0 && 2 * atLeast >= numbers[m_anchor] ? width->first : 0);
        }
        for (std::size_t i = 0; i < numeric.size(); ++i) {
            numeric[i] = 2 * numbers[i] > numbers[m_anchor];
        }
    }

    char m_delimiter;
    std::size_t m_anchor = 0; ///< The column with the most numbers.
};

char likeliestDelimiter(const Lines& lines) {
    constexpr std::size_t rowsToJudgeBy = 300;
    std::map<char, std::array<std::ptrdiff_t, 5>> likelihoods;
    const std::array delimiters{';', '\t', '|', ' ', ','};
    for (const char delimiter : delimiters) {
        likelihoods[delimiter] = HeadGrid(lines, delimiter, rowsToJudgeBy).likelihood();
    }
    return std::ranges::max(delimiters, {}, [&](char one) { return likelihoods[one]; });
}

/// With blanks as the delimiter, a unit in brackets belongs to the word before it.
Cells titlesIn(const HeadRow& row, const TableShape& shape) {
    Cells cells = row.cells;
    if (row.isComment && (cells[0] != "#" || shape.delimiter == ' ')) {
        cells[0] = trimmed(std::string_view(cells[0]).substr(1));
    }
    if (shape.delimiter != ' ') {
        return cells;
    }
    Cells titles;
    for (const std::string& cell : cells) {
        const bool isOneTitle = shape.numeric.size() == 1 && roleOfTitle(cell) != ColumnRole::Note;
        if (!titles.empty() && (cell.find_first_of("([") == 0 || isOneTitle)) {
            titles.back() += ' ' + cell;
        } else if (!cell.empty()) {
            titles.push_back(cell);
        }
    }
    return titles;
}

/// A first row with a typo must not be mistaken for titles, and so be lost.
bool isDamagedRow(const Cells& cells, const TableShape& shape, bool isUnderTitles) {
    std::vector<double> numbers;
    for (std::size_t i = 0; i < std::min(cells.size(), shape.numeric.size()); ++i) {
        const char* slip = isUnderTitles ? R"(\p{Nd})" : R"(^-?\p{Nd}\S*$)";
        if (const auto number = cellNumber(cells[i], contains(cells[i], ","));
            number && shape.numeric[i]) {
            numbers.push_back(number->value);
        } else if (shape.numeric[i] && (isFailedNumber(cells[i]) || matches(cells[i], slip))) {
            return true;
        }
    }
    // CPUs may be titled by their numbers.
    const bool areNumbered =
        numbers.size() > 1 && numbers.size() + 1 == cells.size() &&
        kindOfCell(cells[0]) != CellKind::Number &&
        numbers.back() - numbers.front() + 1 == static_cast<double>(numbers.size());
    return !numbers.empty() && !areNumbered;
}

class ShapeFinder {
public:
    ShapeFinder(const Lines& lines, char delimiter)
        : m_lines(lines), m_grid(lines, delimiter, SIZE_MAX), m_first(m_grid.firstFullRow()) {
        m_shape.delimiter = delimiter;
        m_shape.numeric = m_grid.numeric;
    }

    TableShape find() && {
        if (m_first == m_grid.rows.size()) {
            refuseAsNoTable(1);
        }
        findFirstRow();
        findTitles();
        for (const HeadRow& row : std::span(m_grid.rows).subspan(m_first)) {
            if (!row.isComment || m_grid.isRow(row)) {
                m_shape.rows.push_back(row.cells);
            }
        }
        widenToTitles();
        const bool hasText = std::ranges::count(m_shape.numeric, false) > 0;
        if (hasText && m_shape.delimiter == ' ' && !m_grid.namesLatencies(m_shape.titles)) {
            refuseAsNoTable(m_shape.firstLine);
        }
        return std::move(m_shape);
    }

private:
    [[noreturn]] void refuseAsNoTable(std::size_t line) const {
        m_lines.refuse(
            "this is neither a table of numbers nor the output of a tool that the lab knows",
            "\"latlab import --help\" lists the formats.", "unknown-format", line);
    }

    [[noreturn]] void refuseRow(const HeadRow& row) const {
        m_lines.refuse(inQuotes(m_lines.head()[row.line - 1]) +
                           " is neither a whole row of numbers nor a row of titles",
                       {}, "bad-file", row.line);
    }

    /// Rows with a note or with an empty cell may come before the first full row.
    void findFirstRow() {
        for (std::size_t i = m_first; i-- > 0;) {
            if (m_grid.isRow(m_grid.rows[i])) {
                m_first = i;
            } else if (!m_grid.rows[i].isComment) {
                break;
            }
        }
        // pandas titles a column that has no name with its number, beside an empty corner.
        m_first += m_grid.rows[m_first].cells == Cells{"", "0"} &&
                           m_first + 1 < m_grid.rows.size() && m_grid.numeric[0]
                       ? 1
                       : 0;
        m_shape.firstLine = m_grid.rows[m_first].line;
    }

    /// A comment may come between the titles and the first row.
    [[nodiscard]] std::size_t titleRow() const {
        for (std::size_t i = m_first; i-- > 0;) {
            if (const HeadRow& row = m_grid.rows[i]; !row.isComment) {
                return m_grid.namesLatencies(titlesIn(row, m_shape)) ? i : m_first - 1;
            }
        }
        return m_first - 1;
    }

    [[nodiscard]] bool coverNumbers(const Cells& titles) const {
        const std::vector<bool>& numeric = m_shape.numeric;
        if (m_shape.delimiter == ' ') {
            return titles.size() == numeric.size() ||
                   (titles.size() == numeric.size() + 1 &&
                    roleOfTitle(titles.back()) == ColumnRole::Note);
        }
        return std::ranges::find(numeric.begin() +
                                     std::min(std::ssize(titles), std::ssize(numeric)),
                                 numeric.end(), true) == numeric.end();
    }

    /// An empty note before a number leaves no trace, so that the columns seem to move.
    void refuseNotesBetweenBlanks(const HeadRow& row) const {
        std::vector<ColumnRole> roles;
        for (const std::string_view word : fieldsOf(m_lines.head()[row.line - 1], " \"")) {
            roles.push_back(roleOfTitle(std::string(word)));
        }
        const auto note = std::ranges::find(roles, ColumnRole::Note);
        if (!row.isComment && std::ranges::count(roles, ColumnRole::None) == 0 &&
            std::ranges::any_of(roles, holdsLatencies) && roles.end() - note > 1) {
            m_lines.refuse("blanks cannot show which cells of this table are empty",
                           "Save it with commas or tabs between the cells.", "ambiguous-file",
                           row.line);
        }
    }

    void findTitles() {
        if (m_first == 0) {
            return;
        }
        const std::size_t at = titleRow();
        const HeadRow& row = m_grid.rows[at];
        Cells titles = m_shape.heading = titlesIn(row, m_shape);
        Cells above = at > 0 ? titlesIn(m_grid.rows[at - 1], m_shape) : Cells();
        const bool areUnits = std::ranges::all_of(titles, [](const std::string& title) {
            return title.size() < 2 || (unitInTitle(title) && matches(title, R"(^\W*[^\s_]+$)"));
        });
        if (areUnits && !above.empty() && coverNumbers(above)) {
            for (std::size_t i = 0; i < std::min(titles.size(), above.size()); ++i) {
                above[i] += unitInTitle(titles[i]) ? ' ' + titles[i] : "";
            }
            titles = above;
        }
        const bool isTitled = m_grid.namesLatencies(titles);
        const std::size_t width = m_shape.numeric.size();
        const bool couldBeRow =
            m_shape.delimiter != ' ' || titles.size() == width ||
            std::cmp_greater_equal(std::ranges::count(row.kinds, CellKind::Number), width);
        if (!row.isComment && row.cells != Cells{"", "0"} && couldBeRow &&
            isDamagedRow(titles, m_shape, !isTitled && m_grid.namesLatencies(above))) {
            refuseRow(row);
        }
        for (const HeadRow& earlier : std::span(m_grid.rows).first(isTitled ? 0 : at)) {
            if (m_grid.hasAllNumbers(earlier)) {
                refuseRow(row);
            }
        }
        const bool hasColumnTitles = coverNumbers(titles) && titles.size() > 1;
        for (std::size_t i = 0; i < m_first; ++i) {
            if (i != at || !hasColumnTitles) {
                refuseNotesBetweenBlanks(m_grid.rows[i]);
            }
        }
        m_shape.titles = coverNumbers(titles) ? titles : Cells();
    }

    /// A column with a title counts even if most of its cells are empty.
    void widenToTitles() {
        const std::size_t titled = m_shape.titles.size();
        m_shape.titles.resize(std::max(titled, m_shape.numeric.size()));
        m_shape.numeric.resize(m_shape.titles.size());
        for (std::size_t column = 0; column < m_shape.titles.size(); ++column) {
            std::map<CellKind, std::size_t> counts;
            for (const HeadRow& row : std::span(m_grid.rows).subspan(m_first)) {
                counts[row.kind(column)] += row.isComment ? 0 : 1;
            }
            m_shape.numeric[column] =
                roleOfTitle(m_shape.titles[column]) != ColumnRole::Note &&
                (m_shape.numeric[column] || counts[CellKind::Number] > counts[CellKind::Text] ||
                 (counts[CellKind::Number] > 0 &&
                  holdsLatencies(roleOfTitle(m_shape.titles[column]))));
        }
    }

    const Lines& m_lines;
    HeadGrid m_grid;
    std::size_t m_first; ///< Among the grid's rows.
    TableShape m_shape;
};

} // namespace

bool isFailedNumber(std::string_view cell) {
    return matches(cell, R"((?i)^([-+]?(nan|inf|infinity)|#?n/?a|null|none|#[a-z/0]+[!?])$)");
}

bool beginsComment(std::string_view cell) {
    return cell.starts_with('#') && !isFailedNumber(fieldsOf(cell.substr(0, 20)).front());
}

bool TableShape::hasTitles() const {
    return std::ranges::count(titles, "") < std::ssize(titles);
}

std::string TableShape::nameOf(std::size_t column) const {
    return titles[column].empty() ? std::to_string(column + 1) : inQuotes(titles[column]);
}

TableShape findTable(const Lines& lines, std::optional<bool> decimalComma) {
    TableShape shape = ShapeFinder(lines, likeliestDelimiter(lines)).find();
    if (shape.delimiter == ',' && shape.numeric.size() <= 2) {
        const CommaRole role = roleOfCommas(shape);
        if (role == CommaRole::Either && !decimalComma) {
            shape.doubt = {"the comma could separate two columns or be a decimal comma",
                           shape.firstLine};
        } else if (role == CommaRole::InNumber || (role == CommaRole::Either && *decimalComma)) {
            shape = ShapeFinder(lines, ';').find();
        }
    }
    shape.decimalComma = decimalComma.value_or(false);
    shape.knowsDecimalMark = decimalComma.has_value();
    if (!decimalComma && !shape.doubt) {
        findDecimalMark(lines, shape);
    }
    shape.values.resize(shape.numeric.size());
    for (const Cells& row : shape.rows) {
        for (std::size_t i = 0; i < std::min(row.size(), shape.values.size()); ++i) {
            if (const auto number = cellNumber(row[i], shape.decimalComma)) {
                shape.values[i].push_back(number->value);
            }
        }
    }
    return shape;
}

} // namespace latlab
