// Gathers a histogram's fine buckets into bars that look even on an axis.
#pragma once

#include "agent/common/stats/tally.h"

namespace latlab {

/// The common divisor of the bin edges if the histogram is coarser than the lab's; otherwise 1.
std::int64_t gridOf(const Tally& tally);

/// Rising edges that cover the range with at most about `bars` bars. Each is a bucket edge and on
/// the grid, so no bin is ever split between bars.
std::vector<std::int64_t> barEdges(double lowerNs, double upperNs, bool logarithmic, int bars,
                                   std::int64_t gridNs = 1);

/// The count between each edge and the next. Of the samples off the scale, only the minimum and
/// the maximum have a known place.
std::vector<std::uint64_t> barCounts(const Tally& tally, const std::vector<std::int64_t>& edges);

} // namespace latlab
