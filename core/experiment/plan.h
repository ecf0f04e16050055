// What an experiment varies, and the run that each combination stands for.
#pragma once

#include "core/experiment/tail_statistic.h"
#include "core/experiment/test_plan.h"
#include "core/model/boot.h"

#include <algorithm>
#include <array>

namespace latlab {

struct Factor {
    /// An OwnFix is a check whose fix is a setting of the test itself.
    enum class Kind { Setting, OwnFix, Test, Load, Target, Boot, Preemption, Fix };

    std::string key;
    std::vector<std::string> levels; ///< The first is the baseline. One may be repeated.

    [[nodiscard]] Kind kind() const;
    [[nodiscard]] bool changesTarget() const { return kind() >= Kind::Boot; }
};

/// The key that switches all fixes together.
inline constexpr const char* allFixes = "fixes";

/// Reads "key=a,b,[c,d]".
Factor parseFactor(std::string_view text);
/// What follows the "=" in that.
std::string levelsText(const Factor& factor);

/// For each factor, a position among its levels.
using Levels = std::vector<std::size_t>;

inline constexpr std::size_t guideStepCount = 5;

/// What the user has decided about a step of the guide.
enum class StepChoice { Open, Apply, Skip };

struct GuidePlan {
    std::array<StepChoice, guideStepCount> choices{};
    std::string program{};
    /// The first run and the last measure that program itself, and not a test thread.
    bool followsProgram = false;
    /// What the checks found before the first step. Those that need work come first, by weight.
    std::vector<Finding> findings{};
};

struct ExperimentPlan {
    std::string name{};
    std::string help{}; ///< Of a preset.
    Preset base{.test = defaultTest().name};
    std::string target{localTargetName}; ///< Unless it is varied.
    std::vector<Factor> factors{};
    int rounds = 10;
    TailStatistic statistic = TailStatistic::P99;
    /// Only a search has a budget. The factors of one for a tuning are the fixes that the target
    /// accepts.
    Nanoseconds budget{0};
    Facts leftOut{}; ///< The fixes or the loads that a search could not try, and why.
    std::vector<std::string> neededIrqs{};
    std::vector<std::string> devices{};
    /// Only the guide has this. Its factors are all that its steps switch on.
    std::optional<GuidePlan> guide{};
    std::optional<Qualification> qualification{}; ///< Only for a test plan, which has no factors.
    bool seeksLoad = false;
    std::vector<std::string> appliedFixes{}; ///< The checks whose fixes all trials have.
    RebootPlan reboot{};

    [[nodiscard]] bool isGuide() const { return guide.has_value(); }
    /// Whether the lab chooses the factors and ends with a confirming run: a search or the guide.
    [[nodiscard]] bool findsTuning() const { return isSearch() || isGuide(); }
    [[nodiscard]] bool isSearch() const { return budget.count() > 0 && !seeksLoad; }
    /// Whether it tries every combination in every round.
    [[nodiscard]] bool isComparison() const {
        return !findsTuning() && !seeksLoad && !qualification;
    }
    [[nodiscard]] bool reboots() const;
    [[nodiscard]] const char* statisticWords() const { return infoOf(statistic).words; }
    [[nodiscard]] bool varies(const std::string& key) const;
    [[nodiscard]] bool changesTarget() const;
    /// Without duplicates.
    [[nodiscard]] std::vector<std::string> targets() const;
    [[nodiscard]] std::string targetAt(const Levels& levels) const;
    /// The last factor changes fastest.
    [[nodiscard]] std::vector<Levels> combinations() const;
    /// "policy=fifo, load=idle".
    [[nodiscard]] std::string label(const Levels& levels) const;
    /// The overrides win over the levels. The CPUs are used only if nothing else sets any.
    [[nodiscard]] RunRequest requestAt(const Levels& levels, TypedSettings overrides = {},
                                       const CpuList& cpus = {}) const;
    /// How long that run measures.
    [[nodiscard]] Nanoseconds lengthAt(const Levels& levels) const;
    /// Includes the time for starting, storing and switching.
    [[nodiscard]] Nanoseconds expectedTime() const;
};

/// How long the run measures, or zero if it goes on until it is stopped.
Nanoseconds lengthOf(const RunRequest& request);

int parseRounds(const std::string& text);
Nanoseconds parseBudget(const std::string& text);

/// Gives the plan a name and a trial length. Throws if any combination is not a valid run.
ExperimentPlan checkedPlan(ExperimentPlan plan);

/// Fills in what the plan leaves open.
ExperimentPlan withRequirement(ExperimentPlan plan, const Requirement& requirement);
/// The values that this takes from the requirement.
Requirement leftOpenBy(const ExperimentPlan& plan, const Requirement& requirement);

/// The JSON object in resources/experiments.json and in the database.
std::string planJson(const ExperimentPlan& plan);
ExperimentPlan parsePlan(const std::string& json);

const std::vector<ExperimentPlan>& experimentPresets();

} // namespace latlab
