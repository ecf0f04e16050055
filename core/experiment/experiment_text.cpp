#include "core/experiment/experiment_text.h"

#include "agent/common/util/enum_names.h"
#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/experiment/boots.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"
#include "core/experiment/worst_load.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/text/run_line.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::string effectName(const ExperimentPlan& plan, const Effect& effect) {
    if (plan.isGuide()) {
        return textsOf(stepOf(enumNamed<Trial::Stage>(stageNames, effect.key).value()).value())
            .title;
    }
    return plan.isSearch() ? textOfCheck(effect.key).title + " (" + effect.key + ')'
                           : effect.key + ": " + effect.from + " → " + effect.to;
}

std::string effectVerdict(const ExperimentPlan& plan, const Effect& effect) {
    const Conclusion conclusion = effect.estimate.conclusion();
    if (!effect.estimate.interval) {
        return "too few rounds";
    }
    if (conclusion == Conclusion::NoClearDifference) {
        return "no clear difference";
    }
    return conclusion == Conclusion::Worse ? (effect.chosen ? "worse: confirmed" : "worse")
           : !plan.isSearch()              ? "better"
           : effect.chosen                 ? "better: chosen"
           : effect.estimate.ratio > worthwhileRatio ? "too little to matter"
                                                     : "better, but not confirmed";
}

std::string comparisonConclusion(const Experiment& experiment) {
    std::vector<Effect> effects = effectsOf(experiment);
    if (experiment.plan.factors.size() > 1) { // different tests are expected to differ
        std::erase_if(effects, [](const Effect& effect) { return effect.key == "test"; });
    }
    const std::size_t rounds = std::ranges::min(
        transformed(effects, [](const Effect& effect) { return effect.estimate.rounds; }));
    if (rounds < fewestRounds) {
        return "There are too few rounds to conclude anything: " + std::to_string(rounds) +
               " of the " + std::to_string(fewestRounds) + " that are needed.";
    }
    std::vector<std::string> sentences;
    for (const Conclusion conclusion : {Conclusion::Better, Conclusion::Worse}) {
        std::vector<std::string> parts;
        for (const Effect& effect : effects) {
            if (effect.estimate.conclusion() == conclusion) {
                parts.push_back((effect.key == "boot" ? "" : effect.key + '=') + effect.to + " (" +
                                ratioText(effect.estimate.ratio) + ')');
            }
        }
        if (!parts.empty()) {
            sentences.push_back("The " + std::string(experiment.plan.statisticWords()) + " is " +
                                conclusionName(conclusion) + " with " + fullList(parts) + ".");
        }
    }
    if (sentences.empty()) {
        auto keys = transformed(effects, &Effect::key);
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        sentences.push_back("Varying " + fullList(keys) + " made no clear difference to the " +
                            experiment.plan.statisticWords() +
                            (experiment.plan.reboots()
                                 ? " in " + counted(rounds, "boot") + " of each. Longer trials"
                                 : " in " + counted(rounds, "round") + ". More rounds") +
                            " could find a smaller one.");
    }
    return (experiment.next() ? "So far: " : "") + join(sentences, " ");
}

std::string worstText(const Tally& total) {
    const Statistics statistics = statisticsOf(total);
    return maximumText(statistics.maxNs, statistics.maxIsLowerBound);
}

std::string searchConclusion(const Experiment& search) {
    const Trial* confirmed = confirmation(search);
    const std::vector<Cell> cells = cellsOf(search);
    if (confirmed == nullptr || cells.size() < confirmedSets(search).size()) {
        return search.running ? "The search is running. Nothing is chosen until it is confirmed."
                              : "The search was stopped before it had confirmed a tuning.";
    }
    const std::vector<Effect> effects = fixEffects(search);
    const auto titles =
        transformed(chosenFixes(search), [](const auto& id) { return textOfCheck(id).title; });
    const bool hurried = std::ranges::any_of(
        effects, [](const Effect& effect) { return !effect.estimate.interval; });
    const Judgement& judgement = confirmed->judgement;
    const bool gained = cells.back().total.moments.maxNs < cells.front().total.moments.maxNs;
    return (!titles.empty()   ? "What helps: " + fullList(titles) + ". "
            : effects.empty() ? "The lab has no fix to try here. "
            : hurried ? "No fix was proved to help, and the budget left too few rounds for some. "
                      : "No fix made a clear and worthwhile difference. ") +
           "In a new, longer run the maximum was " + worstText(confirmed->total) +
           (titles.empty()
                ? ""
                : " with that tuning, and " + worstText(cells.front().total) + " without" +
                      (gained ? "" : ", which does not confirm the improvement")) +
           ". The deadline of " + exactTime(parseTime(search.plan.base.deadline)) + " for " +
           quantityName(judgement.quantity, search.plan.base.test) +
           (!judgement.reasons.empty() ? " has no verdict. " + judgement.reasons.front().message
            : judgement.verdict == Verdict::Met
                ? " was met" + judgement.allowed.clause() + '.'
                : " was not met" + judgement.allowed.clause() + '.');
}

/// What a fix changed, or empty text if that was not recorded.
std::string fixText(const std::string& id, const std::vector<Change>& tuning) {
    std::vector<std::string> changes;
    for (const Change& change : tuning) {
        if (change.check == id) {
            changes.push_back(subjectText(change) + " = " + valueText(change, change.value));
        }
    }
    return changes.empty() ? "" : textOfCheck(id).title + ": " + listText(changes, 2) + ".";
}

/// The guide undoes its tuning, so a plain repeat of the run would be without it.
std::vector<std::string> programLeadsText(const Trial& followed) {
    if (followed.leads.empty()) {
        return {};
    }
    std::vector<std::string> lines{"The findings in your program, from run " +
                                   std::to_string(followed.run) + ':'};
    for (const Lead& lead : followed.leads) {
        lines.push_back("• " + lead.sentence);
    }
    lines.push_back(
        "To confirm a fix, start the changed program, apply the tuning, and repeat run " +
        std::to_string(followed.run) + '.');
    return lines;
}

std::vector<std::string> leadsText(const Trial& traced) {
    if (!traced.programSummary.empty()) {
        return programLeadsText(traced);
    }
    if (traced.leads.empty()) {
        return {"The deadline was missed too rarely for a traced run to catch it."};
    }
    const std::string& check = traced.leads.front().check;
    std::vector<std::string> lines{
        "The spikes of run " + std::to_string(traced.run) +
        (check.empty() ? " point to nothing in the checklist:"
         : check == "preemption"
             ? " point to the kernel's preemption model. PREEMPT_RT shortens such delays:"
             : " point to the check " + inQuotes(textOfCheck(check).title) + ":")};
    for (const Lead& lead : traced.leads) {
        lines.push_back("• " + lead.sentence);
    }
    return lines;
}

} // namespace

std::string intervalText(const Estimate& estimate) {
    const auto& interval = estimate.interval;
    return interval ? ratioText(interval->low) + " to " + ratioText(interval->high) : "–";
}

std::string effortText(const ExperimentPlan& plan) {
    const std::string time = roughLength(plan.expectedTime().count());
    if (plan.isGuide()) {
        return "It takes up to " + time;
    }
    return !plan.isComparison()
               ? "Trials of " + exactTime(plan.lengthAt(Levels(plan.factors.size()))) +
                     ", for up to " + time
               : counted(plan.combinations().size(), "combination") + " × " +
                     counted(static_cast<std::size_t>(plan.rounds), "round") +
                     (plan.reboots() ? ", with " + counted(rebootCount(plan), "reboot") : "") +
                     ": about " + time;
}

std::string trialText(const ExperimentPlan& plan, const Trial& trial) {
    if (plan.isGuide()) {
        return guideTrialText(plan, trial);
    }
    const std::string round = std::to_string(trial.round);
    if (plan.qualification) {
        const std::vector<PlanStep>& steps = plan.qualification->plan.steps;
        return "Step " + round + " of " + std::to_string(steps.size()) + ": " +
               steps.at(static_cast<std::size_t>(trial.round) - 1).run.name;
    }
    const std::array<std::string, 5> stages{
        "Round " + round + " of " + std::to_string(plan.rounds), "Screening, round " + round,
        "Evaluating, round " + round, "Confirming", "Tracing the spikes"};
    return stages.at(static_cast<std::size_t>(trial.stage)) + ": " + plan.label(trial.levels);
}

std::string trialName(const Experiment& experiment, const Trial& trial) {
    if (experiment.plan.isGuide()) {
        return trialText(experiment.plan, trial) + " (guide " + std::to_string(experiment.id) + ')';
    }
    if (const auto& own = experiment.plan.qualification) {
        return own->plan.steps.at(static_cast<std::size_t>(trial.round) - 1).run.name + " (plan " +
               std::to_string(own->planRun) + ')';
    }
    const std::string stage = nameIn(stageNames, trial.stage);
    return printable(experiment.plan.label(trial.levels), 140) + " (experiment " +
           std::to_string(experiment.id) + ", " +
           (trial.stage == Trial::Stage::Compare ? "round" : stage) + ' ' +
           std::to_string(trial.round) + ')';
}

Progress progressOf(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    const std::size_t done = experiment.trials.size();
    const auto spentNs = static_cast<double>(experiment.timeSpent().count());
    auto wholeNs = static_cast<double>(plan.expectedTime().count());
    double fraction = std::min(spentNs / wholeNs, 1.0);
    std::string text = counted(done, "trial") + ", up to ";
    if (plan.isComparison()) {
        const std::size_t all = plan.combinations().size() * static_cast<std::size_t>(plan.rounds);
        fraction = static_cast<double>(done) / static_cast<double>(all);
        wholeNs = plan.reboots() ? spentNs + wholeNs * (1 - fraction)
                  : done > 0     ? spentNs / fraction
                                 : wholeNs;
        text = std::to_string(done) + " of " + counted(all, "trial") + ", about ";
    }
    return {fraction, text +
                          roughLength(static_cast<std::int64_t>(std::max(wholeNs - spentNs, 1e9))) +
                          " left"};
}

std::string experimentTitle(const Experiment& experiment) {
    return (experiment.plan.isGuide() ? "Guide " : "Experiment ") + std::to_string(experiment.id) +
           " · " + experiment.plan.name + " · " + stateName(experiment.state());
}

std::string setUpText(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    std::vector<std::string> parts{fullList(transformed(plan.targets(), displayName))};
    if (plan.isGuide()) {
        return parts.front() + " · " + requirementText(requirementOf(plan)) + " · " +
               localTime(experiment.startedAt);
    }
    std::vector<std::string> settings;
    if (!plan.varies("test")) {
        settings.push_back(plan.base.test + " test");
    }
    for (const auto& [key, value] : plan.base.settings) {
        if (!plan.varies(key)) {
            settings.push_back(key + ' ' + value);
        }
    }
    parts.push_back(join(settings, ", "));
    parts.push_back(!plan.base.loads.empty() ? fullList(plan.base.loads) + " load"
                    : plan.varies("load")    ? ""
                                             : "no load");
    parts.push_back(plan.appliedFixes.empty() ? ""
                                              : "with the fixes " + fullList(plan.appliedFixes));
    parts.push_back(counted(experiment.trials.size(), "trial"));
    parts.push_back(experiment.startedAt.empty() ? "" : localTime(experiment.startedAt));
    std::erase(parts, "");
    return join(parts, " · ");
}

const char* commandOf(const ExperimentPlan& plan) {
    return plan.isGuide()    ? "latlab tune guide"
           : plan.isSearch() ? "latlab tune find"
           : plan.seeksLoad  ? "latlab worst-load"
                             : "latlab experiment";
}

std::string experimentLine(const ExperimentPlan& plan) {
    if (plan.isGuide()) {
        return guideLine(plan);
    }
    std::string line = commandOf(plan);
    if (plan.seeksLoad) {
        addOption(line, "budget", compactTime(exactTime(plan.budget)));
    } else if (plan.isSearch()) {
        for (const Factor& factor : plan.factors) { // the others are tried without being named
            line += textOfCheck(factor.key).risk.empty() ? "" : ' ' + factor.key;
        }
        addOption(line, "budget", compactTime(exactTime(plan.budget)));
    } else {
        for (const Factor& factor : plan.factors) {
            addOption(line, "vary", factor.key + '=' + levelsText(factor));
        }
        addOption(line, "rounds", std::to_string(plan.rounds));
        for (const std::string& id : plan.appliedFixes) {
            addOption(line, "with-fix", id);
        }
        if (plan.reboots() && !plan.reboot.command.empty()) {
            addOption(line, "reboot-with", plan.reboot.command);
        }
    }
    addOption(line, "figure", infoOf(plan.statistic).name);
    if (plan.target != localTargetName && !plan.varies("target")) {
        addOption(line, "target", plan.target);
    }
    if (!traitsOfTest(plan.base.test).isDefault) {
        addOption(line, "test", plan.base.test);
    }
    for (const auto& [key, value] : plan.base.settings) {
        addOption(line, "set", key + '=' + (value.starts_with('[') ? '[' + value + ']' : value));
    }
    for (const std::string& load : plan.base.loads) {
        addOption(line, "load", load);
    }
    if (!plan.base.deadline.empty()) {
        addOption(line, "deadline", compactTime(plan.base.deadline));
    }
    return line;
}

std::string tuningLine(const Experiment& search, const std::string& action) {
    std::string line = "latlab tune " + action;
    if (search.plan.target != localTargetName) {
        addOption(line, "target", search.plan.target);
    }
    for (const char* key : {"cpus", "priority"}) {
        if (search.plan.base.settings.contains(key)) {
            addOption(line, key, search.plan.base.settings.at(key));
        }
    }
    if (search.plan.guide && !search.plan.guide->program.empty()) {
        addOption(line, "process", search.plan.guide->program);
    }
    for (const std::string& irq : search.plan.neededIrqs) {
        addOption(line, "keep-irq", irq);
    }
    for (const std::string& device : search.plan.devices) {
        addOption(line, "device", device);
    }
    for (const std::string& id : confirmedFixes(search)) {
        line += ' ' + shellWord(id);
    }
    return line;
}

std::string conclusionText(const Experiment& experiment) {
    return experiment.plan.isGuide()    ? guideConclusion(experiment)
           : experiment.plan.isSearch() ? searchConclusion(experiment)
           : experiment.plan.seeksLoad  ? loadSearchConclusion(experiment)
                                        : comparisonConclusion(experiment);
}

std::vector<std::string> remarksOn(const Experiment& search) {
    if (search.plan.seeksLoad) {
        return loadSearchRemarks(search);
    }
    std::vector<std::string> remarks;
    if (const Trial* confirmed = search.plan.findsTuning() ? confirmation(search) : nullptr) {
        for (const std::string& id : confirmedFixes(search)) {
            remarks.push_back(fixText(id, confirmed->tuning));
        }
    }
    if (const Trial* traced = tracedTrial(search)) {
        std::ranges::copy(leadsText(*traced), std::back_inserter(remarks));
    }
    std::erase(remarks, "");
    for (const auto& [id, reason] : search.plan.leftOut) {
        remarks.push_back(textOfCheck(id).title + " was not tried. " + reason);
    }
    return remarks;
}

std::string methodText(const ExperimentPlan& plan) {
    return std::string("Each ratio compares the trials' ") + plan.statisticWords() +
           (plan.isSearch() ? " with and without the fix. A fix is chosen if new trials show a "
                              "reduction of 10% or more."
                            : ", within the same rounds. The confidence intervals have a joint "
                              "confidence level of 95%.") +
           (plan.reboots()
                ? " For a boot parameter or a kernel, each boot counts as one observation."
                : "");
}

TextTable effectsTable(const ExperimentPlan& plan, std::span<const Effect> effects) {
    TextTable table{
        {plan.isSearch() ? "Fix" : "Change", "Ratio", "Confidence interval", "Conclusion"}};
    for (const Effect& effect : effects) {
        table.push_back({effectName(plan, effect),
                         effect.estimate.rounds > 0 ? ratioText(effect.estimate.ratio) : "–",
                         intervalText(effect.estimate), effectVerdict(plan, effect)});
    }
    return table;
}

TextTable cellsTable(std::span<const Cell> cells) {
    const auto time = [](const auto& ns) {
        return ns ? roundedTime(static_cast<double>(*ns)) : "–";
    };
    TextTable table{{"Combination", "Trials", "Samples", "Mean", "99%", "99.9%", "Maximum"}};
    for (const Cell& cell : cells) {
        const Statistics statistics = statisticsOf(cell.total);
        table.push_back({cell.label, std::to_string(cell.runs.size()), grouped(statistics.samples),
                         time(statistics.meanNs), time(statistics.p99Ns), time(statistics.p999Ns),
                         worstText(cell.total)});
    }
    return table;
}

} // namespace latlab
