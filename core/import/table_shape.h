// Finds a table of numbers in the head of a file: its delimiter, its titles and its first row.
#pragma once

#include "core/import/fields.h"
#include "core/import/lines.h"

namespace latlab {

struct TableShape {
    char delimiter = ' ';
    bool decimalComma = false;
    std::size_t firstLine = 0;
    std::vector<bool> numeric;       ///< For each column.
    std::vector<std::string> titles; ///< For each column; all empty if there is no row of titles.
    std::string heading;             ///< The line above the first row.
    /// The numbers in the head, by column.
    std::vector<std::vector<double>> values;
};

/// Refuses a file that has none, or whose commas could mean two things.
TableShape findTable(const Lines& lines);

/// "NaN", "n/a", "#DIV/0!" and their like.
bool isFailedNumber(std::string_view cell);

/// A line that no table reads.
bool isBlankOrComment(std::string_view line);

} // namespace latlab
