// The course and one learner's progress through it. All logic of the Learn page is here.
#pragma once

#include "core/learn/class_results.h"
#include "core/learn/step_runner.h"
#include "core/session/target_access.h"

namespace latlab {

class Tutor : public QObject {
    Q_OBJECT

public:
    Tutor(TargetAccess& access, DatabaseThread& database)
        : m_access(access), m_database(database) {}

    /// Reads the lessons and the progress. Each call reads them again.
    void load();
    /// Remembers a trainer's folder, or with empty text forgets it.
    void useFolder(const std::string& folder);
    /// Keeps a copy of a course file in the database. Until it is closed, only its lessons are
    /// listed.
    void openCourse(const std::string& path);
    void closeCourse() { keepCourse({}); }

    /// The open course, or else the library.
    [[nodiscard]] const Course& course() const { return m_opened ? *m_opened : m_library; }
    /// The lab's own lessons and those of the folder.
    [[nodiscard]] const Course& library() const { return m_library; }
    [[nodiscard]] const std::string& learnerName() const { return m_learner.name; }
    [[nodiscard]] const std::string& folder() const { return m_folder; }
    [[nodiscard]] const LessonProgress& progress() const { return m_progress; }
    /// An empty record for a step that was never tried.
    [[nodiscard]] StepRecord record(const Lesson& lesson, std::size_t step) const;
    [[nodiscard]] std::size_t stepsDone(const Lesson& lesson) const;

    /// Marks a step as read. Does nothing if the step needs more than reading.
    void read(const Lesson& lesson, std::size_t step);
    void answer(const Lesson& lesson, std::size_t step, std::size_t choice);
    /// Runs an experiment, an exercise or a check. Throws if a prediction is missing, or the target
    /// is in use.
    void carryOut(const Lesson& lesson, std::size_t step, std::shared_ptr<Connection> target,
                  Attempt attempt);
    /// The latest step runner, or null.
    [[nodiscard]] StepRunner* runner() const { return m_runner.get(); }
    [[nodiscard]] bool isBusy() const { return m_runner && !m_runner->hasEnded(); }

    /// Writes a .latresults file, and remembers the name.
    void saveResults(const std::string& learnerName, const std::string& path,
                     const std::function<void()>& done);

    /// Forgets all progress. The runs stay.
    void reset();
    /// Fetches the runs of one lesson, or of all lessons if the id is empty.
    void fetchRuns(const std::string& lessonId, QObject* asker,
                   const std::function<void(const LessonRuns&)>& done);

signals:
    /// The lessons have been read, or the progress reset. References to old lessons are invalid.
    void loaded();
    void changed();
    void busyChanged();
    /// The progress could not be read or saved.
    void failed(const latlab::Failure& failure);

private:
    void keep(const std::string& lessonId, const std::string& stepId, StepRecord record);
    void keepCourse(const std::string& bytes);
    void prefer(const char* name, const std::string& value);
    void readLessons();
    OnFailure failing();

    TargetAccess& m_access;
    DatabaseThread& m_database;
    Course m_library;
    std::optional<Course> m_opened;
    std::string m_courseBytes;
    LearnerResults m_learner; ///< Only the id and the name.
    int m_readings = 0;
    std::string m_folder;
    LessonProgress m_progress;
    TargetAccess::Claim m_claim;
    std::unique_ptr<StepRunner> m_runner;
};

} // namespace latlab
