// The statistics of a tally. A statistic is absent if there are too few samples for it.
#pragma once

#include "agent/common/stats/tally.h"
#include "core/util/wording.h"

#include <optional>
#include <span>
#include <string>

namespace latlab {

struct Statistics {
    std::uint64_t samples = 0;
    std::optional<std::uint64_t> missedPeriods;
    std::optional<std::uint64_t> overflows; ///< Counted among the samples.
    bool maxIsLowerBound = false;
    std::optional<std::int64_t> minNs;
    std::optional<std::int64_t> maxNs;
    std::optional<double> meanNs;
    std::optional<double> stddevNs; ///< Of the population.
    std::optional<std::int64_t> p50Ns;
    std::optional<std::int64_t> p99Ns;
    std::optional<std::int64_t> p999Ns;
};

Statistics statisticsOf(const Tally& tally);

/// The value that all but one in `oneIn` samples stay within: 100 gives the 99th percentile. It
/// needs that many samples. It is the top of its bucket, so it errs high: by less than 1%
/// on the lab's own scale.
std::optional<std::int64_t> percentile(const Tally& tally, std::uint64_t oneIn);

/// How many samples are known to lie above a value, and whether that count is exact.
struct CountAbove {
    std::uint64_t count = 0;
    bool exact = true;
};
CountAbove countAbove(const Tally& tally, std::int64_t ns);

inline std::string roundedNs(std::int64_t ns) {
    return roundedTime(static_cast<double>(ns));
}

/// The maximum with its unit, after "≥" if it is a lower bound; a dash if there is none.
std::string maximumText(std::optional<std::int64_t> maxNs, bool isLowerBound);

/// A column of the statistics table, in the window and on the terminal.
struct StatisticColumn {
    const char* title;
    const char* help;
    std::string (*text)(const Statistics&);
};
std::span<const StatisticColumn> statisticColumns();

} // namespace latlab
