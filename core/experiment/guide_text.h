// The guide in words, for the window, the terminal and the report.
#pragma once

#include "core/experiment/guide.h"
#include "core/text/run_text.h"

namespace latlab {

struct StepTexts {
    const char* title;
    const char* what;        ///< Two sentences.
    const char* quantity;    ///< What its trials time.
    const char* disturbance; ///< Words that follow the quantity.
};
const StepTexts& textsOf(GuideStep step);

const char* baselineText(const ExperimentPlan& plan);

/// What was found on the target: one line for each finding, and one for each refused fix.
std::vector<std::string> foundLines(const Experiment& guide, const StepResult& result);
/// The change that the step makes, or why it makes none.
std::string changeText(const Experiment& guide, const StepResult& result);
/// "Better", "Already right", "Skipped" and so on.
std::string outcomeText(const StepResult& result);
/// The step's conclusion, in one or two sentences.
std::string stepConclusion(const Experiment& guide, const StepResult& result);
/// The C and the shell commands that do the same in the user's own product.
std::vector<std::string> codeLines(const Experiment& guide, const StepResult& result);

/// How long the trial measured.
std::string lengthOfTrial(const Experiment& guide, const Trial& trial);
/// Empty until the baseline is measured.
std::string baselineConclusion(const Experiment& guide);
/// The verdict of the confirming run, and the steps that helped.
std::string guideConclusion(const Experiment& guide);
/// A row for each step, with its statistics before and after.
TextTable stepsTable(const Experiment& guide);

/// "Priority, round 2 of 6: after".
std::string guideTrialText(const ExperimentPlan& plan, const Trial& trial);
/// The command that takes the same guide, safe to paste into a POSIX shell.
std::string guideLine(const ExperimentPlan& plan);

} // namespace latlab
