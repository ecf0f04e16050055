// An experiment with the trials that it has so far. The next trial depends only on these, which is
// why an experiment can be resumed.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "core/experiment/plan.h"
#include "core/experiment/regression.h"

namespace latlab {

/// One of the causes of a traced trial's spikes.
struct Lead {
    std::string sentence;
    std::string check; ///< The check that would help, or empty text.
};

struct Trial {
    /// A normal experiment has only Compare, and a search the next four, in this order. The guide
    /// has those from Baseline to Others, and then Confirm and Trace. A test plan has only Step,
    /// whose round is the number of the step.
    enum class Stage {
        Compare,
        Screen,
        Weigh,
        Confirm,
        Trace,
        Baseline,
        Clock,
        Priority,
        Memory,
        Affinity,
        Others,
        Step
    };

    Stage stage = Stage::Compare;
    int round = 1;
    Levels levels{};
    TypedSettings overrides{}; ///< For a trial that is yet to be run.

    std::int64_t run = 0;
    Nanoseconds took{0}; ///< By the desktop's clock, with the switching before and after.
    Tally total{};
    std::string quantity = "latency";
    std::int64_t thresholdNs = 0; ///< A test for gaps does not see shorter ones.
    std::string kernel{};
    std::vector<Warning> warnings{};
    std::vector<Change> tuning{}; ///< In effect during a confirming trial.
    std::vector<Lead> leads{};
    std::string programSummary{}; ///< If it followed a program: the verdict and the first finding.
    Judgement judgement{};
    std::vector<LoadPlan> loadsAsked{};
    std::vector<LoadPlan> loadsRun{}; ///< The same, with the sizes that they got.

    // Only for a step of a test plan.
    StepEvidence evidence{};
    std::optional<Regression> gate{};   ///< Against the last accepted result.
    std::optional<Regression> change{}; ///< Against the result before.

    /// Takes what an experiment needs from the finished run.
    void measuredBy(const Run& finished);
    /// Returns the maximum if there are too few samples for a percentile.
    [[nodiscard]] double statisticNs(TailStatistic statistic) const;
};

inline constexpr std::array stageNames{"compare",     "screen",   "weigh",          "confirm",
                                       "trace",       "baseline", "clocksource",    "priority",
                                       "memory-lock", "affinity", "other-findings", "step"};

enum class ExperimentState { Running, Stopped, Finished };
std::string stateName(ExperimentState state);

struct Experiment {
    std::int64_t id = 0; ///< Zero until it is stored.
    ExperimentPlan plan;
    std::vector<Target> targets{};
    std::string startedAt{};
    std::uint32_t seed = 0;
    std::vector<Trial> trials{};
    bool running = false;
    bool mayReboot = false; ///< The user has agreed to it for this start. It is not stored.

    /// Absent once the experiment is finished, and while the guide waits for the user's choice.
    [[nodiscard]] std::optional<Trial> next() const;
    [[nodiscard]] bool isFinished() const;
    [[nodiscard]] ExperimentState state() const;
    [[nodiscard]] Nanoseconds timeSpent() const;

    /// Gives each load the size that it had in its first trial, so all trials do the same work.
    void keepLoadSizes(std::vector<LoadPlan>& loads) const;

    /// The first of these that the round lacks, in the round's own shuffled order.
    [[nodiscard]] std::optional<Trial> missing(Trial::Stage stage, int round,
                                               const std::vector<Levels>& design) const;
    /// The numbers below `count`, in an order that only the seed and the purpose decide.
    [[nodiscard]] std::vector<std::size_t> shuffled(std::size_t count, int purpose) const;

    using Choice = std::function<bool(const Levels&)>;
    /// For each complete round of the stage: the mean logarithm of the statistic in the trials that
    /// `to` picks, minus that in the trials that `from` picks. With `byPass`, the rounds that
    /// shared their boots are averaged.
    [[nodiscard]] std::vector<double> differences(Trial::Stage stage, std::size_t trialsInRound,
                                                  const Choice& from, const Choice& to,
                                                  bool byPass = false) const;
};

/// A line in the list of experiments.
struct ExperimentSummary {
    std::int64_t id = 0;
    std::string name;
    std::string startedAt;
    ExperimentState state = ExperimentState::Stopped;
    std::int64_t trials = 0;
    bool isGuide = false;
};

} // namespace latlab
