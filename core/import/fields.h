// Words, cells, numbers and units, as tools print them and as spreadsheets save them.
#pragma once

#include <QStringList>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace latlab {

using Fields = std::vector<std::string_view>;

/// Far more than a file may have series, so that one long line cannot take much memory.
inline constexpr std::size_t maxFields = 5000;

/// What separates a tool's numbers, also after a spreadsheet has saved the file.
inline constexpr std::string_view anySeparator = " \t,;\"";

/// Splits the line at each sequence of separators.
Fields fieldsOf(std::string_view line, std::string_view separators = anySeparator);

/// Whether the line is a row of a histogram as cyclictest pads it.
bool isPaddedRow(std::string_view line);

/// Without the apostrophe that keeps a spreadsheet from reading the cell as a formula.
inline std::string_view withoutApostrophe(std::string_view cell) {
    return cell.substr(cell.find_first_of("=+-@'", 1) == 1 && cell[0] == '\'' ? 1 : 0);
}

/// The whole text as a finite number in C's notation.
std::optional<double> plainNumber(std::string_view text);

struct CellNumber {
    double value = 0;
    std::optional<std::int64_t> unitNs{}; ///< If one follows it.
};
/// Also takes grouped digits and a unit.
std::optional<CellNumber> cellNumber(std::string_view cell, bool decimalComma);

/// The nanoseconds in "us", "µs", "milliseconds" and so on.
std::optional<std::int64_t> unitNamed(std::string_view word);
/// The unit that a title such as "latency_us" or "Delay [ms]" names.
std::optional<std::int64_t> unitInTitle(std::string_view title);

/// The whole match and the groups of a regular expression; empty if it does not match. Only the
/// line's first 4,000 bytes count.
QStringList captures(std::string_view line, const char* pattern);
bool matches(std::string_view line, const char* pattern);

} // namespace latlab
