// What a run says about its deadline, and how far along it is.
#pragma once

#include "core/lab/run.h"
#include "core/lab/run_list.h"

namespace latlab {

enum class Verdict { None, Met, Missed };

/// One late sample is a miss. Meeting it takes a known maximum and a run that did not break off.
Verdict verdictOf(RunState state, std::optional<Nanoseconds> deadline,
                  std::optional<std::int64_t> maxNs, bool maxIsLowerBound = false);
/// So is an answer or a packet that never came.
Verdict verdictOf(const Run& run);
Verdict verdictOf(const RunSummary& run);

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
