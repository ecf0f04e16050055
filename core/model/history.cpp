#include "core/model/history.h"

namespace latlab {

PeakStatistics peakStatistics(const History& history) {
    PeakStatistics statistics;
    double sumNs = 0;
    int whole = 0;
    for (const PeakSpan& peak : history.peaks) {
        const auto ns = static_cast<double>(peak.maxNs);
        statistics.maxNs = std::max(statistics.maxNs.value_or(ns), ns);
        if (peak.isWhole()) {
            statistics.minNs = std::min(statistics.minNs.value_or(ns), ns);
            sumNs += ns;
            statistics.meanNs = sumNs / ++whole;
        }
    }
    if (history.isFollowed && !history.peaks.empty() && history.latest.totalMoments().samples > 0) {
        statistics.currentNs = static_cast<double>(history.peaks.back().maxNs);
    }
    return statistics;
}

} // namespace latlab
