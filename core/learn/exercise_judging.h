// Judges a learner's program by how it ran, and never by its text.
#pragma once

#include "core/learn/lesson.h"
#include "core/learn/progress.h"
#include <span>

namespace latlab {

/// What is wrong with the program of this run, or nothing if it passes.
std::optional<std::string> faultOfProgram(const Exercise& exercise, const Run& run);

/// A row for each planned run, about the exercise's first thread.
TextTable exerciseTable(const LessonStep& step, std::span<const Run> views);

/// The first run is of the program as handed out. A second is of the learner's, if that differs.
StepRecord judgeExercise(const LessonStep& step, std::span<const Run> views);

} // namespace latlab
