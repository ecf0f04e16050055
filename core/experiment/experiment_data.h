// An experiment as data for other programs, and as a report. Each function returns a whole file.
#pragma once

#include "agent/common/wire/json.h"
#include "core/experiment/experiment.h"

namespace latlab {

/// What --json prints.
Json toJson(const Experiment& experiment);
Json toJson(const ExperimentSummary& summary);

/// A row for each trial, combination and effect. No cell can be mistaken for a formula.
std::string csvOf(const Experiment& experiment);

/// The plots come as markup; all other text is escaped here.
std::string reportHtml(const Experiment& experiment, const std::vector<std::string>& plots);

} // namespace latlab
