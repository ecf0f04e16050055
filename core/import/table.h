// Tables of bare numbers: CSV of samples or of bins, OSADL's columns and the Latency Box's file.
#pragma once

#include "core/import/job.h"
#include "core/import/table_shape.h"

namespace latlab {

/// The name is that of a format which is such a table, and whose reader has set the titles.
void readTable(ImportJob& job, const TableShape& shape, const char* formatName = nullptr);

} // namespace latlab
