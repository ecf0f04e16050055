#include "core/lab/history.h"

namespace latlab {

PeakFigures peakFigures(const History& history) {
    PeakFigures figures;
    double sumNs = 0;
    int whole = 0;
    for (const PeakSpan& peak : history.peaks) {
        const auto ns = static_cast<double>(peak.maxNs);
        figures.maxNs = std::max(figures.maxNs.value_or(ns), ns);
        if (peak.isWhole()) {
            figures.minNs = std::min(figures.minNs.value_or(ns), ns);
            sumNs += ns;
            figures.meanNs = sumNs / ++whole;
        }
    }
    if (history.isFollowed && !history.peaks.empty() && history.latest.totalMoments().samples > 0) {
        figures.currentNs = static_cast<double>(history.peaks.back().maxNs);
    }
    return figures;
}

} // namespace latlab
