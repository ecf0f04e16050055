// A series' extremes over time, in slices that widen as the run grows.
#pragma once

#include "agent/common/stats/tally.h"

namespace latlab {

/// The width to which slices merge once a run is this old, from 100 ms to 6 h.
std::int64_t sliceWidthNs(std::int64_t elapsedNs);
/// The same for readings, or zero while they are kept as they came.
std::int64_t readingWidthNs(std::int64_t elapsedNs);

/// Two slices merge if they start in the same cell of the grid with this width.
inline bool sameCell(std::int64_t oneStartNs, std::int64_t otherStartNs, std::int64_t widthNs) {
    return oneStartNs / widthNs == otherStartNs / widthNs;
}

struct TimelinePoint {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    std::int64_t minNs = 0;
    std::int64_t maxNs = 0;
    std::int64_t maxAtNs = 0;

    bool operator==(const TimelinePoint&) const = default;
};

using Timeline = std::vector<TimelinePoint>;

void extend(Timeline& timeline, const TimelinePoint& point, std::int64_t widthNs);

/// Every cell keeps its maximum and the time of it.
Timeline coarsened(const Timeline& timeline, std::int64_t widthNs);

} // namespace latlab
