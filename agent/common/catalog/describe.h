// Short ways to describe a parameter, for the catalogs of tests and loads.
#pragma once

#include "agent/common/catalog/parameters.h"

namespace latlab::describe {

using namespace std::chrono_literals;

inline Parameter flag(Key<bool> key, const char* label, bool initial, const char* help) {
    return {.name = key.name, .label = label, .initial = initial, .help = help};
}

inline Parameter number(Key<std::int64_t> key, const char* label, std::int64_t initial,
                        std::int64_t min, std::int64_t max, const char* help) {
    return {.name = key.name,
            .label = label,
            .type = Parameter::Type::Number,
            .initial = initial,
            .min = min,
            .max = max,
            .help = help};
}

inline Parameter span(Key<Nanoseconds> key, const char* label, Nanoseconds initial, Nanoseconds min,
                      Nanoseconds max, const char* help) {
    return {.name = key.name,
            .label = label,
            .type = Parameter::Type::Time,
            .initial = initial,
            .min = min.count(),
            .max = max.count(),
            .help = help};
}

/// The first choice is the default.
inline Parameter choice(Key<std::string> key, const char* label,
                        const std::vector<std::string>& choices, const char* help) {
    return {.name = key.name,
            .label = label,
            .type = Parameter::Type::Choice,
            .initial = choices.front(),
            .choices = choices,
            .help = help};
}

inline Parameter line(Key<std::string> key, const char* label, const char* whenEmpty,
                      const char* help) {
    return {.name = key.name,
            .label = label,
            .type = Parameter::Type::Text,
            .initial = "",
            .whenEmpty = whenEmpty,
            .help = help};
}

inline Parameter cpuList(const char* whenEmpty, const char* help) {
    Parameter parameter = line(key::cpus, "CPUs", whenEmpty, help);
    parameter.type = Parameter::Type::Cpus;
    return parameter;
}

inline Parameter prominent(Parameter parameter) {
    parameter.prominent = true;
    return parameter;
}

inline Parameter live(Parameter parameter) {
    parameter.live = true;
    return parameter;
}

inline Parameter tried(std::vector<std::string> values, Parameter parameter) {
    parameter.tried = std::move(values);
    return parameter;
}

inline Parameter onlyOver(std::vector<std::string> links, Parameter parameter) {
    parameter.links = std::move(links);
    return parameter;
}

/// Makes zero the parameter's default, and says what zero means.
inline Parameter unset(const char* meaning, Parameter parameter) {
    parameter.whenEmpty = meaning;
    return parameter;
}

} // namespace latlab::describe
