#include "core/analysis/figures.h"

#include "agent/protocol/units.h"

#include <algorithm>
#include <array>
#include <charconv>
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

template <auto Member> std::string timeText(const Figures& figures) {
    const auto& value = figures.*Member;
    return value ? roundedTime(static_cast<double>(*value)) : "–";
}

constexpr std::array<FigureColumn, 9> columns{{
    {"Samples", "The number of measurements.",
     [](const Figures& figures) { return grouped(figures.samples); }},
    {"Missed periods",
     "Missed periods: those skipped because the thread was still late for an earlier one. Samples "
     "and missed "
     "periods add up to the periods elapsed, except under relative sleep, which drifts.",
     [](const Figures& figures) {
         return figures.missedPeriods ? grouped(*figures.missedPeriods) : std::string("–");
     }},
    {"Min", "The best case: what an undisturbed cycle costs.", timeText<&Figures::minNs>},
    {"Mean", "The average. It says nothing about the worst case.", timeText<&Figures::meanNs>},
    {"Deviation", "The standard deviation: how widely the samples scatter around the mean.",
     timeText<&Figures::stddevNs>},
    {"Median", "Half of the samples were no later than this.", timeText<&Figures::p50Ns>},
    {"99%", "All but 1 in 100 samples were no later than this. It needs 100 samples.",
     timeText<&Figures::p99Ns>},
    {"99.9%", "All but 1 in 1,000 samples were no later than this. It needs 1,000 samples.",
     timeText<&Figures::p999Ns>},
    {"Max",
     "The worst case seen, and the figure that decides whether a deadline holds. A longer "
     "run may find a worse one.",
     [](const Figures& figures) { return maximumText(figures.maxNs, figures.maxIsLowerBound); }},
}};

} // namespace

std::optional<std::int64_t> percentile(const Tally& tally, std::uint64_t oneIn) {
    const Moments& moments = tally.moments;
    if (moments.samples < oneIn || tally.doubts.about(Doubts::Shape)) {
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
            return std::min(std::max(bin.upperNs - tally.doubts.stepNs, bin.lowerNs),
                            moments.maxNs);
        }
    }
    return std::nullopt;
}

Figures figuresOf(const Tally& tally) {
    const Moments& moments = tally.moments;
    Figures figures;
    figures.samples = moments.samples;
    const auto unless = [&](unsigned doubts, auto value) {
        return tally.doubts.about(doubts) ? std::nullopt : std::optional(value);
    };
    figures.missedPeriods = unless(Doubts::MissedPeriods, moments.missedPeriods);
    figures.overflows = unless(Doubts::Overflows | Doubts::Shape, tally.histogram.overflow);
    figures.maxIsLowerBound = tally.doubts.about(Doubts::Maximum);
    if (moments.samples == 0) {
        return figures;
    }
    const double mean = moments.sum.toDouble() / static_cast<double>(moments.samples);
    figures.minNs = unless(Doubts::Minimum, moments.minNs);
    figures.maxNs = moments.maxNs;
    figures.meanNs = unless(Doubts::Mean, mean);
    figures.stddevNs = unless(Doubts::Mean | Doubts::Deviation, deviation(moments, mean));
    figures.p50Ns = percentile(tally, 2);
    figures.p99Ns = percentile(tally, 100);
    figures.p999Ns = percentile(tally, 1000);
    return figures;
}

CountAbove countAbove(const Tally& tally, std::int64_t ns) {
    const auto& [moments, histogram, doubts] = tally;
    CountAbove above{0, !doubts.about(Doubts::Maximum | Doubts::Overflows)};
    if (moments.samples == 0 || moments.maxNs <= ns) {
        return above;
    }
    for (const Bin& bin : histogram.bins) {
        if (bin.lowerNs > ns) {
            above.count += bin.count;
        } else if (bin.upperNs - doubts.stepNs > ns) {
            above.exact = false;
        }
    }
    if (!doubts.about(Doubts::Shape) && doubts.scaleEndNs > ns) {
        above.count += histogram.overflow;
    } else if (histogram.overflow > 0) {
        above.exact = false;
    }
    above.count = std::max<std::uint64_t>(above.count, 1); // the maximum
    return above;
}

std::string maximumText(std::optional<std::int64_t> maxNs, bool isLowerBound) {
    return maxNs ? (isLowerBound ? "≥ " : "") + roundedTime(static_cast<double>(*maxNs)) : "–";
}

std::span<const FigureColumn> figureColumns() {
    return columns;
}

std::string inWords(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
    }
    return text;
}

std::string grouped(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(static_cast<std::size_t>(at), ",");
    }
    return digits;
}

std::string roughCount(std::uint64_t count) {
    for (const auto& [unit, name] :
         {std::pair<std::uint64_t, const char*>(1'000'000'000'000, " trillion"),
          {1'000'000'000, " billion"},
          {1'000'000, " million"}}) {
        const double many = static_cast<double>(count) / static_cast<double>(unit);
        if (many >= (unit > 1'000'000 ? 0.9995 : 1)) {
            return fixedText(many, many < 99.95 ? 1 : 0) + name;
        }
    }
    return grouped(count);
}

std::string roughLength(std::int64_t ns) {
    const std::int64_t seconds = (ns / 500'000'000 + 1) / 2;
    const auto both = [](std::int64_t large, const char* unit, std::int64_t small,
                         const char* part) {
        return std::to_string(large) + unit + (small > 0 ? ' ' + std::to_string(small) + part : "");
    };
    return ns < 1'000'000'000 ? roundedTime(static_cast<double>(ns))
           : seconds < 10     ? lengthText(ns)
           : seconds < 60     ? std::to_string(seconds) + " s"
           : seconds < 3600   ? both(seconds / 60, " min", seconds < 600 ? seconds % 60 : 0, " s")
                              : both(seconds / 3600, " h", seconds / 60 % 60, " min");
}

std::string fixedText(double value, int decimals) {
    std::array<char, 64> text{};
    const auto result =
        std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals);
    return result.ec == std::errc() ? std::string(text.begin(), result.ptr) : "–";
}

std::string lengthText(std::int64_t ns) {
    const std::int64_t tenths = std::max<std::int64_t>(ns, 0) / 100'000'000;
    return tenths < 600 ? std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " s"
                        : clockTime(ns);
}

std::string clockTime(std::int64_t ns) {
    const std::int64_t seconds = std::max<std::int64_t>(ns, 0) / 1'000'000'000;
    const auto twoDigits = [](std::int64_t n) { return (n < 10 ? ":0" : ":") + std::to_string(n); };
    if (seconds < 3600) {
        return std::to_string(seconds / 60) + twoDigits(seconds % 60);
    }
    return std::to_string(seconds / 3600) + twoDigits(seconds / 60 % 60) + twoDigits(seconds % 60);
}

} // namespace latlab
