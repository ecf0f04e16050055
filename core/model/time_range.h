// A part of a run, made of whole time slices.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct TimeSpan {
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;

    bool operator==(const TimeSpan&) const = default;
};

/// The slices that a span touches, from the start of the first to the end of the last. Absent if
/// none has samples.
std::optional<TimeSpan> snappedToSlices(const Run& run, TimeSpan span);

/// The run as if only this span had been measured, given each series' tally for it. Times still
/// count from the start of the whole.
Run runInRange(const Run& run, TimeSpan span, const std::vector<Tally>& tallies);

} // namespace latlab
