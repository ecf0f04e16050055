#include "core/model/time_range.h"

#include <algorithm>

namespace latlab {
namespace {

/// From the first start to the last end among the slices that pass the test.
template <typename Test> std::optional<TimeSpan> hullOf(const Run& run, Test passes) {
    std::optional<TimeSpan> hull;
    for (const Series& series : run.series) {
        for (const TimelinePoint& point : series.timeline) {
            if (passes(point)) {
                const TimeSpan soFar = hull.value_or(TimeSpan{point.startNs, point.endNs});
                hull = {std::min(soFar.startNs, point.startNs), std::max(soFar.endNs, point.endNs)};
            }
        }
    }
    return hull;
}

} // namespace

std::optional<TimeSpan> snappedToSlices(const Run& run, TimeSpan span) {
    const auto touched = hullOf(run, [&](const TimelinePoint& point) {
        return point.endNs > span.startNs && point.startNs <= span.endNs;
    });
    if (!touched) {
        return std::nullopt;
    }
    // A series that was silent for part of a cell has a shorter slice there than the others.
    const std::int64_t widthNs = sliceWidthNs(run.elapsedNs);
    return hullOf(run, [&](const TimelinePoint& point) {
        return point.startNs / widthNs >= touched->startNs / widthNs &&
               point.startNs < touched->endNs;
    });
}

Run runInRange(const Run& run, TimeSpan span, const std::vector<Tally>& tallies) {
    Run part = run;

    part.fromNs = span.startNs;
    part.elapsedNs = span.endNs;
    part.metrics.clear();
    for (std::size_t i = 0; i < part.series.size(); ++i) {
        part.series[i].tally = i < tallies.size() ? tallies[i] : Tally();
        part.series[i].tally.unknown = run.series[i].tally.unknown;
        part.series[i].timeline.clear();
    }
    std::erase_if(part.events, [&](const Event& event) { return event.atNs >= span.endNs; });
    std::erase_if(part.readings, [&](const Reading& reading) {
        return reading.endNs <= span.startNs || reading.startNs >= span.endNs;
    });
    std::erase_if(part.spikes, [&](const Spike& spike) {
        return spike.atNs < span.startNs || spike.atNs >= span.endNs;
    });
    return part;
}

} // namespace latlab
