#include "core/import/table_shape.h"

#include "agent/protocol/text.h"

#include <algorithm>
#include <map>

namespace latlab {
namespace {

bool isAnyNumber(std::string_view cell) {
    return cellNumber(cell, false) || (contains(cell, ",") && cellNumber(cell, true));
}

std::vector<bool> numericCells(const Fields& cells) {
    std::vector<bool> mask;
    std::ranges::transform(cells, std::back_inserter(mask), isAnyNumber);
    return mask;
}

/// The one that gives the most numbers and then the least text.
char likeliestDelimiter(const std::vector<std::string>& head) {
    std::pair<std::ptrdiff_t, std::ptrdiff_t> best{0, PTRDIFF_MIN};
    char choice = ' ';
    for (const char delimiter : {';', '\t', '|', ',', ' '}) {
        std::pair<std::ptrdiff_t, std::ptrdiff_t> score;
        for (std::size_t i = 0; i < std::min<std::size_t>(head.size(), 300); ++i) {
            const auto mask =
                numericCells(isBlankOrComment(head[i]) ? Fields() : cellsOf(head[i], delimiter));
            const auto numbers = std::ranges::count(mask, true);
            score = {score.first + numbers,
                     score.second - (numbers > 0 ? std::ssize(mask) - numbers : 0)};
        }
        if (score > best) {
            best = score;
            choice = delimiter;
        }
    }
    return choice;
}

/// Sets the columns and the first row by the commonest kind of line.
bool findRows(const std::vector<std::string>& head, TableShape& shape) {
    std::map<std::vector<bool>, std::size_t> kinds;
    for (const std::string& line : head) {
        const auto mask =
            numericCells(isBlankOrComment(line) ? Fields() : cellsOf(line, shape.delimiter));
        kinds[mask] += std::ranges::count(mask, true) > 0 ? 1 : 0;
    }
    const auto commonest = std::ranges::max_element(kinds, {}, [](const auto& kind) {
        return std::pair(kind.second, std::ranges::count(kind.first, true));
    });
    shape.numeric = commonest->first;
    for (std::size_t i = 0; commonest->second > 0 && i < head.size(); ++i) {
        const Fields cells =
            isBlankOrComment(head[i]) ? Fields() : cellsOf(head[i], shape.delimiter);
        const auto mask = numericCells(cells);
        bool fits = std::ranges::count(mask, true) > 0;
        for (std::size_t column = 0; column < std::min(cells.size(), shape.numeric.size());
             ++column) {
            fits = fits && (mask[column] || !shape.numeric[column] || cells[column].empty());
        }
        if (fits &&
            (cells.size() <= shape.numeric.size() || std::ranges::count(mask, false) == 0)) {
            shape.numeric.resize(std::max(shape.numeric.size(), cells.size()), true);
            shape.firstLine = i + 1;
            return true;
        }
    }
    return false;
}

/// The number of the nearest line above that says something, or zero.
std::size_t lineAbove(const Lines& lines, std::size_t number) {
    for (--number; number > 0 && fieldsOf(lines.head()[number - 1], " \t,;\"#|-=").empty();
         --number) {
    }
    return number;
}

std::vector<std::string> titlesIn(std::string_view line, const TableShape& shape) {
    line = trimmed(line);
    line.remove_prefix(
        isBlankOrComment(line) && line.starts_with('#') && line.find_first_of(",;\t") != 1 ? 1 : 0);
    std::vector<std::string> titles;
    for (const std::string_view cell : cellsOf(line, shape.delimiter)) {
        if (shape.delimiter == ' ' && !titles.empty() &&
            (cell.find_first_of("([") == 0 || shape.numeric.size() == 1)) {
            titles.back().append(" ").append(cell);
        } else {
            titles.emplace_back(cell);
        }
    }
    return titles;
}

/// Such as "latency_us" or "Delay (ms)".
bool titlesOneColumn(const std::string& line) {
    return !captures(line, R"((?i)^\W*\w*(laten|jitter|delay|value)\w*( ?[(\[]\S+)?\W*$)")
                .isEmpty();
}

/// A first row with a slip in it must not pass for titles, and be lost.
bool isDamagedRow(const std::vector<std::string>& cells, const std::string& above,
                  const TableShape& shape) {
    std::vector<double> numbers;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (shape.numeric[i] && isFailedNumber(cells[i])) {
            return true;
        }
        if (const auto number = cellNumber(cells[i], contains(cells[i], ","));
            number && shape.numeric[i]) {
            numbers.push_back(number->value);
        }
    }
    // CPUs may be titled by their numbers.
    const bool numbered =
        numbers.size() > 1 && numbers.size() + 1 == cells.size() && !isAnyNumber(cells[0]) &&
        numbers.back() - numbers.front() + 1 == static_cast<double>(numbers.size());
    const bool underTitle = titlesOneColumn(above);
    return (!numbers.empty() && !numbered) ||
           (cells.size() == 1 &&
            !captures(cells[0], underTitle ? R"(\p{Nd})" : R"(^-?\p{Nd}\S*$)").isEmpty());
}

void findTitles(const Lines& lines, TableShape& shape) {
    const std::size_t columns = shape.numeric.size();
    shape.titles.assign(columns, {});
    const std::size_t number = lineAbove(lines, shape.firstLine);
    if (number == 0) {
        return;
    }
    const std::string& line = lines.head()[number - 1];
    const std::string above =
        lineAbove(lines, number) > 0 ? lines.head()[lineAbove(lines, number) - 1] : "";
    std::vector<std::string> titles = titlesIn(line, shape);
    shape.heading = line;
    const bool areUnits = std::ranges::all_of(titles, [](const std::string& title) {
        return title.size() < 2 ||
               (unitInTitle(title) && !captures(title, R"(^\W*[^\s_]+$)").isEmpty());
    });
    if (std::vector<std::string> names = titlesIn(above, shape);
        areUnits && names.size() == columns) {
        for (std::size_t i = 0; i < std::min(titles.size(), columns); ++i) {
            names[i] += unitInTitle(titles[i]) ? ' ' + titles[i] : "";
        }
        titles = names;
    }
    if (titles.size() != columns) {
        return;
    }
    if (!isBlankOrComment(line) && isDamagedRow(titles, above, shape)) {
        lines.refuse(inQuotes(line) + " is neither a row of numbers nor of titles", {}, "bad-file",
                     number);
    }
    shape.titles = titles;
}

/// "12,5" is one number if the titles name one column, or if other rows have no comma.
bool commasAreDecimal(const Lines& lines, const TableShape& shape) {
    bool rising = true;
    bool whole = false;
    double last = -1e300;
    for (std::size_t i = shape.firstLine - 1; i < lines.head().size(); ++i) {
        const std::string_view line = trimmed(lines.head()[i]);
        const Fields cells = isBlankOrComment(line) ? Fields() : cellsOf(line, ',');
        if (cells.empty() || !isAnyNumber(cells[0])) {
            continue;
        }
        if (captures(line, R"(^-?(0|[1-9]\d*)(,\d+)?$)").isEmpty()) {
            return false;
        }
        whole = whole || (cells.size() == 1 && i + 1 < lines.head().size());
        const double first = plainNumber(cells[0]).value_or(0);
        rising = std::exchange(last, first) < first && rising;
    }
    if (!shape.titles[0].empty() || !shape.titles.back().empty()) {
        return false;
    }
    if (!rising && !whole && shape.heading.empty()) {
        lines.refuse("the comma could part two columns or be a decimal comma",
                     "Put a row of titles above, such as \"latency_us\" or \"cpu,latency_us\".",
                     "ambiguous-file", shape.firstLine);
    }
    return !rising || whole || titlesOneColumn(shape.heading);
}

/// Whether "1,234" is a little over one, and "1.234" over a thousand.
bool hasDecimalCommas(const Lines& lines, const TableShape& shape) {
    enum Form { Whole = 1, EitherComma = 2, EitherPoint = 4 };
    std::map<std::size_t, int> forms; // by column
    std::size_t doubtfulLine = 0;
    bool pointsAreDecimal = false;
    for (std::size_t i = shape.firstLine - 1; i < lines.head().size(); ++i) {
        const std::string& line = lines.head()[i];
        std::size_t column = 0;
        for (const std::string_view cell :
             isBlankOrComment(line) ? Fields() : cellsOf(line, shape.delimiter)) {
            const auto asPoint = cellNumber(cell, false);
            const auto asComma = cell.find_first_of(",.") != std::string_view::npos
                                     ? cellNumber(cell, true)
                                     : asPoint;
            if (asComma && !asPoint) {
                return true;
            }
            const bool either = asPoint && asComma && asPoint->value != asComma->value;
            const bool whole = asPoint && cell.find_first_of(",.") == std::string_view::npos;
            forms[column++] |= either  ? (contains(cell, ",") ? EitherComma : EitherPoint)
                               : whole ? Whole
                                       : 0;
            pointsAreDecimal = pointsAreDecimal || (asPoint && !either && !whole);
            doubtfulLine = doubtfulLine == 0 && either ? i + 1 : doubtfulLine;
        }
    }
    const auto any = [&](int form) {
        return std::ranges::any_of(
            forms, [&](const auto& column) { return (column.second & form) == form; });
    };
    // Semicolons are the mark of a country with decimal commas.
    const bool semicolons =
        shape.delimiter == ';' && contains(lines.head()[shape.firstLine - 1], ";");
    if (pointsAreDecimal || doubtfulLine == 0) {
        return false;
    }
    if (semicolons ? !any(EitherComma) && any(EitherPoint | Whole)
                   : any(EitherComma) && !any(EitherComma | Whole) && !any(EitherPoint)) {
        lines.refuse(
            "the mark inside the number could group thousands or begin decimals",
            "Save the numbers without groups, and with a decimal point and commas between them.",
            "ambiguous-file", doubtfulLine);
    }
    return semicolons && any(EitherComma);
}

} // namespace

bool isFailedNumber(std::string_view cell) {
    return !captures(cell, R"((?i)^([-+]?(nan|inf|infinity)|#?n/?a|null|none|#[a-z/0]+[!?])$)")
                .isEmpty();
}

bool isBlankOrComment(std::string_view line) {
    const auto first = line.find_first_not_of(" \t,;\"|");
    return first == std::string_view::npos ||
           (line[first] == '#' && !isFailedNumber(fieldsOf(line.substr(first, 20)).front()));
}

TableShape findTable(const Lines& lines) {
    const std::vector<std::string>& head = lines.head();
    TableShape shape;
    shape.delimiter = likeliestDelimiter(head);
    const bool found = findRows(head, shape);
    if (found) {
        findTitles(lines, shape);
    }
    if (found && shape.delimiter == ',' && shape.numeric.size() <= 2 &&
        std::ranges::count(shape.numeric, false) == 0 && commasAreDecimal(lines, shape)) {
        shape.delimiter = ';';
        shape.decimalComma = true;
        shape.numeric = {true};
        findTitles(lines, shape);
    }
    const bool titled = std::ranges::count(shape.titles, "") < std::ssize(shape.titles);
    if (!found ||
        (std::ranges::count(shape.numeric, false) > 0 && (!titled || shape.delimiter == ' '))) {
        lines.refuse(
            "this is neither a table of numbers nor the output of a tool that the lab knows",
            "\"latlab import --help\" lists the formats.", "unknown-format",
            std::max<std::size_t>(shape.firstLine, 1));
    }
    shape.decimalComma = shape.decimalComma || hasDecimalCommas(lines, shape);
    shape.values.resize(shape.numeric.size());
    for (std::size_t i = shape.firstLine - 1; i < head.size(); ++i) {
        const Fields cells =
            isBlankOrComment(head[i]) ? Fields() : cellsOf(head[i], shape.delimiter);
        for (std::size_t column = 0; column < std::min(cells.size(), shape.values.size());
             ++column) {
            if (const auto number = cellNumber(cells[column], shape.decimalComma)) {
                shape.values[column].push_back(number->value);
            }
        }
    }
    return shape;
}

} // namespace latlab
