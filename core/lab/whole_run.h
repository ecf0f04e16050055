// A run with everything that the store keeps of it, on its way to or from a file.
#pragma once

#include "core/lab/run.h"

namespace latlab {

/// A time slice as it is stored. Packed, a day of them takes megabytes and not hundreds.
struct PackedSlice {
    std::size_t series = 0;
    TimelinePoint point;
    std::string tally;

    bool operator==(const PackedSlice&) const = default;
};

struct WholeRun {
    Run run;
    std::vector<PackedSlice> slices{}; ///< By series, and then by time.
    std::shared_ptr<const Snapshot> snapshot{};
};

} // namespace latlab
