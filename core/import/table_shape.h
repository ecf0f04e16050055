// Finds a table of numbers in the head of a file: its delimiter, its titles and its first row.
#pragma once

#include "core/import/fields.h"
#include "core/util/lines.h"

namespace latlab {

using Cells = std::vector<std::string>;

struct AmbiguousNumber {
    std::string cause;
    std::size_t line = 0;
};

struct TableShape {
    char delimiter = ' ';
    bool decimalComma = false;
    bool knowsDecimalMark = false; ///< From the user, or from a number that allows only one.
    /// A number that could be read in two ways, which leaves the table unreadable.
    std::optional<AmbiguousNumber> doubt;
    std::size_t firstLine = 0;
    std::vector<bool> numeric; ///< For each column.
    Cells titles;              ///< For each column; all empty if there is no row of titles.
    Cells heading;             ///< The row above the first.
    std::vector<Cells> rows;   ///< The rows in the head of the file.
    /// The numbers in these rows, by column.
    std::vector<std::vector<double>> values;

    [[nodiscard]] bool hasTitles() const;
    /// The column's title in quotation marks, or its number, for a message.
    [[nodiscard]] std::string nameOf(std::size_t column) const;
};

/// Refuses a file that has no table.
TableShape findTable(const Lines& lines, std::optional<bool> decimalComma = {});

/// "NaN", "n/a", "#DIV/0!" and similar.
bool isFailedNumber(std::string_view cell);

/// Whether a row that begins with this cell is a comment.
bool beginsComment(std::string_view cell);

} // namespace latlab
