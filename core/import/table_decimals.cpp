#include "core/import/table_decimals.h"

#include "agent/common/util/text.h"
#include "core/import/table_titles.h"

#include <algorithm>
#include <map>

namespace latlab {

CommaRole roleOfCommas(const TableShape& shape) {
    if (shape.titles.size() > 1 && shape.hasTitles()) {
        return CommaRole::Delimiter;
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
            return CommaRole::Delimiter;
        }
        // The last row may be truncated.
        hasWhole = hasWhole || (row.size() == 1 && &row != &shape.rows.back());
        hasComma = hasComma || row.size() == 2;
        rising = std::exchange(last, first->value) < first->value && rising;
    }
    if (hasComma && !rising && !hasWhole && shape.heading.empty()) {
        return CommaRole::Either;
    }
    const bool titlesOneColumn =
        shape.heading.size() == 1 && holdsLatencies(roleOfTitle(shape.heading[0]));
    return hasComma && (!rising || hasWhole || titlesOneColumn) ? CommaRole::InNumber
                                                                : CommaRole::Delimiter;
}

void findDecimalMark(const Lines& lines, TableShape& shape) {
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
                shape.decimalComma = shape.knowsDecimalMark = true;
                return;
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
        shape.knowsDecimalMark = pointsAreDecimal;
        return;
    }
    const auto any = [&](int form) {
        return std::ranges::any_of(
            forms, [&](const auto& column) { return (column.second & form) == form; });
    };
    // Semicolons as delimiters suggest a locale with decimal commas.
    const bool semicolons =
        shape.delimiter == ';' && contains(lines.head()[shape.firstLine - 1], ";");
    if (semicolons ? !any(EitherComma) && any(EitherPoint | Whole)
                   : any(EitherComma) && !any(EitherComma | Whole) && !any(EitherPoint)) {
        const auto& head = lines.head();
        const auto line = std::find_if(
            head.begin() + static_cast<std::ptrdiff_t>(shape.firstLine) - 1, head.end(),
            [&](const std::string& text) { return contains(text, doubtful); });
        shape.doubt = doubtAboutMark(doubtful, static_cast<std::size_t>(line - head.begin()) + 1);
        return;
    }
    shape.decimalComma = semicolons && any(EitherComma);
    shape.knowsDecimalMark = any(EitherComma);
}

AmbiguousNumber doubtAboutMark(std::string_view cell, std::size_t line) {
    return {"the mark inside " + inQuotes(cell) + " could group thousands or begin decimals", line};
}

void refuseDoubt(const Lines& lines, const AmbiguousNumber& doubt) {
    lines.refuse(doubt.cause,
                 "Choose the decimal mark (on the command line, --decimal point or comma).",
                 "ambiguous-file", doubt.line);
}

} // namespace latlab
