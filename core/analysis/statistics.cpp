#include "core/analysis/statistics.h"

#include "agent/common/util/units.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace latlab {
namespace {

double deviation(const Moments& moments, double mean) {
    // The squares are first moved to a whole number near the mean, in exact arithmetic, so that
    // no large terms are left to cancel in floating point.
    const Wide centre = Wide::of(std::llround(std::clamp(mean, -0x1p62, 0x1p62)));
    const Wide offsets = moments.sum - centre * Wide{0, moments.samples};
    const Wide squares = moments.sumOfSquares - centre * (moments.sum + offsets);
    const auto count = static_cast<double>(moments.samples);
    const double shift = offsets.toDouble() / count;
    return std::sqrt(std::max(squares.toDouble() / count - shift * shift, 0.0));
}

template <auto Member> std::string timeText(const Statistics& statistics) {
    const auto& value = statistics.*Member;
    return value ? roundedTime(static_cast<double>(*value)) : "–";
}

constexpr std::array<StatisticColumn, 9> columns{{
    {"Samples", "The number of measurements.",
     [](const Statistics& statistics) { return grouped(statistics.samples); }},
    {"Overruns",
     "Overruns are periods that were skipped because the thread was still late for an earlier one. "
     "Samples and overruns add up to the elapsed periods, except with relative sleep, which "
     "drifts.",
     [](const Statistics& statistics) {
         return statistics.missedPeriods ? grouped(*statistics.missedPeriods) : std::string("–");
     }},
    {"Min", "The best case: what an undisturbed cycle costs.", timeText<&Statistics::minNs>},
    {"Mean", "The average. It says nothing about the worst case.", timeText<&Statistics::meanNs>},
    {"Std. deviation", "The standard deviation: how widely the samples scatter around the mean.",
     timeText<&Statistics::stddevNs>},
    {"Median", "Half of the samples were no later than this.", timeText<&Statistics::p50Ns>},
    {"99%", "All but 1 in 100 samples were no later than this. It needs 100 samples.",
     timeText<&Statistics::p99Ns>},
    {"99.9%", "All but 1 in 1,000 samples were no later than this. It needs 1,000 samples.",
     timeText<&Statistics::p999Ns>},
    {"Max",
     "The worst case that was measured. It decides whether a deadline is met. A longer run may "
     "find a worse one.",
     [](const Statistics& statistics) {
         return maximumText(statistics.maxNs, statistics.maxIsLowerBound);
     }},
}};

} // namespace

std::optional<std::int64_t> percentile(const Tally& tally, std::uint64_t oneIn) {
    const Moments& moments = tally.moments;
    if (moments.samples < oneIn || tally.unknown.has(UnknownFields::Shape)) {
        return std::nullopt;
    }
    const std::uint64_t rank = moments.samples - moments.samples / oneIn;
    std::uint64_t seen = tally.histogram.underflow;
    if (seen >= rank) {
        return std::nullopt;
    }
    for (const Bin& bin : tally.histogram.bins) {
        seen += bin.count;
        if (seen >= rank) {
            return std::min(std::max(bin.upperNs - tally.unknown.stepNs, bin.lowerNs),
                            moments.maxNs);
        }
    }
    return std::nullopt;
}

Statistics statisticsOf(const Tally& tally) {
    const Moments& moments = tally.moments;
    Statistics statistics;
    statistics.samples = moments.samples;
    const auto unless = [&](unsigned unknown, auto value) {
        return tally.unknown.has(unknown) ? std::nullopt : std::optional(value);
    };
    statistics.missedPeriods = unless(UnknownFields::MissedPeriods, moments.missedPeriods);
    statistics.overflows =
        unless(UnknownFields::Overflows | UnknownFields::Shape, tally.histogram.overflow);
    statistics.maxIsLowerBound = tally.unknown.has(UnknownFields::Maximum);
    if (moments.samples == 0) {
        return statistics;
    }
    const double mean = moments.sum.toDouble() / static_cast<double>(moments.samples);
    statistics.minNs = unless(UnknownFields::Minimum, moments.minNs);
    statistics.maxNs = moments.maxNs;
    statistics.meanNs = unless(UnknownFields::Mean, mean);
    statistics.stddevNs =
        unless(UnknownFields::Mean | UnknownFields::Deviation, deviation(moments, mean));
    statistics.p50Ns = percentile(tally, 2);
    statistics.p99Ns = percentile(tally, 100);
    statistics.p999Ns = percentile(tally, 1000);
    return statistics;
}

CountAbove countAbove(const Tally& tally, std::int64_t ns) {
    const auto& [moments, histogram, unknown] = tally;
    CountAbove above{0, !unknown.has(UnknownFields::Maximum | UnknownFields::Overflows)};
    if (moments.samples == 0 || moments.maxNs <= ns) {
        return above;
    }
    for (const Bin& bin : histogram.bins) {
        if (bin.lowerNs > ns) {
            above.count += bin.count;
        } else if (bin.upperNs - unknown.stepNs > ns) {
            above.exact = false;
        }
    }
    if (!unknown.has(UnknownFields::Shape) && unknown.scaleEndNs > ns) {
        above.count += histogram.overflow;
    } else if (histogram.overflow > 0) {
        above.exact = false;
    }
    above.count = std::max<std::uint64_t>(above.count, 1); // the maximum
    return above;
}

std::string maximumText(std::optional<std::int64_t> maxNs, bool isLowerBound) {
    return maxNs ? (isLowerBound ? "≥ " : "") + roundedNs(*maxNs) : "–";
}

std::span<const StatisticColumn> statisticColumns() {
    return columns;
}

} // namespace latlab
