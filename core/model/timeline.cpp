#include "core/model/timeline.h"

#include <algorithm>
#include <chrono>

namespace latlab {

std::int64_t sliceWidthNs(std::int64_t elapsedNs) {
    using namespace std::chrono_literals;
    using Step = std::pair<std::chrono::nanoseconds, std::chrono::nanoseconds>;
    // Each width is a multiple of the previous one, and is used for fewer than 3,000 slices.
    for (const auto& [until, width] : {Step(2min, 100ms), Step(20min, 1s), Step(6h, 10s),
                                       Step(36h, 1min), Step(240h, 5min), Step(2400h, 1h)}) {
        if (elapsedNs <= until.count()) {
            return width.count();
        }
    }
    return std::chrono::nanoseconds(6h).count();
}

std::int64_t readingWidthNs(std::int64_t elapsedNs) {
    const std::int64_t widthNs = sliceWidthNs(elapsedNs);
    return widthNs > 10'000'000'000 ? widthNs : 0;
}

void extend(Timeline& timeline, const TimelinePoint& point, std::int64_t widthNs) {
    if (timeline.empty() || !sameCell(timeline.back().startNs, point.startNs, widthNs)) {
        timeline.push_back(point);
        return;
    }
    TimelinePoint& last = timeline.back();
    last.endNs = std::max(last.endNs, point.endNs);
    last.minNs = std::min(last.minNs, point.minNs);
    if (point.maxNs > last.maxNs) {
        last.maxNs = point.maxNs;
        last.maxAtNs = point.maxAtNs;
    }
}

Timeline coarsened(const Timeline& timeline, std::int64_t widthNs) {
    Timeline result;
    for (const TimelinePoint& point : timeline) {
        extend(result, point, widthNs);
    }
    return result;
}

} // namespace latlab
