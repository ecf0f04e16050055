// A learner's results as a file, and a folder of such files.
#pragma once

#include "core/learn/course.h"
#include "core/learn/progress.h"

namespace latlab {

/// Each experiment's runs, as far as they are still in the database.
using LessonRuns = std::map<LessonProgress::key_type, std::vector<Run>>;

struct LearnerStep {
    bool done = false;
    std::string at{};
    std::string firstChoice{};
    std::string where{};
    std::vector<Series> runs{}; ///< Of each, only the quantity and the tally.
    std::string explanation{};
    std::optional<bool> firstWasRight{};
};

struct LearnerResults {
    std::string id{}; ///< The same in all files from one database.
    std::string name{};
    std::string course{};
    std::string savedAt{};
    std::map<LessonProgress::key_type, LearnerStep> steps{};

    [[nodiscard]] const LearnerStep* find(const Lesson& lesson, const LessonStep& step) const;
};

/// Only the steps of the course are taken. The caller fills in who it is, and the time.
LearnerResults resultsOf(const Course& course, const LessonProgress& progress,
                         const LessonRuns& runs);
/// A .latresults file, which docs/lesson-format.md describes.
std::string packResults(const LearnerResults& results);
LearnerResults unpackResults(const std::string& fileName, const std::string& bytes);

struct ClassResults {
    std::vector<LearnerResults> learners; ///< By name. Of several files of one learner, the newest.
    std::vector<Failure> problems;        ///< One for each file that was left out.
};
/// Throws if the folder has no results file, or over 500.
ClassResults loadClass(const std::string& folder);

} // namespace latlab
