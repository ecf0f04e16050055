// Experiments in words and plain tables, for the window, the terminal and reports.
#pragma once

#include "core/analysis/verdict.h"
#include "core/experiment/results.h"
#include "core/text/run_text.h"

namespace latlab {

/// "4 combinations × 10 rounds: about 7 min".
std::string effortText(const ExperimentPlan& plan);
/// "Round 2 of 10: policy=fifo".
std::string trialText(const ExperimentPlan& plan, const Trial& trial);
/// The name of the trial's run: "policy=fifo (experiment 3, round 2)".
std::string trialName(const Experiment& experiment, const Trial& trial);
/// The trials done and the time left.
Progress progressOf(const Experiment& experiment);

/// "Experiment 3 · its name · its state".
std::string experimentTitle(const Experiment& experiment);
/// The test, its loads, the targets and the rounds.
std::string setUpText(const Experiment& experiment);
/// "latlab experiment", "latlab tune find" and so on.
const char* commandOf(const ExperimentPlan& plan);
/// The command that makes the same experiment, safe to paste into a POSIX shell.
std::string experimentLine(const ExperimentPlan& plan);
/// The "latlab tune" command that applies or exports what a search has chosen.
std::string tuningLine(const Experiment& search, const std::string& action);

/// What the experiment shows, in a few sentences.
std::string conclusionText(const Experiment& experiment);
/// For a search: what it changed, what the spikes point to, and the fixes that could not be tried.
std::vector<std::string> remarksOn(const Experiment& search);
/// What the ratios and their confidence intervals mean.
std::string methodText(const ExperimentPlan& plan);

/// "0.50× to 0.80×", or a dash.
std::string intervalText(const Estimate& estimate);
/// The titles, and for each effect its name, ratio, confidence interval and conclusion.
TextTable effectsTable(const ExperimentPlan& plan, std::span<const Effect> effects);
TextTable cellsTable(std::span<const Cell> cells);

} // namespace latlab
