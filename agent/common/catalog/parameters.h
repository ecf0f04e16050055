// How a test or a load describes its parameters. The form, the flags, the validation and the
// stored settings all derive from these descriptions.
#pragma once

#include "agent/common/catalog/settings.h"

namespace latlab {

struct Parameter {
    enum class Type { Flag, Number, Time, Choice, Cpus, Text };

    std::string name;
    std::string label;
    Type type = Type::Flag;
    Value initial;
    std::int64_t min = 0; ///< For a number, or for a time in nanoseconds.
    std::int64_t max = 0;
    std::vector<std::string> choices{};
    std::string whenEmpty{}; ///< What zero or no CPUs stands for, if it has a meaning of its own.
    bool prominent = false;  ///< Shown without unfolding the form.
    bool live = false;       ///< Can change during a run.
    std::string help;
    /// The parameter applies only to these kinds of link. Empty if it always applies.
    std::vector<std::string> links{};
    bool isLength = false; ///< A time that parseLength reads.
    /// What a form offers for a text.
    enum class Offers { Nothing, Targets, Processes } offers = Offers::Nothing;
    /// The values, besides its default, that the search for the worst load tries.
    std::vector<std::string> tried{};

    [[nodiscard]] bool countsWith(const std::string& link) const;
};

/// What the descriptions of tests and of loads have in common.
struct Description {
    std::string name;
    std::string label;
    std::string help;
    std::vector<Parameter> parameters;
    /// Refuses settings that are each in range but conflict with each other.
    void (*checkTogether)(const Settings&) = nullptr;

    [[nodiscard]] bool has(std::string_view parameterName) const;
    [[nodiscard]] const Parameter& parameter(std::string_view parameterName) const;
};

/// Parameter names, with values as a user typed them.
using TypedSettings = std::map<std::string, std::string>;

/// Formats a value so that parseSettings can read it back.
std::string valueText(const Value& value);

/// The settings that differ from the description's defaults, as a user would type them.
TypedSettings changedSettings(const Description& description, const Settings& settings);

/// Reads and validates one typed value.
Value parseSetting(const Parameter& parameter, std::string_view text);

/// Reads typed values, fills in the defaults and validates the whole.
Settings parseSettings(const Description& description, const TypedSettings& typed);

/// Fills in the defaults, drops what the description does not know and validates the rest.
Settings completeSettings(const Description& description, const Settings& given);

} // namespace latlab
