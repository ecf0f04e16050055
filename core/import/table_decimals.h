// Tells what the commas and the points in a table's numbers mean. Both refuse a table in which they
// could mean two things.
#pragma once

#include "core/import/table_shape.h"

namespace latlab {

/// For a table that was split at its commas: whether "12,5" is one number after all.
bool commasAreDecimal(const Lines& lines, const TableShape& shape);

/// Whether "1,234" is a little over one, and "1.234" over a thousand.
bool hasDecimalCommas(const Lines& lines, const TableShape& shape);

} // namespace latlab
