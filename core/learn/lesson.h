// A lesson as its file gives it. docs/lesson-format.md has the format.
#pragma once

#include "core/model/practice_spec.h"
#include "core/model/run_request.h"

namespace latlab {

/// Every released version must stay readable.
inline constexpr int lessonVersion = 1;

struct LessonRun {
    enum class Place { Anywhere, Together, Apart };

    std::string name;
    std::string test;
    TypedSettings settings;
    std::vector<LoadPlan> loads;
    std::string deadline;
    Place place = Place::Anywhere; ///< Of the test and its loads, on the target's last CPU.
    std::string series;            ///< The key of the only series that counts; empty for all.
    std::optional<PracticeSpec> board;
    std::vector<std::string> tune;   ///< The checks whose fixes are applied for the run.
    std::vector<std::string> choose; ///< The settings that the learner chooses.

    /// For a target with these CPUs. The duration is multiplied by `durationFactor`.
    [[nodiscard]] RunRequest request(const CpuList& cpus, const TypedSettings& chosen,
                                     double durationFactor, const std::string& runName) const;
};

struct LessonOutcome {
    std::string when; ///< Empty in the last outcome, which covers all other cases.
    std::string text;
    std::optional<std::size_t> answer; ///< The prediction that this outcome confirms.
};

/// A cause that may be hidden in a hunt.
struct LessonSuspect {
    LoadPlan load;
    std::string because;
};

struct LessonStep {
    enum class Kind { Reading, Question, Experiment, Check };

    std::string id;
    Kind kind = Kind::Reading;
    std::string title;
    std::string text;
    std::string picture;  ///< The file's bytes.
    std::string question; ///< For an experiment, it asks for a prediction.
    std::vector<std::string> choices;
    std::size_t answer = 0;
    std::string because;
    std::vector<LessonRun> runs;
    std::vector<std::string> statistics;
    std::vector<LessonOutcome> outcomes;
    std::vector<std::string> checks;
    std::string goal;
    /// One for each choice. One of them is active in the runs, and the question comes afterwards.
    std::vector<LessonSuspect> suspects;

    [[nodiscard]] bool predicts() const { return !runs.empty() && suspects.empty(); }
};

struct Lesson {
    std::string id;
    std::string title;
    std::string summary;
    int minutes = 0;
    std::vector<LessonStep> steps;
};

inline Failure badLesson(std::string message, std::string fix = {}) {
    return usageFailure("bad-lesson", std::move(message), std::move(fix));
}

/// Gives a picture's bytes by its name, or throws.
using PictureSource = std::function<std::string(const std::string&)>;

/// Throws a failure that begins with the file's name and the line.
Lesson readLesson(const std::string& fileName, const std::string& text,
                  const PictureSource& pictures);

} // namespace latlab
