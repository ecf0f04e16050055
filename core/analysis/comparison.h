// Runs side by side. The first is the baseline, and each goes by a letter.
#pragma once

#include "core/analysis/differences.h"

namespace latlab {

inline constexpr std::size_t maxCompared = 16;
/// Throws for more runs than a comparison takes.
void requireComparableCount(std::size_t count);

/// "A", "B" and so on.
std::string letterOf(std::size_t position);

/// Why the figures of these runs may not be set beside each other as they are.
std::vector<Warning> comparisonWarnings(std::span<const Run> runs);

/// Who met the deadline, how the maxima stand to each other, and in what the runs differed.
std::string comparisonSentence(std::span<const Run> runs);

/// One run with a series for each of these, so that a run's plots can draw them together.
Run overlayOf(std::span<const Run> runs);

} // namespace latlab
