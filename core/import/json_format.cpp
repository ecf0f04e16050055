#include "core/import/json_format.h"

#include "agent/common/util/text.h"

namespace latlab {

std::string textAt(const Json& json, const char* pointer) {
    const Json::json_pointer path(pointer);
    return json.contains(path) && json.at(path).is_string() ? textFrom(json.at(path)) : "";
}

void noteFacts(const Json& json, RunDraft& draft,
               std::initializer_list<std::pair<const char*, const char*>> facts) {
    for (const auto& [name, pointer] : facts) {
        if (std::string text = textAt(json, pointer); !text.empty()) {
            draft.run.facts[name] = std::move(text);
        }
    }
}

std::string jsonProblem(const std::exception& error) {
    const std::string_view text = error.what(); // "[json.exception.out_of_range.403] key ..."
    return printable(text.starts_with('[') ? text.substr(text.find(' ') + 1) : text, 120);
}

} // namespace latlab
