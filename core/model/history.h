// A target's recent past, as its worst sample in each five minutes.
#pragma once

#include "core/model/run.h"

namespace latlab {

struct PeakSpan {
    std::int64_t startMs = 0; ///< Since 1970, by the desktop's clock.
    std::int64_t endMs = 0;
    std::int64_t maxNs = 0;

    /// The last span of a run is shorter than five minutes.
    [[nodiscard]] bool isWhole() const { return endMs - startMs >= peakWindowNs / 1'000'000; }
};

struct History {
    Run latest;              ///< Without its timeline, its readings or its spikes.
    bool isFollowed = false; ///< Some program is storing it now.
    /// In time order, from the runs that have the same test as the latest run.
    std::vector<PeakSpan> peaks{};
};

struct PeakStatistics {
    std::optional<double> currentNs; ///< Of the current five minutes.
    /// These two use only whole spans: a shorter span has a lower maximum just for being shorter.
    std::optional<double> minNs;
    std::optional<double> meanNs;
    std::optional<double> maxNs;
};
PeakStatistics peakStatistics(const History& history);

} // namespace latlab
