// What a trainer reads from a class's results.
#pragma once

#include "core/learn/class_results.h"
#include <span>

namespace latlab {

using Learners = std::span<const LearnerResults>;

/// A row for each learner, with the step that they took last and a column for each lesson.
TextTable progressTable(const Course& course, Learners learners);

/// Names the learners who took another course, whose steps may differ or be missing.
std::optional<Failure> otherCourseNotice(const Course& course, Learners learners);

/// How many learners made each of the step's choices first.
std::vector<int> firstChoiceCounts(const Lesson& lesson, const LessonStep& step, Learners learners);

/// With a position, it has a series for each learner's run at that position. Without one, it has a
/// series for each run of the step, with the samples of all learners.
Run histogramsOfClass(const Lesson& lesson, const LessonStep& step, Learners learners,
                      std::optional<std::size_t> position);

/// A row for each learner and step, and for an experiment a row for each run.
std::string classCsv(const Course& course, Learners learners);

} // namespace latlab
