// Spikes and their causes in words, for the window, the terminal and reports.
#pragma once

#include "core/spikes/explanation.h"
#include "core/text/run_text.h"

namespace latlab {

/// Such as "4.10 ms: multipathd, FIFO 99, ran for 4.02 ms".
std::string spikeSentence(const Spike& spike, const Explanation& explanation);
/// A remark on that sentence, such as the limits of the explanation, or empty text.
std::string spikeRemark(const Run& run, const Spike& spike, const Explanation& explanation);
/// "CPU 1 at 3.2 s".
std::string spikePlace(const Spike& spike);

/// A part in a few words, such as "Interrupt eth0".
std::string partText(const SpikePart& part);
/// The id of the check that would help, or empty text.
std::string helpfulCheck(const Run& run, const Explanation& explanation);

/// A title and its lines, if any: the stack, the hints, or where function tracing saw the time go.
std::pair<std::string, std::vector<std::string>> furtherEvidence(const Spike& spike,
                                                                 const Explanation& explanation);

/// The titles, and a row for each cause.
TextTable causesTable(const Run& run, std::span<const RankedCause> ranking);
/// How many samples were spikes, and how many of them are kept; empty if it explained none.
std::string spikeCountText(const Run& run);

} // namespace latlab
