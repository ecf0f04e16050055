// cyclictest's histogram: dense or sparse, with or without the summary column and "# Total".
#pragma once

#include "core/import/job.h"

namespace latlab {

/// Whether the line is a row as cyclictest pads it.
bool isPaddedRow(std::string_view line);

/// Reads from the next line to the end of the footer. Values stay in the file's unit.
std::vector<SeriesDraft> readCyclictestHistogram(ImportJob& job);

} // namespace latlab
