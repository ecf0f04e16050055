// "Find my tuning": which sets of fixes to try and to choose. docs/experiments.md has the method.
#pragma once

#include "core/experiment/results.h"

namespace latlab {

/// A fix is worthwhile only if it lowers the statistic to this fraction, or further.
inline constexpr double worthwhileRatio = 0.9;

/// What a search is judged by, unless the user says otherwise.
inline constexpr TailStatistic searchStatistic = TailStatistic::Max;

std::optional<Trial> nextSearchTrial(const Experiment& search);

/// One for each fix: the chosen ones first, and then by how much they seemed to help.
std::vector<Effect> fixEffects(const Experiment& search);
/// The checks whose fixes are in the tuning. This and the last four serve the guide too.
std::vector<std::string> chosenFixes(const Experiment& search);
/// Those, and the checks whose fixes the target already had during the confirming run.
std::vector<std::string> confirmedFixes(const Experiment& search);

/// The set with no fix, and then the set of the chosen fixes if there are any.
std::vector<Levels> confirmedSets(const Experiment& search);
/// The confirming run of the last of those sets, or null if it has not run yet.
const Trial* confirmation(const Experiment& search);
/// The run that explains why that one missed the deadline, or null.
const Trial* tracedTrial(const Experiment& search);
/// Whether it is a search that has confirmed some fixes, which the user may keep or export.
inline bool hasFoundTuning(const Experiment& experiment) {
    return experiment.plan.findsTuning() && confirmation(experiment) != nullptr &&
           !chosenFixes(experiment).empty();
}
/// The judgement of the confirming run, or no verdict if it has not run yet.
Judgement judgementOfSearch(const Experiment& search);

} // namespace latlab
