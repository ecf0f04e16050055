#include "core/import/table_decimals.h"

#include "agent/protocol/text.h"
#include "core/import/table_titles.h"

#include <algorithm>
#include <map>

namespace latlab {

bool commasAreDecimal(const Lines& lines, const TableShape& shape) {
    if (shape.titles.size() > 1 && shape.hasTitles()) {
        return false;
    }
    bool rising = shape.rows.size() > 1;
    bool hasWhole = false;
    bool hasComma = false;
    double last = -1e300;
    for (const Cells& row : shape.rows) {
        const auto first = cellNumber(row[0], false);
        if (!first) {
            continue;
        }
        if (row.size() > 2 || !matches(row[0], R"(^-?(0|[1-9]\d*)$)") ||
            (row.size() == 2 && !matches(row[1], R"(^\d+$)"))) {
            return false;
        }
        // The last row may be one that was cut.
        hasWhole = hasWhole || (row.size() == 1 && &row != &shape.rows.back());
        hasComma = hasComma || row.size() == 2;
        rising = std::exchange(last, first->value) < first->value && rising;
    }
    if (hasComma && !rising && !hasWhole && shape.heading.empty()) {
        lines.refuse("the comma could part two columns or be a decimal comma",
                     "Put a row of titles above, such as \"latency_us\" or \"cpu,latency_us\".",
                     "ambiguous-file", shape.firstLine);
    }
    const bool titlesOneColumn =
        shape.heading.size() == 1 && holdsLatencies(roleOfTitle(shape.heading[0]));
    return hasComma && (!rising || hasWhole || titlesOneColumn);
}

bool hasDecimalCommas(const Lines& lines, const TableShape& shape) {
    enum Form { Whole = 1, EitherComma = 2, EitherPoint = 4 };
    std::map<std::size_t, int> forms; // by column
    std::string doubtful;
    bool pointsAreDecimal = false;
    for (std::size_t column = 0; column < shape.numeric.size(); ++column) {
        for (std::size_t row = 0; shape.numeric[column] && row < shape.rows.size(); ++row) {
            const std::string cell = column < shape.rows[row].size() ? shape.rows[row][column] : "";
            const bool hasMark = cell.find_first_of(",.") != std::string::npos;
            const auto asPoint = cellNumber(cell, false);
            const auto asComma = hasMark ? cellNumber(cell, true) : asPoint;
            if (asComma && !asPoint) {
                return true;
            }
            if (asPoint && asComma && asPoint->value != asComma->value) {
                forms[column] |= contains(cell, ",") ? EitherComma : EitherPoint;
                doubtful = doubtful.empty() ? cell : doubtful;
            } else if (asPoint && hasMark) {
                pointsAreDecimal = true;
            } else if (asPoint) {
                forms[column] |= Whole;
            }
        }
    }
    if (pointsAreDecimal || doubtful.empty()) {
        return false;
    }
    const auto any = [&](int form) {
        return std::ranges::any_of(
            forms, [&](const auto& column) { return (column.second & form) == form; });
    };
    // Semicolons are the mark of a country with decimal commas.
    const bool semicolons =
        shape.delimiter == ';' && contains(lines.head()[shape.firstLine - 1], ";");
    if (semicolons ? !any(EitherComma) && any(EitherPoint | Whole)
                   : any(EitherComma) && !any(EitherComma | Whole) && !any(EitherPoint)) {
        lines.refuse(
            "the mark inside " + inQuotes(doubtful) + " could group thousands or begin decimals",
            "Save the numbers without groups, and with a decimal point and commas between them.",
            "ambiguous-file", shape.firstLine);
    }
    return semicolons && any(EitherComma);
}

} // namespace latlab
