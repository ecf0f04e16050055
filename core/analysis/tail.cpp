#include "core/analysis/tail.h"

#include <algorithm>

namespace latlab {

std::vector<TailPoint> tailOf(const Tally& tally) {
    const auto& [moments, histogram, unknown] = tally;
    if (moments.samples == 0 || unknown.has(UnknownFields::Shape)) {
        return {};
    }
    std::vector<TailPoint> points{{moments.minNs, moments.samples}};
    std::uint64_t above = moments.samples - histogram.underflow;
    for (const Bin& bin : histogram.bins) {
        above -= bin.count;
        const std::int64_t topNs = std::min(bin.upperNs - unknown.stepNs, moments.maxNs);
        points.push_back({std::max(topNs, points.back().ns), above});
    }
    return points;
}

std::optional<std::int64_t> quantileOf(const std::vector<TailPoint>& tail, double fraction) {
    const auto found = std::ranges::find_if(tail, [&](const TailPoint& point) {
        return static_cast<double>(point.above) <=
               (1 - fraction) * static_cast<double>(tail.front().above);
    });
    return found == tail.end() ? std::nullopt : std::optional(found->ns);
}

} // namespace latlab
