// Compares runs. The first is the baseline, and each run is labelled with a letter.
#pragma once

#include "core/analysis/differences.h"

namespace latlab {

inline constexpr std::size_t maxCompared = 16;
/// Throws if there are too many runs to compare.
void requireComparableCount(std::size_t count);

/// "A", "B" and so on.
std::string letterOf(std::size_t position);

/// Reasons why the statistics of these runs may not be directly comparable.
std::vector<Warning> comparisonWarnings(std::span<const Run> runs);

/// Says which runs met the deadline, how their maxima compare, and how the runs differed.
std::string comparisonSentence(std::span<const Run> runs);

/// The total of a program is that of its slowest thread. So for programs, the thread that came
/// closest to its deadline in any run is compared, if all runs have it. Otherwise this is empty.
std::string comparedThread(std::span<const Run> runs);
/// That thread, or else the run's total.
Series comparedSeries(std::span<const Run> runs, std::size_t position);
Tally comparedTally(std::span<const Run> runs, std::size_t position);

/// One run with a series for each of these, so that a run's plots can draw them together.
Run overlayOf(std::span<const Run> runs);

} // namespace latlab
