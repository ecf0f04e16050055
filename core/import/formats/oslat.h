// What oslat's table and its JSON share.
#pragma once

#include "core/import/draft.h"

namespace latlab {

/// Gives the bins, which have only their labels, a width, and takes the overflows out of the last.
void settleOslatSeries(SeriesDraft& series);

} // namespace latlab
