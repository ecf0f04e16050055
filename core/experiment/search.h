// "Find my tuning": which sets of fixes to try, and which to choose. docs/experiments.md has the
// method.
#pragma once

#include "core/experiment/results.h"

namespace latlab {

/// A fix must bring the figure down to this share, or lower, to be worth having.
inline constexpr double worthwhileRatio = 0.9;

std::optional<Trial> nextSearchTrial(const Experiment& search);

/// One for each fix: the chosen ones first, and then by what they seemed to buy.
std::vector<Effect> fixEffects(const Experiment& search);
std::vector<std::string> chosenFixes(const Experiment& search);

/// No fix, and then the chosen ones if there are any.
std::vector<Levels> confirmedSets(const Experiment& search);
/// The confirming run of the last of those, or null before it has been made.
const Trial* confirmation(const Experiment& search);
/// That run's, or no verdict before it has been made.
Judgement judgementOfSearch(const Experiment& search);

} // namespace latlab
