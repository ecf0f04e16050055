// How an experiment that varies boot parameters or kernels shares its trials among boots.
// docs/experiments.md has the reasons.
#pragma once

#include "core/experiment/experiment.h"

namespace latlab {

/// The level that stands for what the target ran at the start.
inline constexpr const char* unchangedLevel = "unchanged";
/// The level that stands for the boot parameters that the checklist suggests.
inline constexpr const char* suggestedLevel = "suggested";

BootChoice bootChoiceAt(const ExperimentPlan& plan, const Levels& levels);
/// Each once, in the order of the levels.
std::vector<BootChoice> bootChoicesOf(const ExperimentPlan& plan);
/// Such as "isolcpus=1" or "kernel 6.12.1".
std::string bootText(const BootChoice& choice);

/// The rounds are shared among a few passes. A pass boots each choice once.
int passOfRound(const ExperimentPlan& plan, int round);
/// Trials share a boot if they have the same one of these: the pass, and the levels of the boot.
std::pair<int, Levels> bootOf(const ExperimentPlan& plan, const Trial& trial);
std::optional<Trial> nextBootTrial(const Experiment& experiment);
/// With the one that brings the target back to what it ran at the start.
int rebootCount(const ExperimentPlan& plan);

/// What the user has to agree to before the first reboot.
std::string rebootNotice(const ExperimentPlan& plan, const Target& target);

/// The experiment that tries the suggested boot parameters on top of the tuning that a guide or a
/// search has confirmed.
ExperimentPlan bootPlanAfter(const Experiment& tuning, const RebootPlan& reboot);

/// Reads what the user typed. Any of it may be empty.
RebootPlan parseRebootPlan(const std::string& command, const std::string& timeout,
                           const std::string& settling);
/// Throws for this computer.
void requireOtherComputer(const std::string& target);

} // namespace latlab
