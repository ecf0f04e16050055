#include "core/experiment/worst_load.h"

#include "agent/common/util/text.h"
#include "core/model/practice_spec.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

#include <cmath>
#include <numeric>
#include <random>

namespace latlab {
namespace {

using LoadStage = Trial::Stage;

constexpr std::size_t maxCandidates = 200;

const std::vector<std::string>& candidatesOf(const Experiment& search) {
    return search.plan.factors.front().levels;
}

bool isSingleLoad(const std::string& candidate) {
    return candidate.find_first_of("+:") == std::string::npos;
}

std::string randomLoad(const LoadDescription& load, std::mt19937_64& random) {
    std::vector<std::string> settings;
    for (const Parameter& parameter : load.parameters) {
        if (!parameter.tried.empty() && random() % 2 == 0) {
            settings.push_back(parameter.name + '=' +
                               parameter.tried[random() % parameter.tried.size()]);
        }
    }
    return load.name + (settings.empty() ? "" : ':' + join(settings, ","));
}

/// A load that the target refuses with its defaults is left out of all combinations.
bool isLeftOut(const Experiment& search, std::size_t level) {
    const Facts& leftOut = search.plan.leftOut;
    const std::string& candidate = candidatesOf(search)[level];
    return level > 0 && (leftOut.contains(candidate) ||
                         std::ranges::any_of(split(candidate, '+'), [&](const std::string& load) {
                             return leftOut.contains(split(load, ':').front());
                         }));
}

/// The levels that the stage has tried, without the reference, the worst first.
std::vector<std::size_t> rankedLoads(const Experiment& search, LoadStage stage) {
    std::map<std::size_t, std::pair<double, int>> logs;
    for (const Trial& trial : search.trials) {
        if (const std::size_t level = trial.levels.front();
            trial.stage == stage && level > 0 && !isLeftOut(search, level)) {
            logs[level].first += std::log(trial.statisticNs(search.plan.statistic));
            ++logs[level].second;
        }
    }
    auto levels = transformed(logs, [](const auto& entry) { return entry.first; });
    std::ranges::stable_sort(levels, std::greater(), [&](std::size_t level) {
        return logs[level].first / logs[level].second;
    });
    return levels;
}

/// The first few of the ranking, and the first few of its single loads.
std::vector<Levels> leadersOf(const Experiment& search, LoadStage stage, std::size_t any,
                              std::size_t single) {
    std::vector<Levels> design;
    std::size_t rank = 0;
    std::size_t singles = 0;
    for (const std::size_t level : rankedLoads(search, stage)) {
        const bool isLeadingSingle =
            isSingleLoad(candidatesOf(search)[level]) && singles++ < single;
        if (rank++ < any || isLeadingSingle) {
            design.push_back({level});
        }
    }
    return design;
}

/// The winner, the worst single load if that is another, and the reference.
std::vector<Levels> confirmingDesign(const Experiment& search) {
    std::vector<Levels> design = leadersOf(search, LoadStage::Weigh, 1, 1);
    design.push_back({0});
    return design;
}

int lastRoundOf(const Experiment& search, LoadStage stage) {
    int round = 0;
    for (const Trial& trial : search.trials) {
        round = trial.stage == stage ? std::max(round, trial.round) : round;
    }
    return round;
}

/// Whether so many more trials end within this fraction of the budget.
bool fitsBudget(const Experiment& search, std::size_t trials, double fraction) {
    const auto spentNs = static_cast<double>(search.timeSpent().count());
    const double eachNs =
        spentNs / static_cast<double>(std::max<std::size_t>(search.trials.size(), 1));
    return spentNs + static_cast<double>(trials) * eachNs <
           fraction * static_cast<double>(search.plan.budget.count());
}

std::optional<Trial> nextInRounds(const Experiment& search, LoadStage stage,
                                  const std::vector<Levels>& design, int fewest, double fraction) {
    constexpr int most = 10;
    const int round = std::max(lastRoundOf(search, stage), 1);
    if (auto trial = search.missing(stage, round, design)) {
        return trial;
    }
    return round < fewest || (round < most && fitsBudget(search, design.size(), fraction))
               ? search.missing(stage, round + 1, design)
               : std::nullopt;
}

std::string referenceText(const Experiment& search) {
    return search.plan.base.loads.empty() ? "no load"
                                          : "your load (" + candidatesOf(search).front() + ')';
}

const Effect* chosenLoad(const std::vector<Effect>& effects) {
    const auto chosen = std::ranges::find(effects, true, &Effect::chosen);
    return chosen == effects.end() ? nullptr : &*chosen;
}

} // namespace

ExperimentPlan loadSearchPlan(ExperimentPlan plan, const std::vector<std::string>& without,
                              std::uint32_t seed) {
    std::ranges::for_each(without, findLoad);
    std::vector<const LoadDescription*> loads;
    for (const LoadDescription& load : allLoads()) {
        const bool isReachable = !load.traits.needsDesktop || !knownPracticeAt(plan.target);
        if (!load.traits.holdsMeasuredCpus && !load.traits.runsCommand && isReachable &&
            std::ranges::count(without, load.name) == 0) {
            loads.push_back(&load);
        }
    }
    if (loads.empty()) {
        throw settingFailure("No load is left to try.", "Leave fewer out.");
    }
    const auto names =
        transformed(plan.base.loads, [](const std::string& load) { return parseLoad(load).name; });
    std::vector<std::string> levels{names.empty() ? "idle" : join(names, " and ")};
    std::ranges::transform(loads, std::back_inserter(levels), &LoadDescription::name);
    std::mt19937_64 random(seed);
    for (std::size_t tries = 0; tries < maxCandidates; ++tries) {
        std::map<std::size_t, std::string> parts;
        for (auto count = 1 + random() % 3; count > 0; --count) {
            const std::size_t position = random() % loads.size();
            parts[position] = randomLoad(*loads[position], random);
        }
        const std::string level =
            join(transformed(parts, [](const auto& part) { return part.second; }), "+");
        levels.insert(levels.end(), std::ranges::count(levels, level) == 0 ? 1 : 0, level);
    }
    plan.factors = {{"load", levels}};
    plan.seeksLoad = true;
    return checkedPlan(std::move(plan));
}

std::optional<Trial> nextLoadTrial(const Experiment& search) {
    const bool isConfirming = lastRoundOf(search, LoadStage::Confirm) > 0;
    const bool isScreening = !isConfirming && lastRoundOf(search, LoadStage::Weigh) == 0;
    for (std::size_t level = 0; isScreening && level < candidatesOf(search).size(); ++level) {
        if (!isLeftOut(search, level) && (level == 0 || isSingleLoad(candidatesOf(search)[level]) ||
                                          fitsBudget(search, 1, 0.5))) {
            if (auto trial = search.missing(LoadStage::Screen, 1, {{level}})) {
                return trial;
            }
        }
    }
    if (auto trial = isConfirming
                         ? std::nullopt
                         : nextInRounds(search, LoadStage::Weigh,
                                        leadersOf(search, LoadStage::Screen, 4, 2), 1, 0.72)) {
        return trial;
    }
    return nextInRounds(search, LoadStage::Confirm, confirmingDesign(search),
                        static_cast<int>(fewestRounds), 0.93);
}

std::vector<Effect> loadEffects(const Experiment& search) {
    const std::vector<Levels> design = lastRoundOf(search, LoadStage::Confirm) > 0
                                           ? confirmingDesign(search)
                                           : std::vector<Levels>();
    std::vector<Effect> effects;
    const auto add = [&](const Levels& from, const Levels& to) {
        const auto differences = search.differences(
            LoadStage::Confirm, design.size(), [&](const Levels& levels) { return levels == from; },
            [&](const Levels& levels) { return levels == to; });
        effects.push_back({"load", candidatesOf(search)[from.front()],
                           candidatesOf(search)[to.front()],
                           estimateOf(differences, design.size() > 2 ? 3 : 1)});
    };
    for (std::size_t i = 0; i + 1 < design.size(); ++i) {
        add(design.back(), design[i]);
    }
    if (design.size() > 2) {
        add(design[1], design[0]);
    }
    const auto isWorse = [&](std::size_t i) {
        return i < effects.size() && effects[i].estimate.conclusion() == Conclusion::Worse;
    };
    // A single load is preferred, unless the combination has proved worse than that too.
    const std::size_t winner = isWorse(1) && !(isWorse(0) && isWorse(2)) ? 1 : 0;
    if (isWorse(winner) && !nextLoadTrial(search)) {
        effects[winner].chosen = true;
    }
    return effects;
}

std::vector<Cell> loadCells(const Experiment& search) {
    const bool isConfirming = lastRoundOf(search, LoadStage::Confirm) > 0;
    std::vector<Cell> cells;
    for (const Levels& levels :
         isConfirming ? confirmingDesign(search) : leadersOf(search, LoadStage::Screen, 3, 0)) {
        Cell& cell = cells.emplace_back(Cell{levels, levels.front() == 0
                                                         ? "Reference: " + referenceText(search)
                                                         : candidatesOf(search)[levels.front()]});
        for (const Trial& trial : search.trials) {
            if ((trial.stage == LoadStage::Confirm) == isConfirming && trial.levels == levels) {
                cell.add(trial);
            }
        }
    }
    return cells;
}

std::vector<std::string> worstLoadsOf(const Experiment& search) {
    const std::vector<Effect> effects = loadEffects(search);
    const Effect* chosen = chosenLoad(effects);
    return chosen == nullptr ? std::vector<std::string>() : split(chosen->to, '+');
}

std::string loadSearchConclusion(const Experiment& search) {
    const std::string tried = counted(rankedLoads(search, LoadStage::Screen).size(), "load");
    if (nextLoadTrial(search)) {
        return (search.running ? "The search has tried " : "The search was stopped after ") +
               tried + ". These results are preliminary, until new trials confirm them.";
    }
    const std::vector<Effect> effects = loadEffects(search);
    const Effect* chosen = chosenLoad(effects);
    if (chosen == nullptr) {
        return "Of " + tried + ", none proved worse than " + referenceText(search) +
               " in fresh trials. A larger budget finds smaller differences.";
    }
    return "Of " + tried + ", the worst that fresh trials confirm is " + chosen->to + ". Its " +
           search.plan.statisticWords() + " is " + ratioText(chosen->estimate.ratio) +
           " that with " + referenceText(search) + '.' +
           (chosen == effects.data()
                ? ""
                : " The combination did not prove worse than this single load.");
}

std::vector<std::string> loadSearchRemarks(const Experiment& search) {
    std::multimap<double, std::string, std::greater<>> singles;
    for (const Trial& trial : search.trials) {
        if (const std::string& load = candidatesOf(search)[trial.levels.front()];
            trial.stage == LoadStage::Screen && trial.levels.front() > 0 && isSingleLoad(load)) {
            singles.emplace(trial.statisticNs(search.plan.statistic), load);
        }
    }
    std::vector<std::string> remarks;
    if (!singles.empty()) {
        remarks.push_back("One trial of each load alone: " +
                          join(transformed(singles,
                                           [](const auto& one) {
                                               return one.second + ' ' + roundedTime(one.first);
                                           }),
                               ", ") +
                          '.');
    }
    for (const auto& [load, reason] : search.plan.leftOut) {
        remarks.push_back(load + " was left out. " + reason);
    }
    return remarks;
}

} // namespace latlab
