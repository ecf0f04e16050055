// The course and one learner's way through it. The Learn page does nothing that is not here.
#pragma once

#include "core/learn/course.h"
#include "core/learn/step_trial.h"

namespace latlab {

/// Each experiment's runs, as far as they are still in the database.
using LessonRuns = std::map<LessonProgress::key_type, std::vector<Run>>;

class Tutor : public QObject {
    Q_OBJECT

public:
    explicit Tutor(Library& library) : m_library(library) {}

    /// Reads the lessons and the progress, and again on each call.
    void load();
    /// Remembers a trainer's folder, or with empty text forgets it.
    void useFolder(const std::string& folder);

    [[nodiscard]] const Course& course() const { return m_course; }
    [[nodiscard]] const std::string& folder() const { return m_folder; }
    [[nodiscard]] const LessonProgress& progress() const { return m_progress; }
    /// An empty one for a step that was never tried.
    [[nodiscard]] StepRecord record(const Lesson& lesson, std::size_t step) const;
    [[nodiscard]] std::size_t stepsDone(const Lesson& lesson) const;

    /// Does nothing to a step that takes more than reading.
    void read(const Lesson& lesson, std::size_t step);
    void answer(const Lesson& lesson, std::size_t step, std::size_t choice);
    /// An experiment or a check. Throws if a prediction is wanted, or another step is under way.
    void carryOut(const Lesson& lesson, std::size_t step, std::shared_ptr<Connection> target,
                  Attempt attempt);
    /// The latest, or null.
    [[nodiscard]] StepTrial* trial() const { return m_trial.get(); }
    [[nodiscard]] bool isBusy() const { return m_trial && !m_trial->hasEnded(); }

    /// Forgets all progress. The runs stay.
    void reset();
    /// Of one lesson, or with empty text of all.
    void fetchRuns(const std::string& lessonId, QObject* asker,
                   const std::function<void(const LessonRuns&)>& done);

signals:
    /// The lessons have been read, or the progress reset. References to old lessons are void.
    void loaded();
    void changed();
    void busyChanged(bool busy);
    /// The progress could not be read or kept.
    void failed(const latlab::Failure& failure);

private:
    void keep(const std::string& lessonId, const std::string& stepId, StepRecord record);
    void readLessons();
    OnFailure failing();

    Library& m_library;
    Course m_course;
    std::string m_folder;
    LessonProgress m_progress;
    std::unique_ptr<StepTrial> m_trial;
};

} // namespace latlab
