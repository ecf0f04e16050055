// The JSON form of the values that are both sent on the wire and stored or printed.
#pragma once

#include "agent/common/wire/messages.h"

#include <nlohmann/json.hpp>

namespace latlab {

using Json = nlohmann::json;

/// A time is written in nanoseconds, under its name with "_ns" added.
Json toJson(const Settings& settings);
Json toJson(const LoadPlan& load);
Json toJson(const Failure& failure);
Json toJson(const Warning& warning);
Json toJson(const Event& event);
Json toJson(const Reading& reading);
Json toJson(const Start& start);

template <typename T> Json toJson(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) {
        list.push_back(toJson(item));
    }
    return list;
}

template <typename T> Json orNull(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

// The readers throw std::exception for a value that is missing, mistyped or out of bounds.
void requireThat(bool condition, const char* error);
Json parseBounded(std::string_view text);
std::string textFrom(const Json& json);
std::int64_t integerFrom(const Json& json, std::int64_t min = INT64_MIN,
                         std::int64_t max = INT64_MAX);
int smallFrom(const Json& json, int min = INT32_MIN, int max = INT32_MAX);
Settings settingsFrom(const Json& json);
LoadPlan loadFrom(const Json& json);
Failure failureFrom(const Json& json);
Warning warningFrom(const Json& json);
Facts factsFrom(const Json& json);
Metrics metricsFrom(const Json& json);
Event eventFrom(const Json& json);
Reading readingFrom(const Json& json);
Start startFrom(const Json& json);

/// The longest list or map in a message, except for histograms and surveys.
inline constexpr std::size_t maxItems = 4096;

template <typename Read> auto listFrom(const Json& json, Read read, std::size_t limit = maxItems) {
    requireThat(json.is_array() && json.size() <= limit, "a list is missing or too long");
    std::vector<decltype(read(json))> items;
    for (const Json& item : json) {
        items.push_back(read(item));
    }
    return items;
}

/// Invalid UTF-8 is fixed, never refused.
std::string dumped(const Json& json, int indent = -1);

} // namespace latlab
