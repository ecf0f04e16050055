// A run with everything that is stored about it, for export or import.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// A time slice as it is stored. Packed, a day of slices takes a few megabytes, not hundreds.
struct PackedSlice {
    std::size_t series = 0;
    TimelinePoint point;
    std::string tally;

    bool operator==(const PackedSlice&) const = default;
};

/// Consecutive raw samples of one series, as they are stored.
struct SampleBlock {
    std::size_t series = 0;
    std::string packed;

    bool operator==(const SampleBlock&) const = default;
};

struct WholeRun {
    Run run;
    std::vector<PackedSlice> slices{}; ///< By series, and then by time.
    std::shared_ptr<const Snapshot> snapshot{};
    std::vector<SampleBlock> samples{};
};

/// The .latlab format's version. Released versions must stay readable. New keys need no new one.
inline constexpr int archiveVersion = 1;
/// The most that a .latlab file may hold, unpacked.
inline constexpr std::size_t maxArchiveBytes = std::size_t{2} << 30U;

} // namespace latlab
