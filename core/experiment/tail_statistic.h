// The statistic by which trials, runs and blocks of time are compared.
#pragma once

#include "agent/common/stats/tally.h"

#include <array>
#include <string>

namespace latlab {

enum class TailStatistic { P99, P999, Max };

struct TailStatisticInfo {
    const char* name;
    const char* words;
};
inline constexpr std::array<TailStatisticInfo, 3> tailStatistics{
    {{"p99", "99th percentile"}, {"p999", "99.9th percentile"}, {"max", "maximum"}}};

inline const TailStatisticInfo& infoOf(TailStatistic statistic) {
    return tailStatistics.at(static_cast<std::size_t>(statistic));
}
TailStatistic tailStatisticNamed(const std::string& name);

/// Returns the maximum if there are too few samples for a percentile. A test for gaps has no
/// samples below its threshold.
double tailNsOf(const Tally& tally, TailStatistic statistic, std::int64_t thresholdNs);

} // namespace latlab
