#include "agent/common/catalog/run_plan.h"

#include "agent/common/catalog/explain_parameters.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

constexpr std::size_t maxLoads = 16;

/// The length of the first setting in "key=value,key=[a,b]".
std::size_t firstSettingLength(std::string_view text) {
    int depth = 0;
    std::size_t end = 0;
    for (; end < text.size() && (text[end] != ',' || depth > 0); ++end) {
        depth += text[end] == '[' ? 1 : text[end] == ']' ? -1 : 0;
    }
    // A command has commas and brackets of its own, so it takes the rest unless it is in brackets.
    const bool bracketed = text.starts_with("run=[") && depth == 0 && text[end - 1] == ']';
    return text.starts_with("run=") && !bracketed ? text.size() : end;
}

/// A script that computes a length of zero should not get a run that never ends.
void refuseZeroLength(const TypedSettings& typed, const Settings& settings) {
    for (const std::string name : {"duration", "loops"}) {
        if (typed.contains(name) && !trimmed(typed.at(name)).empty() &&
            valueText(settings.values.at(name)) == "0") {
            throw settingFailure("The setting " + name + " cannot be zero.",
                                 "Leave it out to run until stopped.");
        }
    }
}

/// Giving any of the explain settings turns "explain" on.
void settleExplaining(const TestDescription& test, TypedSettings& typed) {
    const auto isOne = [](const auto& setting) { return isExplainSetting(setting.first); };
    if (std::ranges::none_of(typed, isOne)) {
        return;
    }
    if (!test.traits.canBeExplained) {
        throw usageFailure(
            "unknown-setting", "The spikes of the " + test.name + " test cannot be explained.",
            "Use one of these: " + join(testsWith(&TestTraits::canBeExplained), ", ") + ".");
    }
    if (const auto above = typed.find("explain_above");
        above != typed.end() && above->second == "auto") {
        above->second.clear();
    }
    typed.emplace("explain", "on");
}

} // namespace

const LoadPlan* loadWith(const std::vector<LoadPlan>& loads, bool LoadTraits::*trait) {
    const auto found = std::ranges::find_if(loads, trait, &LoadPlan::traits);
    return found == loads.end() ? nullptr : &*found;
}

std::vector<std::string> RunPlan::askedDevices() const {
    return itemsOf(traits().asksDevice
                       ? settings.valueOr(key::address, "") + settings.valueOr(key::device, "")
                       : "");
}

bool RunPlan::runsCommand() const {
    return loadWith(loads, &LoadTraits::runsCommand) != nullptr ||
           !settings.valueOr(key::launch, "").empty();
}

std::optional<Nanoseconds> parseDeadline(const std::string& text) {
    if (trimmed(text).empty()) {
        return std::nullopt;
    }
    try {
        if (const Nanoseconds deadline = parseTime(text); deadline.count() > 0) {
            return deadline;
        }
    } catch (Failure& failure) {
        failure.message = "The deadline is wrong. " + failure.message;
        throw;
    }
    throw settingFailure("A deadline of zero cannot be met.",
                         "Give the longest delay that your application tolerates, such as 100us.");
}

void addAssignment(TypedSettings& typed, std::string_view assignment) {
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) {
        throw settingFailure(inQuotes(assignment) + " is not of the form key=value.",
                             "Inside --load, put a value with commas in brackets: cpus=[0,2-3].");
    }
    const std::string key(trimmed(assignment.substr(0, equals)));
    std::string_view value = trimmed(assignment.substr(equals + 1));
    if (value.starts_with('[') && value.ends_with(']')) {
        value = value.substr(1, value.size() - 2);
    }
    if (!typed.emplace(key, value).second) {
        throw settingFailure("The setting " + inQuotes(key) + " is given twice.", "Give it once.");
    }
}

LoadPlan parseLoad(std::string_view text) {
    const std::string_view name = text.substr(0, text.find(':'));
    const LoadDescription& load = findLoad(name);
    TypedSettings typed;
    for (text.remove_prefix(name.size()); text.size() > 1;) {
        text.remove_prefix(1); // the colon or a comma
        const std::size_t length = firstSettingLength(text);
        addAssignment(typed, text.substr(0, length));
        text.remove_prefix(length);
    }
    return {load.name, parseSettings(load, typed)};
}

RunPlan makePlan(const std::string& test, TypedSettings typed, std::vector<LoadPlan> loads,
                 std::optional<Nanoseconds> deadline) {
    if (typed.contains("policy") && findTest(test).has(key::fallback)) {
        typed.emplace("fallback", "off");
    }
    settleExplaining(findTest(test), typed);
    if (loads.size() > maxLoads) {
        throw usageFailure("too-many-loads", "A run can start with at most 16 loads.",
                           "Give one load more workers or groups instead.");
    }
    RunPlan plan{test, parseSettings(findTest(test), typed), std::move(loads)};
    refuseZeroLength(typed, plan.settings);
    if (plan.traits().sampling == Sampling::GapsOnly && deadline &&
        *deadline < plan.settings.get(key::threshold)) {
        throw settingFailure(
            "The threshold is above the deadline, so a gap that misses it might not be detected.",
            "Lower the threshold to " + exactTime(*deadline) + " or less.");
    }
    return plan;
}

} // namespace latlab
