#include "core/import/draft.h"

#include "core/analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace latlab {
namespace {

constexpr std::uint64_t maxSeriesSamples = 1'000'000'000'000'000;

Wide wideOf(double size) {
    const double high = std::floor(size / 0x1p64);
    return {static_cast<std::uint64_t>(high), static_cast<std::uint64_t>(size - high * 0x1p64)};
}

/// Sets the sums so that statisticsOf returns this mean and standard deviation.
void setSums(Moments& moments, double mean, double deviation) {
    const auto count = static_cast<double>(moments.samples);
    const Wide samples{0, moments.samples};
    const Wide centre = Wide::of(std::llround(mean));
    const double shift = mean - std::round(mean);
    const Wide offsets = Wide::of(std::llround(shift * count));
    moments.sum = centre * samples + offsets;
    moments.sumOfSquares = wideOf(std::round(count * (deviation * deviation + shift * shift))) +
                           centre * (moments.sum + offsets);
}

void settleAverages(const SeriesDraft& draft, Tally& tally) {
    auto& [moments, histogram, unknown] = tally;
    const double reach = std::max(std::abs(static_cast<double>(moments.minNs)),
                                  std::abs(static_cast<double>(moments.maxNs)));
    const double deviation = draft.deviationNs.value_or(0);
    const bool squaresFit =
        std::pow(std::max(reach, deviation), 2) * static_cast<double>(moments.samples) < 0x1p116;
    const bool binsAreValues = draft.hasHistogram && histogram.underflow == 0 &&
                               std::ranges::all_of(histogram.bins, [&](const Bin& bin) {
                                   return bin.upperNs - bin.lowerNs == draft.stepNs;
                               });
    for (const Bin& bin : histogram.bins) {
        moments.sum += Wide::of(bin.lowerNs) * Wide{0, bin.count};
        moments.sumOfSquares += Wide::square(bin.lowerNs) * Wide{0, bin.count};
    }
    if (!binsAreValues || histogram.overflow > 0 || draft.deviationNs) {
        double mean = draft.meanNs.value_or(0);
        if (binsAreValues && !draft.deviationNs && !draft.extremesPrevail) {
            // cyclictest truncates its average. The bins show that the mean is at least this.
            const double least =
                (moments.sum + Wide::of(unknown.scaleEndNs) * Wide{0, histogram.overflow})
                    .toDouble() /
                static_cast<double>(moments.samples);
            mean = std::clamp(least, mean, mean + static_cast<double>(draft.stepNs - 1));
        }
        setSums(moments, mean, squaresFit ? deviation : 0);
        unknown.flags |= (draft.meanNs ? 0U : UnknownFields::Mean) |
                         (draft.deviationNs ? 0U : UnknownFields::Deviation);
    }
    unknown.flags |= squaresFit ? 0U : UnknownFields::Deviation;
}

void settleExtremes(const SeriesDraft& draft, Tally& tally) {
    auto& [moments, histogram, unknown] = tally;
    const std::vector<Bin>& bins = histogram.bins;
    if (!draft.hasHistogram && !draft.maxNs) {
        throw std::invalid_argument("it has neither a histogram nor a maximum");
    }
    const bool overflowed = draft.hasHistogram && histogram.overflow > 0;
    const std::int64_t top = overflowed      ? unknown.scaleEndNs
                             : !bins.empty() ? bins.back().lowerNs
                                             : draft.maxNs.value_or(0);
    const std::int64_t bottom = bins.empty() ? top : bins.front().lowerNs;
    moments.maxNs = draft.maxNs.value_or(top);
    moments.minNs = draft.minNs.value_or(bottom);
    if (!draft.extremesPrevail && !bins.empty()) {
        if (!draft.samples && draft.overflow == 0U && moments.maxNs >= bins.back().upperNs) {
            throw std::invalid_argument(
                "its maximum is in no row of the histogram, so rows are missing");
        }
        moments.maxNs = std::max(moments.maxNs, top);
        moments.minNs = std::min(moments.minNs, bins.front().upperNs - 1);
    }
    if (moments.minNs > moments.maxNs) {
        throw std::invalid_argument("its minimum is above its maximum");
    }
    unknown.flags |= (draft.maxIsLowerBound || !draft.maxNs ? UnknownFields::Maximum : 0U) |
                     (draft.minNs || !bins.empty() ? 0U : UnknownFields::Minimum);
}

} // namespace

std::uint64_t SeriesDraft::binned() const {
    std::uint64_t total = 0;
    for (const Bin& bin : bins) {
        total = std::min(total + bin.count, maxSeriesSamples + 1);
    }
    return total;
}

std::uint64_t SeriesDraft::count() const {
    return samples.value_or(binned() + underflow + overflow.value_or(0));
}

void SeriesDraft::takeLastBinAsOverflow() {
    overflow = bins.back().count;
    scaleEndNs = bins.back().lowerNs;
    bins.pop_back();
}

Tally tallyOf(SeriesDraft draft) {
    std::ranges::sort(draft.bins, {}, &Bin::lowerNs);
    std::int64_t edgeNs = INT64_MIN;
    for (const Bin& bin : draft.bins) {
        if (bin.lowerNs < edgeNs || bin.upperNs <= bin.lowerNs) {
            throw std::invalid_argument("its bin at " + roundedNs(bin.lowerNs) +
                                        " occurs twice, overlaps another or has no width");
        }
        edgeNs = bin.upperNs;
    }
    Tally tally;
    auto& [moments, histogram, unknown] = tally;
    unknown.stepNs = draft.stepNs;
    unknown.flags = (draft.missedPeriods ? 0U : UnknownFields::MissedPeriods) |
                    (!draft.hasHistogram ? UnknownFields::Shape
                     : draft.overflow    ? 0U
                                         : UnknownFields::Overflows);
    moments.missedPeriods = draft.missedPeriods.value_or(0);
    histogram.underflow = draft.underflow;
    histogram.overflow = (draft.hasHistogram ? draft.overflow : draft.samples).value_or(0);
    moments.samples = draft.binned() + histogram.underflow + histogram.overflow;
    if (moments.samples > maxSeriesSamples) {
        throw std::invalid_argument("it has more than 10^15 samples");
    }
    if (draft.samples.value_or(moments.samples) != moments.samples) {
        throw std::invalid_argument("it should have " + grouped(*draft.samples) +
                                    " samples, but its rows add up to " + grouped(moments.samples));
    }
    if (draft.hasHistogram && (histogram.overflow > 0 || !draft.overflow)) {
        unknown.scaleEndNs = std::max(draft.scaleEndNs.value_or(0), edgeNs);
    }
    std::ranges::copy_if(draft.bins, std::back_inserter(histogram.bins),
                         [](const Bin& bin) { return bin.count > 0; });
    if (moments.samples > 0) {
        settleExtremes(draft, tally);
        settleAverages(draft, tally);
    }
    return tally;
}

std::vector<Warning> unknownFieldWarnings(const Run& run) {
    const auto [moments, histogram, unknown] = run.total();
    const std::string end = roundedNs(unknown.scaleEndNs);
    std::vector<Warning> warnings;
    if (unknown.has(UnknownFields::Maximum)) {
        warnings.push_back(
            {"max-unknown",
             unknown.has(UnknownFields::Overflows)
                 ? "The file cannot show overflows beyond its last bin, so the true maximum is not "
                   "known. The count and all other statistics are lower bounds too."
                 : "The file does not state its true maximum. The one shown is a lower bound."});
    } else if (unknown.has(UnknownFields::Overflows)) {
        warnings.push_back(
            {"overflows-unknown",
             "The file does not count the overflows beyond " + end +
                 ". The maximum is known; the count and the other statistics are lower bounds."});
    }
    if (unknown.has(UnknownFields::Shape)) {
        warnings.push_back({"no-histogram", "The file has a summary and no histogram, so there are "
                                            "no percentiles, and only the maximum to plot."});
    } else if (histogram.overflow > 0) {
        warnings.push_back({"overflows", "The file's histogram ends at " + end + ", with " +
                                             counted(histogram.overflow, "overflow") +
                                             " beyond it. Overflows count as samples."});
    }
    return warnings;
}

void SampleCounter::add(std::int64_t value) {
    m_moments.add(value, 0);
    const int index = buckets::indexOf(value);
    std::vector<std::uint64_t>& counts = index < 0 ? m_negative : m_positive;
    const auto place = static_cast<std::size_t>(index < 0 ? -1 - index : index);
    if (place >= counts.size()) {
        counts.resize(place + 1);
    }
    ++counts[place];
}

SeriesDraft SampleCounter::draft(std::int64_t step) const {
    const Statistics statistics = statisticsOf({m_moments, {}});
    SeriesDraft draft{.stepNs = step,
                      .overflow = 0,
                      .minNs = statistics.minNs,
                      .maxNs = statistics.maxNs,
                      .meanNs = statistics.meanNs,
                      .deviationNs = statistics.stddevNs};
    for (int index = -static_cast<int>(m_negative.size()); index < std::ssize(m_positive);
         ++index) {
        Bin bin = standardBin(index, index < 0 ? m_negative[-1 - index] : m_positive[index]);
        if (bin.count > 0) {
            bin.upperNs = std::max(bin.upperNs, bin.lowerNs + step);
            draft.bins.push_back(bin);
        }
    }
    return draft;
}

} // namespace latlab
