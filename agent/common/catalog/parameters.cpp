#include "agent/common/catalog/parameters.h"

#include "agent/common/catalog/allowed_misses.h"
#include "agent/common/catalog/explain_parameters.h"
#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"

#include <algorithm>

namespace latlab {
namespace {

Failure badSetting(const Parameter& parameter, std::string_view text, const std::string& wanted) {
    return settingFailure("The setting " + parameter.name + " cannot be " + inQuotes(text) +
                              ": it must be " + wanted + ".",
                          parameter.help);
}

std::string rangeText(const Parameter& parameter) {
    if (parameter.type == Parameter::Type::Time) {
        return "from " + exactTime(Nanoseconds(parameter.min)) + " to " +
               exactTime(Nanoseconds(parameter.max));
    }
    return "a whole number from " + std::to_string(parameter.min) + " to " +
           std::to_string(parameter.max);
}

bool parseFlag(const Parameter& parameter, std::string_view text) {
    if (text == "on" || text == "true" || text == "yes" || text == "1") {
        return true;
    }
    if (text == "off" || text == "false" || text == "no" || text == "0") {
        return false;
    }
    throw badSetting(parameter, text, "on or off");
}

Value parseValue(const Parameter& parameter, std::string_view text) {
    if (text.empty() && !parameter.whenEmpty.empty()) {
        return parameter.initial;
    }
    try {
        if (parameter.type == Parameter::Type::Time) {
            return parameter.isLength ? parseLength(text) : parseTime(text);
        }
        if (parameter.type == Parameter::Type::Cpus) {
            return text == "all" ? "" : formatCpuList(parseCpuList(text));
        }
    } catch (Failure& failure) {
        failure.message = "The setting " + parameter.name + " is wrong. " + failure.message;
        throw;
    }
    if (parameter.name == key::allowMisses.name) {
        return parseAllowedMisses(text).text();
    }
    if (parameter.type == Parameter::Type::Flag) {
        return parseFlag(parameter, text);
    }
    if (parameter.type == Parameter::Type::Choice || parameter.type == Parameter::Type::Text) {
        return std::string(text);
    }
    if (const auto number = parseInteger(text)) {
        return *number;
    }
    throw badSetting(parameter, text, rangeText(parameter));
}

void checkValue(const Parameter& parameter, const Value& value) {
    if (value.index() != parameter.initial.index()) {
        throw badSetting(parameter, valueText(value), "of another type");
    }
    const auto* number = std::get_if<std::int64_t>(&value);
    const auto* time = std::get_if<Nanoseconds>(&value);
    if (number != nullptr || time != nullptr) {
        const std::int64_t size = number != nullptr ? *number : time->count();
        if (size < parameter.min || size > parameter.max) {
            throw badSetting(parameter, valueText(value), rangeText(parameter));
        }
    }
    if (parameter.type == Parameter::Type::Choice &&
        std::ranges::count(parameter.choices, std::get<std::string>(value)) == 0) {
        throw badSetting(parameter, valueText(value), "one of " + join(parameter.choices, ", "));
    }
    if (parameter.type == Parameter::Type::Text) {
        constexpr std::size_t maxBytes = 1000;
        const auto& text = std::get<std::string>(value);
        if (text.size() > maxBytes || printable(text) != text) {
            throw badSetting(parameter, text, "one line of at most 1,000 bytes");
        }
    }
}

} // namespace

bool Parameter::countsWith(const std::string& link) const {
    return links.empty() || std::ranges::count(links, link) > 0;
}

bool Description::has(std::string_view parameterName) const {
    return std::ranges::count(parameters, parameterName, &Parameter::name) > 0;
}

const Parameter& Description::parameter(std::string_view parameterName) const {
    std::vector<std::string> known;
    for (const auto& candidate : parameters) {
        if (candidate.name == parameterName) {
            return candidate;
        }
        known.push_back(candidate.name);
    }
    throw usageFailure("unknown-setting",
                       inQuotes(name) + " has no setting " + inQuotes(parameterName) + ".",
                       "Its settings are " + join(known, ", ") + ".");
}

std::string valueText(const Value& value) {
    if (const auto* flag = std::get_if<bool>(&value)) {
        return *flag ? "on" : "off";
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return std::to_string(*number);
    }
    if (const auto* time = std::get_if<Nanoseconds>(&value)) {
        return exactTime(*time);
    }
    return std::get<std::string>(value);
}

TypedSettings changedSettings(const Description& description, const Settings& settings) {
    TypedSettings typed;
    for (const Parameter& parameter : description.parameters) {
        if (settings.has(parameter.name) &&
            settings.values.at(parameter.name) != parameter.initial) {
            typed[parameter.name] = valueText(settings.values.at(parameter.name));
        }
    }
    return typed;
}

Value parseSetting(const Parameter& parameter, std::string_view text) {
    Value value = parseValue(parameter, trimmed(text));
    checkValue(parameter, value);
    return value;
}

Settings parseSettings(const Description& description, const TypedSettings& typed) {
    Settings given;
    for (const auto& [name, text] : typed) {
        given.values[name] = parseSetting(description.parameter(name), text);
    }
    return completeSettings(description, given);
}

Settings completeSettings(const Description& description, const Settings& given) {
    Settings settings;
    for (const auto& parameter : description.parameters) {
        const Value& value =
            given.has(parameter.name) ? given.values.at(parameter.name) : parameter.initial;
        checkValue(parameter, value);
        const bool isUnused =
            isExplainSetting(parameter.name) && !given.valueOr(key::explain, false);
        settings.values[parameter.name] = isUnused ? parameter.initial : value;
    }
    checkExplaining(settings);
    keptAboveNs(settings);
    if (description.checkTogether != nullptr) {
        description.checkTogether(settings);
    }
    return settings;
}

} // namespace latlab
