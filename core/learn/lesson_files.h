// The files of a course: how they are read, and what a picture and a program may be.
#pragma once

#include <cstdint>
#include <string>

namespace latlab {

inline constexpr std::int64_t maxLessonKib = 256;
inline constexpr std::int64_t maxPictureKib = 2048;
inline constexpr std::int64_t maxProgramKib = 64;

/// Throws a failure that names the file, also if it is not a regular one.
std::string boundedFile(const std::string& path, std::int64_t maxKib);
void requireAtMost(const std::string& name, std::size_t bytes, std::int64_t maxKib);

/// These return the content, or throw.
std::string checkedPicture(const std::string& name, std::string bytes);
/// The program is valid UTF-8, with plain line ends.
std::string checkedProgram(const std::string& name, const std::string& bytes);

} // namespace latlab
