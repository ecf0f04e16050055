// The statistics of a tally. A figure that the samples cannot support is absent.
#pragma once

#include "agent/protocol/tally.h"

#include <optional>
#include <span>
#include <string>

namespace latlab {

struct Figures {
    std::uint64_t samples = 0;
    std::optional<std::uint64_t> missedPeriods;
    std::optional<std::uint64_t> overflows; ///< Counted among the samples.
    bool maxIsLowerBound = false;
    std::optional<std::int64_t> minNs;
    std::optional<std::int64_t> maxNs;
    std::optional<double> meanNs;
    std::optional<double> stddevNs; ///< Of the population.
    std::optional<std::int64_t> p50Ns;
    std::optional<std::int64_t> p99Ns;
    std::optional<std::int64_t> p999Ns;
};

Figures figuresOf(const Tally& tally);

/// The value that all but one in `oneIn` samples stay within: 100 gives the 99th percentile. It
/// needs that many samples. It is the top of its bucket, so it errs high: by less than 1%
/// on the lab's own scale.
std::optional<std::int64_t> percentile(const Tally& tally, std::uint64_t oneIn);

/// How many samples are known to lie above a value, and whether that is all of them.
struct CountAbove {
    std::uint64_t count = 0;
    bool exact = true;
};
CountAbove countAbove(const Tally& tally, std::int64_t ns);

/// The maximum with its unit, after "≥" if it is a lower bound; a dash if there is none.
std::string maximumText(std::optional<std::int64_t> maxNs, bool isLowerBound);

/// A column of the table of figures, in the window and on the terminal.
struct FigureColumn {
    const char* title;
    const char* help;
    std::string (*text)(const Figures&);
};
std::span<const FigureColumn> figureColumns();

/// "a", "a and b" or "a, b and c".
std::string inWords(const std::vector<std::string>& items);
/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t count);
/// 2,987,654 as "3.0 million". Below a million it is grouped.
std::string roughCount(std::uint64_t count);
/// A length of time as "50 min" or "3 h 20 min".
std::string roughLength(std::int64_t ns);
/// With so many decimals after a point, whatever the locale.
std::string fixedText(double value, int decimals);
/// A length of time as "0:07" or "26:03:00".
std::string clockTime(std::int64_t ns);
/// The same, but as "7.3 s" below a minute.
std::string lengthText(std::int64_t ns);

} // namespace latlab
