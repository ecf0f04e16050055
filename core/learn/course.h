// Lessons in order: the lab's own with those of a trainer's folder, or those of a course file.
#pragma once

#include "core/learn/lesson.h"

namespace latlab {

inline constexpr std::int64_t maxCourseKib = 32 << 10;

struct Course {
    std::vector<Lesson> lessons;
    std::size_t builtIn = 0;       ///< The number of the lab's own lessons, which come first.
    std::vector<Failure> problems; ///< One for each lesson that was left out.
    std::string title{};           ///< Only a course file has one.
};

/// An empty folder name loads only the lab's own lessons. A folder's lessons are sorted by name.
Course loadCourse(const std::string& folder);

/// A .latcourse file, which docs/lesson-format.md describes. Throws if it would not open.
std::string packCourse(const std::string& title, const std::vector<Lesson>& lessons);
/// It reads nothing else, and writes nothing. Throws if the file as a whole is broken.
Course unpackCourse(const std::string& fileName, const std::string& bytes);

} // namespace latlab
