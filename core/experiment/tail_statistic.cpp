#include "core/experiment/tail_statistic.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"

namespace latlab {

TailStatistic tailStatisticNamed(const std::string& name) {
    for (std::size_t i = 0; i < tailStatistics.size(); ++i) {
        if (name == tailStatistics.at(i).name) {
            return static_cast<TailStatistic>(i);
        }
    }
    throw usageFailure("bad-setting", "There is no statistic " + inQuotes(name) + " to compare.",
                       "Choose p99, p999 or max.");
}

double tailNsOf(const Tally& tally, TailStatistic statistic, std::int64_t thresholdNs) {
    const Moments& moments = tally.moments;
    const std::int64_t worstNs =
        moments.samples == 0 ? thresholdNs : std::max(moments.maxNs, -moments.minNs);
    const auto tailNs = statistic == TailStatistic::Max
                            ? std::nullopt
                            : percentile(tally, statistic == TailStatistic::P99 ? 100 : 1000);
    return static_cast<double>(std::max<std::int64_t>(tailNs.value_or(worstNs), 1));
}

} // namespace latlab
