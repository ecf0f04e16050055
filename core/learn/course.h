// The lab's own lessons, and those in a trainer's folder.
#pragma once

#include "core/learn/lesson.h"

namespace latlab {

struct Course {
    std::vector<Lesson> lessons;
    std::size_t builtIn = 0;       ///< The number of the lab's own lessons, which come first.
    std::vector<Failure> problems; ///< One for each file that was left out.
};

/// An empty folder name loads only the lab's own lessons. A folder's lessons are sorted by name.
Course loadCourse(const std::string& folder);

} // namespace latlab
