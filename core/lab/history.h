// A target's recent past, as its worst sample in each five minutes.
#pragma once

#include "core/lab/run.h"

namespace latlab {

struct PeakSpan {
    std::int64_t startMs = 0; ///< Since 1970, by the desktop's clock.
    std::int64_t endMs = 0;
    std::int64_t maxNs = 0;

    /// The last of a run is shorter than five minutes.
    [[nodiscard]] bool isWhole() const { return endMs - startMs >= peakWindowNs / 1'000'000; }
};

struct History {
    Run latest;              ///< Without its timeline, its readings or its spikes.
    bool isFollowed = false; ///< Some program is storing it now.
    /// In the order of time, from the runs of the same test as the latest.
    std::vector<PeakSpan> peaks{};
};

struct PeakFigures {
    std::optional<double> currentNs; ///< Of the five minutes under way.
    /// These two are of whole spans: a shorter one has a lower maximum for that reason alone.
    std::optional<double> minNs;
    std::optional<double> meanNs;
    std::optional<double> maxNs;
};
PeakFigures peakFigures(const History& history);

} // namespace latlab
