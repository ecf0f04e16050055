// The lab's own lessons, and those in a trainer's folder.
#pragma once

#include "core/learn/lesson.h"

namespace latlab {

struct Course {
    std::vector<Lesson> lessons;
    std::size_t builtIn = 0;       ///< So many come first.
    std::vector<Failure> problems; ///< One for each file that was left out.
};

/// With empty text for a folder, only the lab's own. A folder's are in the order of their names.
Course loadCourse(const std::string& folder);

} // namespace latlab
