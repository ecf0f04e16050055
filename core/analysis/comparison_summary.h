// The result of a comparison in a sentence, and the warnings that go with it.
#pragma once

#include "core/analysis/comparison.h"

namespace latlab {

/// Reasons why the statistics of these runs may not be directly comparable.
std::vector<Warning> comparisonWarnings(std::span<const Run> runs);

/// Says which runs met the deadline, how their maxima compare, and how the runs differed.
std::string comparisonSentence(std::span<const Run> runs);

} // namespace latlab
