// The guide: an experiment that takes the steps of tuning in order, each on top of those before.
// docs/guide.md has the method.
#pragma once

#include "core/checks/report.h"
#include "core/experiment/results.h"

namespace latlab {

enum GuideStep : std::size_t { ClockStep, PriorityStep, MemoryStep, AffinityStep, OthersStep };

Trial::Stage stageOf(GuideStep step);
/// Nothing for the baseline and for the last two runs.
std::optional<GuideStep> stepOf(Trial::Stage stage);
inline constexpr std::array<GuideStep, guideStepCount> guideSteps{
    ClockStep, PriorityStep, MemoryStep, AffinityStep, OthersStep};

/// An empty length means the default. Throws unless the requirement has a period and a deadline.
ExperimentPlan guidePlan(const Requirement& requirement, const std::string& target,
                         const std::string& trialLength);
/// Gives a new guide its CPUs, its findings and its factors.
void fitGuideToTarget(ExperimentPlan& plan, const Report& report);
/// The requirement that the guide was made for, with the CPUs and the priority filled in.
Requirement requirementOf(const ExperimentPlan& plan);

std::optional<Trial> nextGuideTrial(const Experiment& guide);
/// The first step that the user has not decided about.
std::optional<GuideStep> openStep(const Experiment& guide);
RunRequest guideRequest(const ExperimentPlan& plan, const Trial& trial);
Nanoseconds expectedGuideTime(const ExperimentPlan& plan, Nanoseconds trialOverhead);

struct StepResult {
    enum class Need { Change, AlreadyRight, NoChangePossible };

    GuideStep step = ClockStep;
    Need need = Need::Change;
    StepChoice choice = StepChoice::Open;
    std::vector<Finding> findings{};
    std::vector<std::string> switched{}; ///< The keys of the factors that it switches on.
    std::size_t trialsNeeded = 0;
    std::size_t trialsDone = 0;
    /// A step that changes nothing is measured once, and both of these hold that run.
    Cell before{};
    Cell after{};
    Estimate estimate{};

    [[nodiscard]] bool isMeasured() const { return trialsDone >= trialsNeeded; }
    /// An applied change stays in the tuning unless it proved worse.
    [[nodiscard]] bool isInTuning() const;
    /// Whether the trial belongs to `after`, or else to `before`.
    [[nodiscard]] bool isAfter(const Trial& trial) const { return trial.levels == after.levels; }
};
StepResult resultOf(const Experiment& guide, GuideStep step);

/// The levels with the steps before `end` that are in the tuning.
Levels tunedLevels(const Experiment& guide, std::size_t end = guideStepCount);
/// The trial of the stage with the present tuning. Null if there is none, or while a step is open.
const Trial* tunedTrial(const Experiment& guide, Trial::Stage stage);
const Trial* baselineOf(const Experiment& guide);

} // namespace latlab
