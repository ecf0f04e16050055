// A lesson as its file gives it. docs/lesson-format.md has the format.
#pragma once

#include "core/lab/run_request.h"
#include "core/practice/practice_spec.h"

namespace latlab {

/// A released version is read for ever.
inline constexpr int lessonVersion = 1;

struct LessonRun {
    enum class Place { Anywhere, Together, Apart };

    std::string name;
    std::string test;
    TypedSettings settings;
    std::vector<LoadPlan> loads;
    std::string deadline;
    Place place = Place::Anywhere; ///< Of the test and its loads, on the target's last CPU.
    std::string series;            ///< The key of the only one that counts; empty for all.
    std::optional<PracticeSpec> board;
    std::vector<std::string> tune;   ///< The checks whose fixes are in force for the run.
    std::vector<std::string> choose; ///< The settings that are the learner's to make.

    /// For a target with these CPUs. The duration is multiplied by `stretch`.
    [[nodiscard]] RunRequest request(const CpuList& cpus, const TypedSettings& chosen,
                                     double stretch, const std::string& runName) const;
};

struct LessonOutcome {
    std::string when; ///< Empty in the last, which covers all else.
    std::string text;
    std::optional<std::size_t> answer; ///< The prediction that it bears out.
};

/// What may be hidden in a hunt.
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
    std::vector<std::string> figures;
    std::vector<LessonOutcome> outcomes;
    std::vector<std::string> checks;
    std::string goal;
    /// One for each choice. One of them is at work in the runs, and the question comes afterwards.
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

/// Gives a picture's bytes by its name, or throws.
using PictureSource = std::function<std::string(const std::string&)>;

/// Throws a failure that begins with the file's name and the line.
Lesson readLesson(const std::string& fileName, const std::string& text,
                  const PictureSource& pictures);

} // namespace latlab
