// What the formats that are JSON documents share.
#pragma once

#include "agent/common/wire/json.h"
#include "core/import/format.h"

namespace latlab {

struct JsonFormat {
    std::string_view name;
    const char* signature; ///< A JSON pointer that only this format's documents have.
    /// May throw what the JSON library throws, or std::invalid_argument with a cause.
    void (*read)(ImportJob&, const Json&);
};

/// The string at a JSON pointer, or empty text.
std::string textAt(const Json& json, const char* pointer);

/// Each pair is a fact's name and a JSON pointer.
void noteFacts(const Json& json, RunDraft& draft,
               std::initializer_list<std::pair<const char*, const char*>> facts);

/// A JSON parser's error, as a message for the user.
std::string jsonProblem(const std::exception& error);

} // namespace latlab
