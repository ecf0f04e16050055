// The statistics of a tally. A figure that the samples cannot support is absent.
#pragma once

#include "agent/protocol/tally.h"

#include <optional>
#include <span>
#include <string>

namespace latlab {

struct Figures {
    std::uint64_t samples = 0;
    std::uint64_t missedPeriods = 0;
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
/// needs that many samples. It is the top of its bucket, so it errs high, by less than 1%.
std::optional<std::int64_t> percentile(const Tally& tally, std::uint64_t oneIn);

/// A column of the table of figures, in the window and on the terminal.
struct FigureColumn {
    const char* title;
    const char* help;
    std::string (*text)(const Figures&);
};
std::span<const FigureColumn> figureColumns();

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t count);
/// With so many decimals after a point, whatever the locale.
std::string fixedText(double value, int decimals);
/// A length of time as "0:07" or "26:03:00".
std::string clockTime(std::int64_t ns);
/// The same, but as "7.3 s" below a minute.
std::string lengthText(std::int64_t ns);

} // namespace latlab
