// Whether a run met its deadline, and how far the run has progressed.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "core/analysis/statistics.h"
#include "core/model/run.h"

namespace latlab {

Judgement judgementOf(const Run& run);
Verdict verdictOf(const Run& run);

/// The misses of a series that has a deadline. The count is exact if the agent has kept it.
CountAbove missesOf(const Run& run, std::size_t position, Nanoseconds deadline);
/// The samples beyond the deadline, of the quantity that the verdict is about. It needs a deadline.
CountAbove countLate(const Run& run);

/// The run's warnings, except those that the reasons for having no verdict already repeat.
std::vector<Warning> otherWarnings(const Run& run, const Judgement& judgement);

/// The ids of the gaps in the evidence that would keep the run from meeting any deadline. An export
/// stores these as warnings, since it drops the facts that they come from.
std::vector<std::string> gapIdsOf(const Run& run);

/// The run in one sentence.
std::string verdictSentence(const Run& run);

/// The same sentence after the maximum, for places that do not already show the maximum.
std::string verdictWithMaximum(const Run& run);

struct Progress {
    std::optional<double> fraction; ///< Absent for a run that goes on until stopped.
    std::string text;               ///< Time done and left.
};
Progress progressOf(const Run& run);

} // namespace latlab
