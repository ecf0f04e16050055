// What an experiment varies, and the run that each combination stands for.
#pragma once

#include "core/lab/presets.h"

#include <algorithm>
#include <array>

namespace latlab {

struct Factor {
    /// An OwnFix is a check whose fix is a setting of the test itself.
    enum class Kind { Setting, OwnFix, Test, Load, Target, Preemption, Fix };

    std::string key;
    std::vector<std::string> levels; ///< The first is the baseline. One may be repeated.

    [[nodiscard]] Kind kind() const;
    [[nodiscard]] bool changesTarget() const { return kind() >= Kind::Preemption; }
};

/// The key that switches all fixes together.
inline constexpr const char* allFixes = "fixes";

/// Reads "key=a,b,[c,d]".
Factor parseFactor(std::string_view text);
/// What follows the "=" in that.
std::string levelsText(const Factor& factor);

/// For each factor, a position among its levels.
using Levels = std::vector<std::size_t>;

/// The figure of a trial that the statistics are about.
enum class TailFigure { P99, P999, Max };
struct TailFigureInfo {
    const char* name;
    const char* words;
};
inline constexpr std::array<TailFigureInfo, 3> tailFigures{
    {{"p99", "99th percentile"}, {"p999", "99.9th percentile"}, {"max", "maximum"}}};
TailFigure tailFigureNamed(const std::string& name);

struct ExperimentPlan {
    std::string name{};
    std::string help{}; ///< Of a preset.
    Preset base{.test = "timer"};
    std::string target{localTargetName}; ///< Unless it is varied.
    std::vector<Factor> factors{};
    int rounds = 10;
    TailFigure figure = TailFigure::P99;
    /// Only a search for a tuning has one. Its factors are the fixes that the target accepts.
    Nanoseconds budget{0};
    Facts leftOut{}; ///< The fixes that a search could not try, and why.

    [[nodiscard]] bool isSearch() const { return budget.count() > 0; }
    [[nodiscard]] const char* figureWords() const {
        return tailFigures.at(static_cast<std::size_t>(figure)).words;
    }
    [[nodiscard]] bool varies(const std::string& key) const;
    [[nodiscard]] bool changesTarget() const;
    /// Each once.
    [[nodiscard]] std::vector<std::string> targets() const;
    [[nodiscard]] std::string targetAt(const Levels& levels) const;
    /// The last factor changes fastest.
    [[nodiscard]] std::vector<Levels> combinations() const;
    /// "policy=fifo, load=idle".
    [[nodiscard]] std::string label(const Levels& levels) const;
    /// The overrides outrank the levels, and the CPUs count only if nothing else names any.
    [[nodiscard]] RunRequest requestAt(const Levels& levels, TypedSettings overrides = {},
                                       const CpuList& cpus = {}) const;
    /// How long that run measures.
    [[nodiscard]] Nanoseconds lengthAt(const Levels& levels) const;
    /// With what starting, storing and switching add.
    [[nodiscard]] Nanoseconds expectedTime() const;
};

int parseRounds(const std::string& text);
Nanoseconds parseBudget(const std::string& text);

/// Gives it a name and its trials a length. Throws if any combination is not a sound run.
ExperimentPlan checkedPlan(ExperimentPlan plan);

/// The JSON object in resources/experiments.json and in the database.
std::string planJson(const ExperimentPlan& plan);
ExperimentPlan parsePlan(const std::string& json);

const std::vector<ExperimentPlan>& experimentPresets();

} // namespace latlab
