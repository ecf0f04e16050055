// How a lesson refers to what was measured: figures such as a.max, in conditions and in texts.
#pragma once

#include "core/lab/run.h"

#include <span>

namespace latlab {

/// These throw a failure for text that is wrong whatever is measured.
void checkFigureName(const std::string& name);
void checkCondition(const std::string& condition, std::size_t runCount);
void checkPlaceholders(const std::string& text, std::size_t runCount);

std::string figureTitle(const std::string& name);
/// A dash if the run does not have it.
std::string figureText(const std::string& name, const Run& run);

/// Comparisons joined by "and". One with a figure that is not known does not hold.
bool holds(const std::string& condition, std::span<const Run> runs);
/// Puts figures in the place of {a.max}, and ratios in that of {a.max/b.max}.
std::string filledIn(const std::string& text, std::span<const Run> runs);

} // namespace latlab
