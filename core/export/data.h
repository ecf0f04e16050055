// Runs as data for other programs. Each function returns a whole file.
#pragma once

#include "core/model/run.h"

#include <span>

namespace latlab {

/// The ids of the warnings that the run's statistics do not imply, separated by spaces.
std::string warningIdsOf(const Run& run);

/// Text as a cell of a CSV file.
std::string textCell(const std::string& text);

/// A row for each bin, with its series' statistics. No cell can be mistaken for a formula.
std::string csvOf(std::span<const Run> runs);

/// An array of runs as --json prints them, with each series' histogram.
std::string jsonWithHistograms(std::span<const Run> runs);

/// What "cyclictest -q -h" prints. Refuses a run that does not fit whole microseconds from zero up.
std::string cyclictestHistogramOf(std::span<const Run> runs);

/// Throws if the run has no spikes.
void requireSpikes(const Run& run);
/// The runs' spikes with their lanes, as a trace that Perfetto opens.
std::string perfettoTraceOf(std::span<const Run> runs);

} // namespace latlab
