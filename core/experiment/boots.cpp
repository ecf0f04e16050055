#include "core/experiment/boots.h"

#include "agent/common/util/text.h"
#include "core/experiment/guide.h"
#include "core/experiment/search.h"
#include "core/util/wording.h"

namespace latlab {
namespace {

/// Enough boots of each choice for a confidence interval that includes how boots differ.
constexpr int maxPasses = 4;

int passCount(const ExperimentPlan& plan) {
    return std::min(plan.rounds, maxPasses);
}

/// The levels of all other factors are zero.
Levels bootLevelsOf(const ExperimentPlan& plan, Levels levels) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
        levels[i] = plan.factors[i].kind() == Factor::Kind::Boot ? levels[i] : 0;
    }
    return levels;
}

/// Every other pass goes backwards, which cancels a drift. The last ends with the first level,
/// which is usually what the target has to run at the end.
std::vector<Levels> bootsInPass(const ExperimentPlan& plan, int pass) {
    std::vector<Levels> boots = plan.combinations();
    std::erase_if(boots,
                  [&](const Levels& levels) { return levels != bootLevelsOf(plan, levels); });
    if ((passCount(plan) - pass) % 2 == 1) {
        std::ranges::reverse(boots);
    }
    return boots;
}

} // namespace

BootChoice bootChoiceAt(const ExperimentPlan& plan, const Levels& levels) {
    BootChoice choice;
    for (std::size_t i = 0; i < plan.factors.size(); ++i) {
        const Factor& factor = plan.factors[i];
        if (const std::string& level = factor.levels.at(levels.at(i));
            factor.kind() == Factor::Kind::Boot && level != unchangedLevel) {
            (factor.key == "kernel" ? choice.kernel : choice.parameters) = level;
        }
    }
    return choice;
}

std::vector<BootChoice> bootChoicesOf(const ExperimentPlan& plan) {
    std::vector<BootChoice> choices;
    for (const Levels& levels : plan.combinations()) {
        if (const BootChoice choice = bootChoiceAt(plan, levels);
            std::ranges::count(choices, choice) == 0) {
            choices.push_back(choice);
        }
    }
    return choices;
}

std::string bootText(const BootChoice& choice) {
    const std::string text(trimmed((choice.kernel.empty() ? "" : "kernel " + choice.kernel) + ' ' +
                                   choice.parameters));
    return text.empty() ? "the original kernel and parameters" : text;
}

int passOfRound(const ExperimentPlan& plan, int round) {
    return (round - 1) * passCount(plan) / plan.rounds;
}

std::pair<int, Levels> bootOf(const ExperimentPlan& plan, const Trial& trial) {
    return {passOfRound(plan, trial.round), bootLevelsOf(plan, trial.levels)};
}

std::optional<Trial> nextBootTrial(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    for (int pass = 0; pass < passCount(plan); ++pass) {
        for (const Levels& boot : bootsInPass(plan, pass)) {
            std::vector<Levels> design = plan.combinations();
            std::erase_if(design,
                          [&](const Levels& levels) { return bootLevelsOf(plan, levels) != boot; });
            for (int round = 1; round <= plan.rounds; ++round) {
                if (auto trial = passOfRound(plan, round) == pass
                                     ? experiment.missing(Trial::Stage::Compare, round, design)
                                     : std::nullopt) {
                    return trial;
                }
            }
        }
    }
    return std::nullopt;
}

int rebootCount(const ExperimentPlan& plan) {
    const bool endsAtHome = bootChoicesOf(plan).front() == BootChoice();
    return passCount(plan) * static_cast<int>(bootsInPass(plan, 0).size()) + (endsAtHome ? 0 : 1);
}

std::string rebootNotice(const ExperimentPlan& plan, const Target& target) {
    const std::string way =
        target.isPractice() ? ""
        : plan.reboot.command.empty()
            ? " by kexec"
            : " by this command on this computer: " + plan.reboot.command + "\n";
    return "The lab will reboot " + plan.target + ' ' + counted(rebootCount(plan), "time") + way +
           (way.ends_with('\n') ? "" : ". ") +
           "That ends every program on it. Its boot loader is not changed, and afterwards it runs "
           "its original kernel and parameters." +
           (std::cmp_less(plan.rounds, fewestRounds)
                ? " With fewer than three rounds, there can be no conclusion."
                : "");
}

ExperimentPlan bootPlanAfter(const Experiment& tuning, const RebootPlan& reboot) {
    const ExperimentPlan& before = tuning.plan;
    const Trial* confirmed = confirmation(tuning);
    if (confirmed == nullptr) {
        throw usageFailure("usage", "The tuning is not confirmed yet.", "Finish it first.");
    }
    ExperimentPlan plan{.name = "Boot parameters on top of " +
                                std::string(before.isGuide() ? "guide " : "experiment ") +
                                std::to_string(tuning.id),
                        .base = before.base,
                        .target = before.target,
                        .factors = {{"boot", {unchangedLevel, suggestedLevel}}},
                        .rounds = 2 * maxPasses,
                        .statistic = before.statistic,
                        .neededIrqs = before.neededIrqs,
                        .devices = before.devices,
                        .appliedFixes = chosenFixes(tuning),
                        .reboot = reboot};
    if (before.isGuide()) { // the user's program does not outlive a reboot, so a test thread stands
                            // in
        plan.base.settings["dma_latency"] = "off";
    }
    return checkedPlan(plan);
}

RebootPlan parseRebootPlan(const std::string& command, const std::string& timeout,
                           const std::string& settling) {
    RebootPlan plan{std::string(trimmed(command))};
    plan.timeout = timeout.empty() ? plan.timeout : parseTimeout(timeout);
    plan.settling = settling.empty() ? plan.settling : parseLength(settling);
    if (plan.settling > std::chrono::hours(1) || plan.settling.count() < 0) {
        throw settingFailure("The pause after a reboot can be at most 1 h.", "Try 30s.");
    }
    if (printable(plan.command) != plan.command) {
        throw settingFailure("The reboot command must be one line of at most 2,000 bytes.",
                             "Put it into a script.");
    }
    return plan;
}

void requireOtherComputer(const std::string& target) {
    if (target == localTargetName) {
        throw usageFailure("own-computer", "The lab never reboots the computer that it runs on.",
                           "Use a board, or a practice board.");
    }
}

} // namespace latlab
