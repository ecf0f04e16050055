// How a lesson refers to what was measured: statistics such as a.max, in conditions and in texts.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

// All of these throw for text that is invalid regardless of what is measured.

std::string statisticTitle(const std::string& name);
/// A dash if the run does not have the statistic.
std::string statisticText(const std::string& name, const Run& run);

/// Evaluates comparisons joined by "and". A comparison with an unknown statistic is false.
bool holds(const std::string& condition, std::span<const Run> runs);
/// Replaces {a.max} with the statistic, and {a.max/b.max} with the ratio.
std::string filledIn(const std::string& text, std::span<const Run> runs);

} // namespace latlab
