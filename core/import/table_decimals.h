// Tells what the commas and the points in a table's numbers mean.
#pragma once

#include "core/import/table_shape.h"

namespace latlab {

enum class CommaRole { Delimiter, InNumber, Either };

/// For a table that was split at its commas: whether "12,5" is one number after all.
CommaRole roleOfCommas(const TableShape& shape);

/// Decides whether "1,234" is a little over one, and "1.234" over a thousand. It sets the decimal
/// mark, or notes an ambiguous number, or neither if the first rows have no mark that matters.
void findDecimalMark(const Lines& lines, TableShape& shape);

AmbiguousNumber doubtAboutMark(std::string_view cell, std::size_t line);
[[noreturn]] void refuseDoubt(const Lines& lines, const AmbiguousNumber& doubt);

} // namespace latlab
