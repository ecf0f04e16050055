// A lesson as its file gives it. docs/lesson-format.md has the format.
#pragma once

#include "core/model/practice_spec.h"
#include "core/model/run_request.h"

namespace latlab {

/// Every released version must stay readable.
inline constexpr int lessonVersion = 2;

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
    bool needsTwoCpus = false;

    /// For a target with these CPUs. The duration is multiplied by `durationFactor`.
    [[nodiscard]] RunRequest request(const CpuList& cpus, const TypedSettings& chosen,
                                     double durationFactor, const std::string& runName) const;
};

struct LessonOutcome {
    std::string when; ///< Empty in the last outcome, which covers all other cases.
    std::string text;
    std::optional<std::size_t> answer; ///< The prediction that this outcome confirms.
    bool isExpected = false;           ///< It is the effect that the step is there to show.
};

/// A cause that may be hidden in a hunt.
struct LessonSuspect {
    LoadPlan load;
    std::string because;
};

/// A C program for the learner to repair.
struct Exercise {
    /// What a program must keep doing, so that one that does nothing cannot pass.
    struct Thread {
        std::string name;
        Nanoseconds period;
        Nanoseconds work;
    };

    std::string program;
    std::string solution;
    std::string hint;            ///< Markdown.
    std::vector<Thread> threads; ///< The first is the one whose findings count.
    std::int64_t linesPerSecond = 0;
};

struct LessonStep {
    enum class Kind { Reading, Question, Experiment, Check, Exercise };

    std::string id;
    Kind kind = Kind::Reading;
    std::string title;
    std::string text;     ///< Markdown, as is the code.
    std::string code;     ///< The C and the shell behind the step.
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
    Exercise exercise; ///< Its two runs are of the program as handed out, and of the learner's.
    std::optional<PracticeSpec> practice; ///< Other practice boards would hide its effect.

    [[nodiscard]] bool predicts() const { return kind == Kind::Experiment && suspects.empty(); }
    /// The choice that is right, or those that the expected outcomes confirm.
    [[nodiscard]] std::vector<std::string> expectedChoices() const;
    [[nodiscard]] bool expects(const std::string& choice) const {
        return std::ranges::count(expectedChoices(), choice) > 0;
    }
    /// The time that its runs measure for, by the target's clock.
    [[nodiscard]] Nanoseconds measuringTime() const;
    /// The practice board to which the step goes by itself, because the target could not show it.
    [[nodiscard]] std::optional<PracticeSpec> boardInPlaceOf(const Target& target,
                                                             const Facts& facts) const;
};

/// A lesson as text, with the pictures and the programs that it names.
struct LessonSource {
    std::string name{};
    std::string text{};
    std::map<std::string, std::string> files{};
};

struct Lesson {
    std::string id;
    std::string title;
    std::string summary;
    int minutes = 0;
    std::vector<LessonStep> steps;
    std::shared_ptr<const LessonSource> source{};

    [[nodiscard]] bool hasExercise() const {
        return std::ranges::count(steps, LessonStep::Kind::Exercise, &LessonStep::kind) > 0;
    }
};

inline Failure badLesson(std::string message, std::string fix = {}) {
    return usageFailure("bad-lesson", std::move(message), std::move(fix));
}

/// Gives the bytes of a picture or a program by its name, or throws.
using FileSource = std::function<std::string(const std::string&)>;

/// Throws a failure that begins with the file's name and the line.
Lesson readLesson(const std::string& fileName, const std::string& text, const FileSource& files);

} // namespace latlab
