#include "agent/common/wire/json.h"

#include "agent/common/util/text.h"

namespace latlab {
namespace {

constexpr std::string_view timeSuffix = "_ns";
constexpr std::array<const char*, 3> failureKinds{"usage", "target", "broken"};

const Json::object_t& membersOf(const Json& json) {
    requireThat(json.is_object() && json.size() <= maxItems, "a map is missing or too long");
    return json.get_ref<const Json::object_t&>();
}

} // namespace

Json toJson(const Settings& settings) {
    Json json = Json::object();
    for (const auto& [name, value] : settings.values) {
        if (const auto* time = std::get_if<Nanoseconds>(&value)) {
            json[name + std::string(timeSuffix)] = time->count();
        } else if (const auto* flag = std::get_if<bool>(&value)) {
            json[name] = *flag;
        } else if (const auto* number = std::get_if<std::int64_t>(&value)) {
            json[name] = *number;
        } else {
            json[name] = std::get<std::string>(value);
        }
    }
    return json;
}

Json toJson(const LoadPlan& load) {
    return {{"name", load.name}, {"settings", toJson(load.settings)}};
}

Json toJson(const Failure& failure) {
    return {{"kind", nameIn(failureKinds, failure.kind)},
            {"id", failure.id},
            {"message", failure.message},
            {"fix", failure.fix}};
}

Json toJson(const Warning& warning) {
    return {{"id", warning.id}, {"message", warning.message}};
}

Json toJson(const Event& event) {
    return {{"at_ns", event.atNs},
            {"kind", nameIn(eventKindNames, event.kind)},
            {"subject", event.subject},
            {"settings", toJson(event.settings)}};
}

void requireThat(bool condition, const char* error) {
    if (!condition) {
        throw std::invalid_argument(error);
    }
}

Json parseBounded(std::string_view text) {
    // The parser's own callback could count the depth, but makes parsing quadratic.
    int depth = 0;
    bool inString = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') {
            inString = !inString;
        } else if (inString) {
            i += c == '\\' ? 1 : 0;
        } else if ((c == '[' || c == '{') && ++depth > 16) {
            throw std::invalid_argument("values are nested too deeply");
        } else if (c == ']' || c == '}') {
            --depth;
        }
    }
    return Json::parse(text);
}

std::string textFrom(const Json& json) {
    return printable(json.get_ref<const std::string&>());
}

std::int64_t integerFrom(const Json& json, std::int64_t min, std::int64_t max) {
    const bool fits = json.is_number_integer() &&
                      (!json.is_number_unsigned() || json.get<std::uint64_t>() <= INT64_MAX);
    requireThat(fits && json.get<std::int64_t>() >= min && json.get<std::int64_t>() <= max,
                "a number is out of range");
    return json.get<std::int64_t>();
}

int smallFrom(const Json& json, int min, int max) {
    return static_cast<int>(integerFrom(json, min, max));
}

Settings settingsFrom(const Json& json) {
    Settings settings;
    for (const auto& [key, value] : membersOf(json)) {
        const std::string name = printable(key, 64);
        if (value.is_boolean()) {
            settings.values[name] = value.get<bool>();
        } else if (value.is_string()) {
            settings.values[name] = textFrom(value);
        } else if (value.is_number() && name.ends_with(timeSuffix)) {
            settings.values[name.substr(0, name.size() - timeSuffix.size())] =
                Nanoseconds(integerFrom(value));
        } else if (value.is_number()) {
            settings.values[name] = integerFrom(value);
        }
    }
    return settings;
}

LoadPlan loadFrom(const Json& json) {
    return {textFrom(json.at("name")), settingsFrom(json.at("settings"))};
}

Failure failureFrom(const Json& json) {
    const auto kind = enumNamed<Failure::Kind>(failureKinds, textFrom(json.at("kind")))
                          .value_or(Failure::Kind::Target);
    return {kind, textFrom(json.at("id")), textFrom(json.at("message")), textFrom(json.at("fix"))};
}

Event eventFrom(const Json& json) {
    return {integerFrom(json.at("at_ns"), 0, std::int64_t{1} << 61U),
            enumNamed<Event::Kind>(eventKindNames, textFrom(json.at("kind")))
                .value_or(Event::Kind::Unknown),
            textFrom(json.at("subject")), settingsFrom(json.at("settings"))};
}

Warning warningFrom(const Json& json) {
    return {textFrom(json.at("id")), textFrom(json.at("message"))};
}

Facts factsFrom(const Json& json) {
    Facts facts;
    for (const auto& [name, value] : membersOf(json)) {
        facts[printable(name, 200)] = textFrom(value);
    }
    return facts;
}

Metrics metricsFrom(const Json& json) {
    Metrics metrics;
    for (const auto& [name, value] : membersOf(json)) {
        metrics[printable(name, 64)] = integerFrom(value);
    }
    return metrics;
}

std::string dumped(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace latlab
