// The tail of a distribution (CCDF): the fraction of the samples that lie above each latency.
#pragma once

#include "agent/common/stats/tally.h"

#include <optional>

namespace latlab {

struct TailPoint {
    std::int64_t ns = 0;
    std::uint64_t above = 0; ///< From here up to the next point.
};

/// Steps from the minimum to the top of the last bin. A bin's samples count until its top, so
/// the tail errs high. What is left above the last point are the overflows.
std::vector<TailPoint> tailOf(const Tally& tally);

/// The latency that this fraction of the samples stay within. Absent if it is among the overflows.
std::optional<std::int64_t> quantileOf(const std::vector<TailPoint>& tail, double fraction);

} // namespace latlab
