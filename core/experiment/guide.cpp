#include "core/experiment/guide.h"

#include "agent/common/catalog/availability.h"
#include "core/experiment/switches.h"
#include "core/model/check_texts.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

using namespace std::chrono_literals;

/// The step that a check or a factor belongs to.
GuideStep stepOfKey(const std::string& key) {
    static const std::map<std::string, GuideStep> steps{
        {"clocksource", ClockStep},        {"hrtimers", ClockStep},
        {"priority", PriorityStep},        {"process-priority", PriorityStep},
        {"memory-lock", MemoryStep},       {"process-memory", MemoryStep},
        {"pinned", AffinityStep},          {"affinity", AffinityStep},
        {"irq-affinity", AffinityStep},    {"workqueues", AffinityStep},
        {"process-affinity", AffinityStep}};
    return steps.contains(key) ? steps.at(key) : OthersStep;
}

std::vector<Finding> findingsToKeep(const Report& report, const ExperimentPlan& plan) {
    constexpr std::size_t maxCommands = 40;
    auto kept = transformed(report.nextSteps(), [](const Finding* finding) { return *finding; });
    std::ranges::copy_if(report.findings, std::back_inserter(kept), [&](const Finding& finding) {
        return !finding.needsWork() &&
               (stepOfKey(finding.id) != OthersStep || plan.varies(finding.id));
    });
    for (Finding& finding : kept) {
        finding.changes.clear();
        if (finding.commands.size() > maxCommands) {
            finding.commands.resize(maxCommands);
            finding.commands.emplace_back("# The exported script has the rest.");
        }
    }
    return kept;
}

StepResult::Need needOf(const ExperimentPlan& plan, const StepResult& result) {
    if (!result.switched.empty()) {
        return StepResult::Need::Change;
    }
    const bool isRight =
        result.step == PriorityStep ? plan.varies("priority")
        : result.step == MemoryStep
            ? plan.varies("memory-lock")
            : std::ranges::none_of(result.findings, [](const Finding& finding) {
                  return finding.needsWork() || finding.status == Status::Unknown ||
                         (finding.id == "affinity" && finding.status != Status::Pass);
              });
    return isRight ? StepResult::Need::AlreadyRight : StepResult::Need::NoChangePossible;
}

/// The runs at the user's own period are longer than the steps' trials, and have 100 cycles or
/// more.
Nanoseconds lengthOfStage(const ExperimentPlan& plan, Trial::Stage stage) {
    const Nanoseconds trial = parseLength(plan.base.settings.at("duration"));
    const int times = stage == Trial::Stage::Confirm ? 20 : stage == Trial::Stage::Trace ? 10 : 5;
    return stepOf(stage)
               ? trial
               : std::max(trial * times, parseTime(plan.base.settings.at("interval")) * 100);
}

/// Replaces the user's loads, and perhaps the test, by those that show what the step is for.
void disturb(Preset& preset, GuideStep step) {
    std::string& interval = preset.settings.at("interval");
    interval = exactTime(std::min<Nanoseconds>(parseTime(interval), 1ms)); // for enough samples
    preset.deadline.clear();
    switch (step) {
    case ClockStep:
        preset.test = "clock-read";
        preset.loads.clear();
        interval = "1 ms";
        break;
    case PriorityStep:
        // A normal thread that only sleeps is always within its fair share, and so rarely waits.
        preset.settings["work"] = exactTime(parseTime(interval) / 10);
        preset.loads = {"scheduler"};
        break;
    case MemoryStep:
        preset.test = "page-fault";
        preset.loads = {"memory"};
        preset.settings["pages"] = "32";
        interval = "5 ms";
        break;
    case AffinityStep:
        preset.loads = {"interrupts:rate=5000", "scheduler"};
        break;
    case OthersStep:
        break;
    }
}

} // namespace

Trial::Stage stageOf(GuideStep step) {
    return static_cast<Trial::Stage>(static_cast<std::size_t>(Trial::Stage::Clock) + step);
}

std::optional<GuideStep> stepOf(Trial::Stage stage) {
    const auto* found = std::ranges::find(guideSteps, stage, stageOf);
    return found == guideSteps.end() ? std::nullopt : std::optional(*found);
}

ExperimentPlan guidePlan(const Requirement& requirement, const std::string& target,
                         const std::string& trialLength) {
    const Requirement checked = checkedRequirement(requirement);
    if (checked.interval.empty() || checked.deadline.empty()) {
        throw settingFailure("The guide needs a period and a deadline.",
                             "Give the period of your real-time loop, such as 1 ms, and the "
                             "longest wake-up latency that it tolerates, such as 200 us.");
    }
    const Nanoseconds length = trialLength.empty() ? 2s : parseLength(trialLength);
    if (length < 100ms || length > 1h) {
        throw settingFailure("A trial of the guide must take from 100 ms to 1 h.",
                             "The default is 2 s.");
    }
    ExperimentPlan plan{.name = "Tuning guide for a deadline of " + checked.deadline,
                        .target = target,
                        .rounds = 6,
                        .guide = GuidePlan{.program = checked.program}};
    plan.base.settings["duration"] = exactTime(length);
    return withRequirement(plan, checked);
}

void fitGuideToTarget(ExperimentPlan& plan, const Report& report) {
    const auto passes = [&](const char* id) {
        const auto found = std::ranges::find(report.findings, id, &Finding::id);
        return found != report.findings.end() && found->status == Status::Pass;
    };
    // A factor that is "on" at both levels is right already, and is never switched off.
    const auto add = [&](const std::string& key, bool isRight) {
        plan.factors.push_back({key, {isRight ? "on" : "off", "on"}});
    };
    if (fact(report.snapshot->facts, "fifo") == "granted") {
        add("priority", passes("process-priority"));
    }
    if (fact(report.snapshot->facts, "mlockall") == "granted") {
        add("memory-lock", passes("process-memory"));
    }
    add("pinned", passes("affinity") || report.intent.cpus == report.online);
    for (const std::string& id : usualFixes(report)) {
        add(id, false);
    }
    plan.base.settings["cpus"] = formatCpuList(report.intent.cpus);
    plan.base.settings["priority"] = std::to_string(report.intent.priority);
    plan.guide.value().findings = findingsToKeep(report, plan);
    plan.guide->followsProgram =
        report.snapshot->watchedPid != 0 && !whyUnavailable(programTest, report.snapshot->facts);
}

Requirement requirementOf(const ExperimentPlan& plan) {
    const TypedSettings& settings = plan.base.settings;
    return {fact(settings, "interval"),
            plan.base.deadline,
            fact(settings, "cpus"),
            fact(settings, "priority"),
            plan.base.loads,
            plan.guide.value().program,
            plan.neededIrqs,
            fact(settings, key::allowMisses.name),
            plan.devices};
}

bool StepResult::isInTuning() const {
    return need == Need::Change && choice == StepChoice::Apply && isMeasured() &&
           estimate.conclusion() != Conclusion::Worse;
}

StepResult resultOf(const Experiment& guide, GuideStep step) {
    const ExperimentPlan& plan = guide.plan;
    const Trial::Stage stage = stageOf(step);
    StepResult result{.step = step, .choice = plan.guide.value().choices.at(step)};
    std::ranges::copy_if(plan.guide.value().findings, std::back_inserter(result.findings),
                         [&](const Finding& finding) { return stepOfKey(finding.id) == step; });
    // Once begun, a step stays on its base, even if an earlier step is undone.
    const auto first = std::ranges::find(guide.trials, stage, &Trial::stage);
    result.before.levels = result.after.levels =
        first == guide.trials.end() ? tunedLevels(guide, step) : first->levels;
    for (std::size_t i = 0; i < plan.factors.size(); ++i) {
        if (stepOfKey(plan.factors[i].key) == step && plan.factors[i].levels.front() == "off") {
            result.switched.push_back(plan.factors[i].key);
            result.before.levels[i] = 0;
            result.after.levels[i] = 1;
        }
    }
    result.need = needOf(plan, result);
    result.trialsNeeded = result.switched.empty() ? 1 : 2 * static_cast<std::size_t>(plan.rounds);
    for (const Trial& trial : guide.trials) {
        result.trialsDone += trial.stage == stage ? 1 : 0;
        for (Cell* cell : {&result.before, &result.after}) {
            if (trial.stage == stage && trial.levels == cell->levels) {
                cell->add(trial);
            }
        }
    }
    if (!result.switched.empty()) {
        const auto is = [](const Cell& cell) {
            return [&cell](const Levels& levels) { return levels == cell.levels; };
        };
        result.estimate = estimateOf(
            guide.differences(stage, 2, is(result.before), is(result.after)), guideStepCount);
    }
    return result;
}

Levels tunedLevels(const Experiment& guide, std::size_t end) {
    Levels levels(guide.plan.factors.size());
    for (const GuideStep step : std::span(guideSteps).first(end)) {
        // A step with no trial is not in the tuning, and its result would depend on this function.
        if (std::ranges::count(guide.trials, stageOf(step), &Trial::stage) == 0) {
            continue;
        }
        const StepResult result = resultOf(guide, step);
        for (std::size_t i = 0; result.isInTuning() && i < levels.size(); ++i) {
            levels[i] += result.after.levels[i] - result.before.levels[i];
        }
    }
    return levels;
}

const Trial* tunedTrial(const Experiment& guide, Trial::Stage stage) {
    const Levels tuned = tunedLevels(guide);
    const auto found = std::ranges::find_if(guide.trials, [&](const Trial& trial) {
        return trial.stage == stage && trial.levels == tuned;
    });
    return found == guide.trials.end() || openStep(guide) ? nullptr : &*found;
}

const Trial* baselineOf(const Experiment& guide) {
    const auto found = std::ranges::find(guide.trials, Trial::Stage::Baseline, &Trial::stage);
    return found == guide.trials.end() ? nullptr : &*found;
}

std::optional<GuideStep> openStep(const Experiment& guide) {
    const auto* open = std::ranges::find(guideSteps, StepChoice::Open, [&](GuideStep step) {
        return guide.plan.guide.value().choices.at(step);
    });
    return open == guideSteps.end() ? std::nullopt : std::optional(*open);
}

std::optional<Trial> nextGuideTrial(const Experiment& guide) {
    if (baselineOf(guide) == nullptr) {
        return Trial{Trial::Stage::Baseline, 1, Levels(guide.plan.factors.size())};
    }
    for (const GuideStep step : guideSteps) {
        const StepResult result = resultOf(guide, step);
        if (result.choice == StepChoice::Open) {
            return std::nullopt;
        }
        for (int round = 1; result.choice == StepChoice::Apply && !result.isMeasured() &&
                            round <= guide.plan.rounds;
             ++round) {
            if (auto trial = guide.missing(stageOf(step), round,
                                           {result.before.levels, result.after.levels})) {
                return trial;
            }
        }
    }
    const Trial* confirmed = tunedTrial(guide, Trial::Stage::Confirm);
    // A run that follows the program has its causes already.
    if (confirmed != nullptr && (confirmed->judgement.verdict != Verdict::Missed ||
                                 guide.plan.guide.value().followsProgram)) {
        return std::nullopt;
    }
    return guide.missing(confirmed == nullptr ? Trial::Stage::Confirm : Trial::Stage::Trace, 1,
                         {tunedLevels(guide)});
}

RunRequest guideRequest(const ExperimentPlan& plan, const Trial& trial) {
    const auto isOn = [&](const char* key) {
        const auto factor = std::ranges::find(plan.factors, key, &Factor::key);
        return trial.stage != Trial::Stage::Baseline && factor != plan.factors.end() &&
               factor->levels.at(trial.levels.at(factor - plan.factors.begin())) == "on";
    };
    const std::optional<GuideStep> step = stepOf(trial.stage);
    Preset preset = plan.base;
    TypedSettings& settings = preset.settings;
    if (!step && plan.guide.value().followsProgram) {
        preset.test = programTest;
        settings = {{"tasks", plan.guide->program},
                    {"only_period", settings.at("interval")},
                    {"cpus", settings.at("cpus")},
                    {key::allowMisses.name, fact(settings, key::allowMisses.name)},
                    {"duration", exactTime(lengthOfStage(plan, trial.stage))}};
        return preset.request();
    }
    const CpuList cpus = parseCpuList(settings.at("cpus"));
    settings["policy"] = isOn("priority") && step != ClockStep ? "fifo" : "other";
    settings["mlockall"] = isOn("memory-lock") ? "on" : "off";
    settings["dma_latency"] = "off"; // the user's program would not have this help
    settings["duration"] = exactTime(lengthOfStage(plan, trial.stage));
    if (step) {
        disturb(preset, *step);
    } else if (trial.stage == Trial::Stage::Trace) {
        settings["explain_above"] = preset.deadline;
    }
    if (step == ClockStep || step == MemoryStep) {
        settings["cpus"] = std::to_string(cpus.at(0));
    } else if (!isOn("pinned") || step == PriorityStep) { // an isolated CPU has no competing work
        settings.erase("cpus");
        settings["pinned"] = "off";
        settings["threads"] = std::to_string(cpus.size());
    }
    return preset.request();
}

Nanoseconds expectedGuideTime(const ExperimentPlan& plan, Nanoseconds trialOverhead) {
    return lengthOfStage(plan, Trial::Stage::Baseline) +
           lengthOfStage(plan, Trial::Stage::Confirm) +
           (lengthOfStage(plan, Trial::Stage::Clock) + trialOverhead) * 2 * plan.rounds *
               std::ssize(guideSteps);
}

} // namespace latlab
