// The search for the load that gives a target its worst latency. docs/loads.md has the method.
#pragma once

#include "core/experiment/results.h"

namespace latlab {

/// The plan's own loads become the reference. Its one factor gets these levels: the reference, each
/// load with its defaults, and random combinations with random settings.
ExperimentPlan loadSearchPlan(ExperimentPlan plan, const std::vector<std::string>& without,
                              std::uint32_t seed);

std::optional<Trial> nextLoadTrial(const Experiment& search);

/// From the confirming trials alone, so that a lucky trial before them decides nothing.
std::vector<Effect> loadEffects(const Experiment& search);
/// The loads that are being confirmed, or else the worst so far.
std::vector<Cell> loadCells(const Experiment& search);
/// The load that proved worse than the reference, as for --load. Empty if none has.
std::vector<std::string> worstLoadsOf(const Experiment& search);

std::string loadSearchConclusion(const Experiment& search);
/// How the single loads ranked, and which loads could not be tried.
std::vector<std::string> loadSearchRemarks(const Experiment& search);

} // namespace latlab
