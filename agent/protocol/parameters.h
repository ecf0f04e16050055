// How a test or a load describes its parameters. The form, the flags, the validation and the
// stored settings all derive from these descriptions.
#pragma once

#include "agent/protocol/units.h"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace latlab {

using Value = std::variant<bool, std::int64_t, Nanoseconds, std::string>;

struct Settings {
    std::map<std::string, Value> values;

    [[nodiscard]] bool has(const std::string& name) const { return values.contains(name); }
    [[nodiscard]] bool flag(const std::string& name) const { return get<bool>(name); }
    [[nodiscard]] std::int64_t number(const std::string& name) const {
        return get<std::int64_t>(name);
    }
    [[nodiscard]] Nanoseconds time(const std::string& name) const { return get<Nanoseconds>(name); }
    [[nodiscard]] const std::string& text(const std::string& name) const {
        return get<std::string>(name);
    }

    /// For a setting that only some tests have.
    template <typename T> [[nodiscard]] T valueOr(const std::string& name, T otherwise) const {
        const T* value = has(name) ? std::get_if<T>(&values.at(name)) : nullptr;
        return value != nullptr ? *value : otherwise;
    }
    [[nodiscard]] std::int64_t numberOr(const std::string& name, std::int64_t otherwise) const {
        return valueOr(name, otherwise);
    }
    /// Zero if the test does not have it.
    [[nodiscard]] std::int64_t nsOf(const std::string& name) const {
        return valueOr(name, Nanoseconds(0)).count();
    }

    bool operator==(const Settings&) const = default;

private:
    template <typename T> [[nodiscard]] const T& get(const std::string& name) const {
        return std::get<T>(values.at(name));
    }
};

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
    /// It counts only while the test's "link" is one of these. Empty if it always does.
    std::vector<std::string> links{};
    bool isLength = false; ///< A time that parseLength reads.

    [[nodiscard]] bool countsWith(const std::string& link) const;
};

/// What a test times.
struct Stretch {
    std::string quantity; ///< Such as "latency".
    std::string from;     ///< Words that follow "from".
    std::vector<std::string> between;
    std::string to;
};

/// How a test comes by its samples, which decides what shows that it measured all the time.
enum class Sampling {
    Periodic,   ///< Each series gets a sample in every cycle.
    Stimulated, ///< The same, but the cycles are the peer's.
    GapsOnly,   ///< Only a delay above the threshold is a sample.
    Recorded,   ///< The user's tasks give samples on whichever CPUs they wake.
    Probed      ///< The user's loop gives samples at its own pace.
};

/// A test or a load.
struct Activity {
    std::string name;
    std::string label;
    std::string help;
    std::vector<Parameter> parameters;
    /// Refuses settings that are each in range but do not go together.
    void (*checkTogether)(const Settings&) = nullptr;
    Stretch stretch{};      ///< Of a test.
    std::string rateUnit{}; ///< Of a load: what its achieved rate counts.
    Sampling sampling = Sampling::Periodic;
    bool deadlineCoversWork = false; ///< It applies to the end of the setting "work".

    [[nodiscard]] bool has(std::string_view parameterName) const;
    [[nodiscard]] const Parameter& parameter(std::string_view parameterName) const;
};

/// Parameter names, with values as a user typed them.
using TypedSettings = std::map<std::string, std::string>;

/// A value as parseSettings reads it back.
std::string valueText(const Value& value);

/// The settings that differ from the activity's defaults, as a user would type them.
TypedSettings changedSettings(const Activity& activity, const Settings& settings);

/// Reads and validates one typed value.
Value parseSetting(const Parameter& parameter, std::string_view text);

/// Reads typed values, fills in the defaults and validates the whole.
Settings parseSettings(const Activity& activity, const TypedSettings& typed);

/// Fills in the defaults, drops what the activity does not know and validates the rest.
Settings completeSettings(const Activity& activity, const Settings& given);

} // namespace latlab
