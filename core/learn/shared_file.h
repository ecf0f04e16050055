// The JSON files that trainers and learners hand to each other.
#pragma once

#include "agent/common/wire/json.h"

namespace latlab {

struct SharedFormat {
    const char* id;   ///< The value of the key "format".
    int version;      ///< Every released version must stay readable.
    const char* noun; ///< Such as "a course".
};

/// Adds the format and its version to the object.
std::string sharedFile(const SharedFormat& format, Json content);
/// Whatever is wrong with the file, and whatever `read` throws, becomes a failure that names it.
void readSharedFile(const SharedFormat& format, const std::string& fileName,
                    const std::string& bytes, const std::function<void(const Json&)>& read);

} // namespace latlab
