// Reads, checks and writes plans.
#include "agent/common/util/enum_names.h"
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "core/experiment/boots.h"
#include "core/experiment/guide.h"
#include "core/experiment/plan.h"
#include "core/model/check_texts.h"
#include "core/model/finding_json.h"
#include "core/model/run_labels.h"
#include "core/util/lists.h"
#include "core/util/resources.h"
#include "core/util/wording.h"

#include <set>

namespace latlab {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxCombinations = 32;
constexpr int maxRounds = 100;
constexpr Nanoseconds longestTrial = 24h;
/// The time to start a run, survey the target for it and store it.
constexpr Nanoseconds trialOverhead = 500ms;
constexpr Nanoseconds usualBoot = 30s;

void requireAmong(const Factor& factor, const std::vector<std::string>& allowed) {
    for (const std::string& level : factor.levels) {
        if (std::ranges::count(allowed, level) == 0) {
            throw usageFailure("bad-factor",
                               inQuotes(level) + " is not a value of " + factor.key + ".",
                               "Choose from: " + join(allowed, ", ") + ".");
        }
    }
}

void checkBootLevel(const std::string& key, const std::string& level) {
    const std::vector<std::string> words = wordsOf(level);
    const bool isKernel = key == "kernel";
    if (level.size() > 500 || contains(level, "\"") || std::ranges::count(words, "--") > 0 ||
        (isKernel ? words.size() > 1 || contains(level, "/")
                  : level == "off" || level == "on" || level == "none")) {
        throw usageFailure("bad-factor",
                           inQuotes(level) + (isKernel ? " is not a kernel's release."
                                                       : " is not a set of boot parameters."),
                           isKernel ? "Give it as \"uname -r\" prints it, or give unchanged."
                                    : "Try boot=unchanged,[isolcpus=3 nohz_full=3].");
    }
}

/// Returns what the factor sets, so that no two factors set the same thing.
std::string checkFactor(const Factor& factor) {
    if (factor.levels.size() < 2 || std::ranges::count(factor.levels, "") > 0) {
        throw usageFailure("bad-factor",
                           inQuotes(factor.key) + " needs two or more values, and none empty.",
                           "Put commas between them, as in policy=other,fifo.");
    }
    switch (factor.kind()) {
    case Factor::Kind::Preemption:
        requireAmong(factor, {"none", "voluntary", "full", "lazy"});
        return "preemption";
    case Factor::Kind::Boot:
        std::ranges::for_each(factor.levels,
                              [&](const std::string& level) { checkBootLevel(factor.key, level); });
        return factor.key;
    case Factor::Kind::OwnFix:
        requireAmong(factor, {"off", "on"});
        return factor.key == "priority" ? "policy" : "mlockall";
    case Factor::Kind::Fix:
        requireAmong(factor, {"off", "on"});
        return factor.key;
    default:
        return factor.key;
    }
}

void checkFactors(const std::vector<Factor>& factors) {
    std::set<std::string> subjects;
    std::size_t count = 1;
    for (const Factor& factor : factors) {
        if (const std::string subject = checkFactor(factor); !subjects.insert(subject).second) {
            throw usageFailure("bad-factor", inQuotes(subject) + " is varied twice.",
                               "Give all its values together.");
        }
        count *= factor.levels.size();
        if (count > maxCombinations) {
            throw usageFailure(
                "too-many-combinations", "An experiment can have at most 32 combinations.",
                "Vary fewer things. \"Find my tuning\" evaluates many fixes at once.");
        }
    }
    if (factors.empty()) {
        throw usageFailure("bad-factor", "The experiment varies nothing.",
                           "Vary something, such as policy=other,fifo.");
    }
}

void checkCombination(const ExperimentPlan& plan, const Levels& levels) {
    try {
        if (const Nanoseconds length = plan.lengthAt(levels);
            length <= 0ns || length > longestTrial) {
            throw usageFailure("bad-setting", "A trial must have a length, of at most 24 h.",
                               "Give it a duration.");
        }
    } catch (Failure& failure) {
        if (!plan.isSearch()) {
            failure.message = "With " + printable(plan.label(levels), 200) + ": " + failure.message;
            failure.fix += failure.id == "unknown-setting"
                               ? " An experiment can also vary test, load, target, preempt, fixes, "
                                 "boot, kernel, or a check by its id."
                           : failure.id == "unknown-load"
                               ? " A value with commas goes in brackets: idle,[cpu:a=1,b=2]."
                               : "";
        }
        throw;
    }
}

void checkSearch(const ExperimentPlan& plan) {
    if (plan.isSearch() && plan.base.deadline.empty()) {
        throw usageFailure(
            "bad-setting", "A search for a tuning needs a deadline.",
            "Give the longest delay that your application tolerates, such as 100us.");
    }
    const Nanoseconds least = 40 * (plan.lengthAt(Levels(plan.factors.size())) + trialOverhead);
    if (plan.budget < least) {
        throw usageFailure("bad-setting", "The time budget is too short for 40 trials.",
                           "Allow at least " +
                               exactTime(std::chrono::ceil<std::chrono::seconds>(least)) +
                               ", or shorten the duration of a trial.");
    }
}

void checkReboots(const ExperimentPlan& plan) {
    if (plan.varies("target")) {
        throw usageFailure("bad-factor", "An experiment that reboots has one target.",
                           "Make one for each.");
    }
    requireOtherComputer(plan.target);
}

RebootPlan rebootPlanFrom(const Json& json) {
    const auto timeAt = [&](const char* key) {
        return Nanoseconds(integerFrom(json.at(key), 0, longestTrial.count()));
    };
    return {textFrom(json.at("command")),
            timeAt("timeout_ns"),
            timeAt("settling_ns"),
            {textFrom(json.at("release")), textFrom(json.at("cmdline"))}};
}

constexpr std::array choiceNames{"open", "apply", "skip"};

Json guidePlanObject(const GuidePlan& guide) {
    const auto nameOf = [](StepChoice choice) { return nameIn(choiceNames, choice); };
    return {{"choices", transformed(guide.choices, nameOf)},
            {"program", guide.program},
            {"follows_program", guide.followsProgram},
            {"findings", toJson(guide.findings)}};
}

GuidePlan guidePlanFrom(const Json& json) {
    GuidePlan guide{{},
                    textFrom(json.at("program")),
                    json.value("follows_program", false),
                    listFrom(json.at("findings"), findingFrom)};
    for (std::size_t step = 0; step < guideStepCount; ++step) {
        guide.choices.at(step) =
            enumNamed<StepChoice>(choiceNames, textFrom(json.at("choices").at(step)))
                .value_or(StepChoice::Open);
    }
    return guide;
}

ExperimentPlan experimentPlanFrom(const Json& json) {
    const auto factorFrom = [](const Json& item) {
        Factor factor{textFrom(item.at("key")), listFrom(item.at("levels"), textFrom)};
        checkFactor(factor);
        return factor;
    };
    ExperimentPlan plan{textFrom(json.at("name")),
                        printable(json.value("help", "")),
                        parsePreset(dumped(json.at("base"))),
                        printable(json.value("target", std::string(localTargetName))),
                        listFrom(json.at("factors"), factorFrom, 31),
                        static_cast<int>(integerFrom(json.at("rounds"), 1, maxRounds)),
                        tailStatisticNamed(textFrom(json.at("figure"))),
                        Nanoseconds(integerFrom(json.value("budget_ns", Json(0)), 0, 1LL << 55)),
                        factsFrom(json.value("left_out", Json::object())),
                        listFrom(json.value("needed_irqs", Json::array()), textFrom),
                        listFrom(json.value("devices", Json::array()), textFrom)};
    if (json.contains("guide")) {
        plan.guide = guidePlanFrom(json.at("guide"));
    }
    if (json.contains("test_plan")) {
        plan.qualification = qualificationFrom(json.at("test_plan"));
    }
    if (json.contains("reboot")) {
        plan.reboot = rebootPlanFrom(json.at("reboot"));
    }
    plan.seeksLoad = json.value("seeks_load", false);
    plan.appliedFixes = listFrom(json.value("applied_fixes", Json::array()), textFrom);
    requireThat(!plan.seeksLoad || plan.factors.size() == 1, "a search has no loads");
    if (plan.isComparison()) {
        checkFactors(plan.factors);
    }
    return plan;
}

} // namespace

int parseRounds(const std::string& text) {
    const std::int64_t rounds = parseInteger(trimmed(text)).value_or(0);
    if (rounds < 1 || rounds > maxRounds) {
        throw usageFailure(
            "bad-setting", inQuotes(text) + " is not a number of rounds from 1 to 100.",
            "On most boards, ten rounds can detect that the tail latency has doubled.");
    }
    return static_cast<int>(rounds);
}

Nanoseconds parseBudget(const std::string& text) {
    try {
        if (const Nanoseconds budget = parseLength(text); budget > 0ns && budget <= 24h * 7) {
            return budget;
        }
    } catch (Failure& failure) {
        failure.message = "The time budget is wrong. " + failure.message;
        throw;
    }
    throw usageFailure("bad-setting", "The time budget must be above zero, and at most 7 d.",
                       "Try 10min.");
}

Nanoseconds ExperimentPlan::expectedTime() const {
    if (budget > 0ns) {
        return budget;
    }
    if (qualification) {
        Nanoseconds sum{0};
        for (const PlanStep& step : qualification->plan.steps) {
            sum += lengthOf(step.run.request()) + trialOverhead;
        }
        return sum;
    }
    if (isGuide()) {
        return expectedGuideTime(*this, trialOverhead * 3); // it switches many settings each time
    }
    Nanoseconds round{0};
    for (const Levels& levels : combinations()) {
        round += lengthAt(levels) + trialOverhead;
    }
    return round * rounds + (reboots() ? (usualBoot + reboot.settling) * rebootCount(*this) : 0ns);
}

ExperimentPlan checkedPlan(ExperimentPlan plan) {
    const auto sets = [&](const char* key) {
        return plan.base.settings.contains(key) || plan.varies(key);
    };
    if (!sets("duration") && !sets("loops")) {
        plan.base.settings["duration"] = exactTime(
            plan.budget > 0ns
                ? std::max(std::chrono::floor<std::chrono::seconds>(plan.budget / 200), 1s)
                : 5s);
    }
    if (plan.isComparison()) {
        checkFactors(plan.factors);
    }
    if (plan.reboots()) {
        checkReboots(plan);
    }
    requireKnownChecks(plan.appliedFixes);
    for (const Levels& levels : plan.combinations()) {
        checkCombination(plan, levels);
    }
    plan.name = checkedName(plan.name);
    if (plan.budget > 0ns) {
        checkSearch(plan);
    }
    if (plan.name.empty()) {
        plan.name = plan.seeksLoad ? "The worst load"
                    : plan.isSearch()
                        ? "A tuning for " + exactTime(*parseDeadline(plan.base.deadline))
                        : "The effect of " + fullList(transformed(plan.factors, &Factor::key));
    }
    return plan;
}

std::string planJson(const ExperimentPlan& plan) {
    Json factors = Json::array();
    for (const Factor& factor : plan.factors) {
        factors.push_back({{"key", factor.key}, {"levels", factor.levels}});
    }
    Json json{{"name", plan.name},
              {"base", Json::parse(presetJson(plan.base))},
              {"target", plan.target},
              {"factors", factors},
              {"rounds", plan.rounds},
              {"figure", infoOf(plan.statistic).name},
              {"budget_ns", plan.budget.count()},
              {"left_out", plan.leftOut},
              {"needed_irqs", plan.neededIrqs},
              {"devices", plan.devices},
              {"seeks_load", plan.seeksLoad},
              {"applied_fixes", plan.appliedFixes}};
    if (plan.qualification) {
        json["test_plan"] = toJson(*plan.qualification);
    }
    if (const RebootPlan& reboot = plan.reboot; plan.reboots()) {
        json["reboot"] = {{"command", reboot.command},
                          {"timeout_ns", reboot.timeout.count()},
                          {"settling_ns", reboot.settling.count()},
                          {"release", reboot.home.release},
                          {"cmdline", reboot.home.commandLine}};
    }
    if (plan.guide) {
        json["guide"] = guidePlanObject(*plan.guide);
    }
    return dumped(json);
}

ExperimentPlan parsePlan(const std::string& json) {
    return experimentPlanFrom(parseBounded(json));
}

const std::vector<ExperimentPlan>& experimentPresets() {
    static const auto presets =
        listFrom(parseBounded(resourceText("experiments.json")), experimentPlanFrom);
    return presets;
}

} // namespace latlab
