// cyclictest's histogram: dense or sparse, with or without the summary column and "# Total".
#pragma once

#include "core/import/job.h"

namespace latlab {

struct CyclictestHistogram {
    std::vector<SeriesDraft> threads; ///< In the file's unit.
    bool isSparse = false; ///< It leaves out empty rows, so the last one need not be its end.
    bool isCounted = true; ///< False for a footer alone that has no totals.
};

/// Reads from the next line to the end of the footer, which may also stand alone.
CyclictestHistogram readCyclictestHistogram(ImportJob& job);

} // namespace latlab
