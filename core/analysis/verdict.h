// What a run says about its deadline, and how far along it is.
#pragma once

#include "agent/protocol/verdict.h"
#include "core/analysis/figures.h"
#include "core/lab/run.h"

namespace latlab {

Judgement judgementOf(const Run& run);
Verdict verdictOf(const Run& run);

/// The samples beyond the deadline, of the quantity that the verdict is about. It needs a deadline.
CountAbove countLate(const Run& run);

/// The warnings that are not among the reasons for having no verdict, which repeat them.
std::vector<Warning> otherWarnings(const Run& run, const Judgement& judgement);

/// The ids of what would keep the run from meeting any deadline. An export carries these as
/// warnings, since it drops the facts behind them.
std::vector<std::string> gapIdsOf(const Run& run);

/// The run in one sentence.
std::string verdictSentence(const Run& run);

/// The same after the maximum, for where that does not stand beside it.
std::string verdictWithMaximum(const Run& run);

struct Progress {
    std::optional<double> fraction; ///< Absent for a run that goes on until stopped.
    std::string text;               ///< Time done and left.
};
Progress progressOf(const Run& run);

} // namespace latlab
