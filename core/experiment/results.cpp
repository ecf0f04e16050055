#include "core/experiment/results.h"

#include "core/experiment/guide.h"
#include "core/experiment/qualification.h"
#include "core/experiment/search.h"
#include "core/experiment/worst_load.h"

namespace latlab {
namespace {

std::vector<Effect> stepEffects(const Experiment& guide) {
    std::vector<Effect> effects;
    for (const GuideStep step : guideSteps) {
        if (const StepResult result = resultOf(guide, step); result.estimate.rounds > 0) {
            effects.push_back({nameIn(stageNames, stageOf(step)), "off", "on", result.estimate,
                               result.isInTuning()});
        }
    }
    return effects;
}

std::vector<Cell> guideCells(const Experiment& guide) {
    std::vector<Cell> cells;
    for (const auto& [label, trial] :
         {std::pair("Untuned", baselineOf(guide)), {"Tuned", confirmation(guide)}}) {
        if (trial != nullptr) {
            cells.emplace_back(Cell{trial->levels, label}).add(*trial);
        }
    }
    return cells;
}

std::vector<Cell> stepCells(const Experiment& result) {
    std::vector<Cell> cells;
    for (const StepOutcome& outcome : stepOutcomesOf(result)) {
        if (outcome.attempt != nullptr) {
            cells.emplace_back(Cell{{}, outcome.step->run.name}).add(*outcome.attempt);
        }
    }
    return cells;
}

} // namespace

void Cell::add(const Trial& trial) {
    runs.push_back(trial.run);
    total.merge(trial.total);
    quantity = trial.quantity;
}

std::vector<Effect> effectsOf(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    if (plan.isSearch()) {
        return fixEffects(experiment);
    }
    if (plan.isGuide()) {
        return stepEffects(experiment);
    }
    if (plan.seeksLoad) {
        return loadEffects(experiment);
    }
    std::size_t comparisons = 0;
    for (const Factor& factor : plan.factors) {
        comparisons += factor.levels.size() - 1;
    }
    const std::size_t combinations = plan.combinations().size();
    std::vector<Effect> effects;
    for (std::size_t i = 0; i < plan.factors.size(); ++i) {
        const Factor& factor = plan.factors[i];
        const auto at = [i](std::size_t level) {
            return [i, level](const Levels& levels) { return levels[i] == level; };
        };
        for (std::size_t level = 1; level < factor.levels.size(); ++level) {
            const auto differences =
                experiment.differences(Trial::Stage::Compare, combinations, at(0), at(level),
                                       factor.kind() == Factor::Kind::Boot);
            effects.push_back({factor.key, factor.levels.front(), factor.levels[level],
                               estimateOf(differences, comparisons)});
        }
    }
    return effects;
}

std::vector<Cell> cellsOf(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    if (plan.isGuide()) {
        return guideCells(experiment);
    }
    if (plan.seeksLoad) {
        return loadCells(experiment);
    }
    if (plan.qualification) {
        return stepCells(experiment);
    }
    const auto stage = plan.isSearch() ? Trial::Stage::Confirm : Trial::Stage::Compare;
    std::vector<Cell> cells;
    for (const Levels& levels : plan.isSearch() ? confirmedSets(experiment) : plan.combinations()) {
        Cell cell{levels, !plan.isSearch()                     ? plan.label(levels)
                          : std::ranges::count(levels, 1) == 0 ? "Unchanged"
                                                               : "Tuned: " + plan.label(levels)};
        for (const Trial& trial : experiment.trials) {
            if (trial.stage == stage && trial.levels == levels) {
                cell.add(trial);
            }
        }
        if (!plan.isSearch() || !cell.runs.empty()) {
            cells.push_back(std::move(cell));
        }
    }
    return cells;
}

std::vector<Warning> warningsOf(const Experiment& experiment) {
    std::vector<Warning> warnings;
    const auto add = [&](const Warning& warning) {
        if (std::ranges::count(warnings, warning.id, &Warning::id) == 0) {
            warnings.push_back(warning);
        }
    };
    const Trial* confirmed = experiment.plan.isGuide() ? confirmation(experiment) : nullptr;
    std::map<std::string, std::string> kernels;
    for (const Trial& trial : experiment.trials) {
        // The guide's other trials are untuned or disturbed on purpose.
        if (experiment.plan.isGuide() ? &trial == confirmed : trial.stage != Trial::Stage::Trace) {
            std::ranges::for_each(trial.warnings, add);
        } else if (const auto found =
                       std::ranges::find(trial.warnings, "virtual-machine", &Warning::id);
                   found != trial.warnings.end()) {
            add(*found);
        }
        const std::string& first =
            kernels.emplace(experiment.plan.targetAt(trial.levels), trial.kernel).first->second;
        if (first != trial.kernel && !experiment.plan.varies("kernel")) {
            add({"kernel-changed", "The trials mix two kernels of one target, " + first + " and " +
                                       trial.kernel + "."});
        }
    }
    if (experiment.plan.varies("test")) {
        add({"different-tests", "The tests measure different things. The effect of the test shows "
                                "only which one takes longer."});
    }
    return warnings;
}

} // namespace latlab
