#include "core/experiment/search.h"

#include "agent/common/catalog/catalog.h"
#include "core/experiment/guide.h"
#include "core/util/lists.h"

#include <bit>
#include <cmath>

namespace latlab {
namespace {

using Stage = Trial::Stage;

/// A stage begins no round that would end after this fraction of the budget.
struct StageLimit {
    Stage stage;
    double fraction;
    int rounds;
};
constexpr StageLimit screeningLimit{Stage::Screen, 0.35, 6};
constexpr StageLimit weighingLimit{Stage::Weigh, 0.75, 12};
constexpr std::size_t maxWeighed = 6;

std::size_t screeningSize(const Experiment& search) {
    return std::bit_ceil(search.plan.factors.size() + 1);
}

/// Rows of a Hadamard matrix: each fix is on in half of them, and any two in a quarter. Each round
/// shuffles the columns and signs, so no fix is always confounded with the same two others.
std::vector<Levels> screeningDesign(const Experiment& search, int round) {
    const std::size_t size = screeningSize(search);
    const auto columns = search.shuffled(size - 1, -round);
    const auto signs = search.shuffled(4 * size, -round - 1000);
    std::vector<Levels> design(size);
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t fix = 0; fix < search.plan.factors.size(); ++fix) {
            const auto bits = static_cast<std::size_t>(std::popcount(row & (columns[fix] + 1)));
            design[row].push_back((bits + signs[fix]) % 2);
        }
    }
    return design;
}

Estimate screened(const Experiment& search, std::size_t fix) {
    return estimateOf(search.differences(
                          Stage::Screen, screeningSize(search),
                          [fix](const Levels& levels) { return levels[fix] == 0; },
                          [fix](const Levels& levels) { return levels[fix] == 1; }),
                      search.plan.factors.size());
}

/// The fixes that seem to help, strongest first. The test is lenient: new trials check them later.
std::vector<std::size_t> nominees(const Experiment& search) {
    std::multimap<double, std::size_t> promising;
    for (std::size_t fix = 0; fix < search.plan.factors.size(); ++fix) {
        const Estimate estimate = screened(search, fix);
        if (estimate.ratio < std::sqrt(worthwhileRatio) &&
            -std::log(estimate.ratio) > estimate.standardError) {
            promising.emplace(estimate.ratio, fix);
        }
    }
    auto fixes = transformed(promising, [](const auto& entry) { return entry.second; });
    fixes.resize(std::min(fixes.size(), maxWeighed));
    return fixes;
}

/// Two sets that differ in one fix.
struct Weighing {
    std::size_t fix;
    Levels without;
    Levels with;
};

/// Tries each nominee on top of the stronger ones, to keep only one of two fixes for the same
/// problem, and on top of all the others, to keep both of two fixes that only help together.
std::vector<Weighing> weighings(const Experiment& search) {
    const std::vector<std::size_t> fixes = nominees(search);
    std::vector<Weighing> all;
    Levels set(search.plan.factors.size());
    for (const std::size_t fix : fixes) {
        const Levels before = set;
        set[fix] = 1;
        all.push_back({fix, before, set});
    }
    for (std::size_t i = 0; i + 1 < fixes.size(); ++i) {
        all.push_back({fixes[i], set, set});
        all.back().without[fixes[i]] = 0;
    }
    return all;
}

std::vector<Levels> weighingDesign(const Experiment& search) {
    std::vector<Levels> design;
    for (const Weighing& weighing : weighings(search)) {
        for (const Levels& set : {weighing.without, weighing.with}) {
            if (std::ranges::count(design, set) == 0) {
                design.push_back(set);
            }
        }
    }
    return design;
}

/// The time that the trials before the confirming ones took: in total, and per trial.
std::pair<double, double> shortTrialsNs(const Experiment& search) {
    double sum = 0;
    int count = 0;
    for (const Trial& trial : search.trials) {
        if (trial.stage < Stage::Confirm) {
            sum += static_cast<double>(trial.took.count());
            ++count;
        }
    }
    return {sum, count > 0 ? sum / count : 0};
}

std::optional<Trial> nextOfStage(const Experiment& search, const StageLimit& limit,
                                 const std::function<std::vector<Levels>(int)>& designOf) {
    int round = 1;
    for (const Trial& trial : search.trials) {
        if (trial.stage > limit.stage) {
            return std::nullopt;
        }
        round = trial.stage == limit.stage ? std::max(round, trial.round) : round;
    }
    const auto [spentNs, eachNs] = shortTrialsNs(search);
    const auto budgetNs = static_cast<double>(search.plan.budget.count());
    const std::vector<Levels> design = designOf(round);
    if (auto trial = search.missing(limit.stage, round, design)) {
        return spentNs + 7 * eachNs < budgetNs ? trial : std::nullopt; // the last runs need time
    }
    const bool fits =
        spentNs + static_cast<double>(design.size()) * eachNs < limit.fraction * budgetNs;
    return fits && round < limit.rounds
               ? search.missing(limit.stage, round + 1, designOf(round + 1))
               : std::nullopt;
}

/// What is left of the budget is shared by the two confirming runs and the traced one.
std::string confirmingLength(const Experiment& search) {
    const Nanoseconds length = search.plan.lengthAt(Levels(search.plan.factors.size()));
    const auto [spentNs, eachNs] = shortTrialsNs(search);
    const double room = (static_cast<double>(search.plan.budget.count()) - spentNs) / 3 /
                        std::max(eachNs, static_cast<double>(length.count()));
    return exactTime(length * static_cast<std::int64_t>(std::clamp(room, 2.0, 50.0)));
}

} // namespace

std::optional<Trial> nextSearchTrial(const Experiment& search) {
    const ExperimentPlan& plan = search.plan;
    std::optional<Trial> trial;
    if (!plan.factors.empty()) {
        trial = nextOfStage(search, screeningLimit,
                            [&](int round) { return screeningDesign(search, round); });
    }
    if (!trial) {
        trial = nextOfStage(search, weighingLimit, [&](int) { return weighingDesign(search); });
    }
    if (trial) {
        return trial;
    }
    const std::vector<Levels> sets = confirmedSets(search);
    trial = search.missing(Stage::Confirm, 1, sets);
    if (!trial && confirmation(search)->judgement.verdict == Verdict::Missed &&
        findTest(plan.base.test).has(key::explain)) {
        trial = search.missing(Stage::Trace, 1, {sets.back()});
    }
    if (trial) {
        trial->overrides["duration"] = confirmingLength(search);
    }
    if (trial && trial->stage == Stage::Trace) {
        trial->overrides["explain_above"] = plan.base.deadline;
    }
    return trial;
}

std::vector<Effect> fixEffects(const Experiment& search) {
    std::vector<Effect> effects;
    for (std::size_t fix = 0; fix < search.plan.factors.size(); ++fix) {
        effects.push_back({search.plan.factors[fix].key, "off", "on", screened(search, fix)});
    }
    const std::vector<Weighing> all = weighings(search);
    const std::size_t size = weighingDesign(search).size();
    std::vector<bool> weighed(effects.size());
    for (const Weighing& weighing : all) {
        const Estimate estimate =
            estimateOf(search.differences(
                           Stage::Weigh, size,
                           [&](const Levels& levels) { return levels == weighing.without; },
                           [&](const Levels& levels) { return levels == weighing.with; }),
                       all.size());
        const bool helps =
            estimate.conclusion() == Conclusion::Better && estimate.ratio <= worthwhileRatio;
        Effect& effect = effects[weighing.fix];
        if (estimate.rounds > 0 && (!weighed[weighing.fix] || (helps && !effect.chosen))) {
            effect.estimate = estimate;
            effect.chosen = helps;
            weighed[weighing.fix] = true;
        }
    }
    std::ranges::stable_sort(effects, {}, [](const Effect& effect) {
        return std::pair(!effect.chosen, effect.estimate.ratio);
    });
    return effects;
}

std::vector<std::string> chosenFixes(const Experiment& search) {
    std::vector<std::string> ids;
    if (search.plan.isGuide()) {
        const Levels tuned = tunedLevels(search);
        for (std::size_t i = 0; i < tuned.size(); ++i) {
            if (tuned[i] == 1 && search.plan.factors[i].kind() == Factor::Kind::Fix) {
                ids.push_back(search.plan.factors[i].key);
            }
        }
        return ids;
    }
    for (const Effect& effect : fixEffects(search)) {
        if (effect.chosen) {
            ids.push_back(effect.key);
        }
    }
    return ids;
}

std::vector<std::string> confirmedFixes(const Experiment& search) {
    std::vector<std::string> ids = chosenFixes(search);
    const Trial* confirmed = confirmation(search);
    for (const Change& change : confirmed == nullptr ? std::vector<Change>() : confirmed->tuning) {
        if (std::ranges::count(ids, change.check) == 0) {
            ids.push_back(change.check);
        }
    }
    return ids;
}

std::vector<Levels> confirmedSets(const Experiment& search) {
    const std::vector<std::string> chosen = chosenFixes(search);
    std::vector<Levels> sets{Levels(search.plan.factors.size())};
    if (!chosen.empty()) {
        Levels& tuned = sets.emplace_back();
        for (const Factor& factor : search.plan.factors) {
            tuned.push_back(std::ranges::count(chosen, factor.key) > 0 ? 1 : 0);
        }
    }
    return sets;
}

const Trial* confirmation(const Experiment& search) {
    if (search.plan.isGuide()) {
        return tunedTrial(search, Stage::Confirm);
    }
    const Levels tuned = confirmedSets(search).back();
    const auto found = std::ranges::find_if(search.trials, [&](const Trial& trial) {
        return trial.stage == Stage::Confirm && trial.levels == tuned;
    });
    return found == search.trials.end() ? nullptr : &*found;
}

const Trial* tracedTrial(const Experiment& search) {
    if (search.plan.isGuide()) {
        const Trial* confirmed = tunedTrial(search, Stage::Confirm);
        const bool hasCauses = confirmed != nullptr && !confirmed->programSummary.empty() &&
                               confirmed->judgement.verdict == Verdict::Missed;
        return hasCauses ? confirmed : tunedTrial(search, Stage::Trace);
    }
    const auto found = std::ranges::find(search.trials, Stage::Trace, &Trial::stage);
    return found == search.trials.end() ? nullptr : &*found;
}

Judgement judgementOfSearch(const Experiment& search) {
    const Trial* confirmed = confirmation(search);
    return confirmed != nullptr
               ? confirmed->judgement
               : Judgement{.reasons = {{"stopped-early", "the search has not ended",
                                        "The search has not confirmed a tuning."}}};
}

} // namespace latlab
