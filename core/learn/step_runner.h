// Carries out one step of a lesson: its runs one after another, or its check.
#pragma once

#include "core/learn/compiler.h"
#include "core/learn/judging.h"
#include "core/session/checklist.h"
#include "core/session/run_controller.h"

namespace latlab {

/// The learner's input.
struct Attempt {
    std::optional<std::size_t> prediction{};
    TypedSettings chosen{};
    double durationFactor = 1; ///< Multiplies the runs' durations.
    std::string program{};     ///< For an exercise.
};

class StepRunner : public QObject {
    Q_OBJECT

public:
    /// Begins at once. Each run is stored. A run with a board gets a fresh one, for this step only.
    StepRunner(std::shared_ptr<Connection> target, DatabaseThread& database, const Lesson& lesson,
               std::size_t step, Attempt attempt);

    void stop();

    [[nodiscard]] const std::string& lessonId() const { return m_lessonId; }
    [[nodiscard]] const LessonStep& step() const { return m_step; }
    [[nodiscard]] const Attempt& attempt() const { return m_attempt; }
    [[nodiscard]] bool hasEnded() const { return m_ended; }
    /// Absent until the step has ended, and if it was stopped or failed.
    [[nodiscard]] const std::optional<StepRecord>& record() const { return m_record; }
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// What the compiler said about the learner's program.
    [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return m_diagnostics; }
    /// The finished runs, and the one under way.
    [[nodiscard]] std::vector<Run> views() const;
    [[nodiscard]] Preparation progress() const;

signals:
    void changed();
    void runBegan(latlab::RunController* controller);
    void ended();

private:
    [[nodiscard]] Connection& connection() const { return m_board ? *m_board : *m_target; }
    [[nodiscard]] const LessonRun& planned() const { return m_step.runs.at(m_views.size()); }
    /// Defers work, since it may destroy the sender of the current signal. A failure ends the step.
    void later(const std::function<void()>& work);
    void reach();
    void followConnection();
    void proceed();
    void compile();
    void check();
    void followChecklist();
    void startRun();
    void finishRun();
    void end(std::optional<Failure> failure);

    std::shared_ptr<Connection> m_target;
    DatabaseThread& m_database;
    std::string m_lessonId;

    LessonStep m_step;
    Attempt m_attempt;
    std::optional<std::size_t> m_cause;
    std::unique_ptr<Connection> m_board;
    std::unique_ptr<Checklist> m_checklist;
    std::unique_ptr<RunController> m_controller;
    std::size_t m_runCount;
    std::vector<std::string> m_executables;
    std::vector<Diagnostic> m_diagnostics;
    std::vector<Run> m_views;
    std::optional<StepRecord> m_record;
    std::optional<Failure> m_failure;
    bool m_waiting = false; ///< For the connection.
    bool m_stopping = false;
    bool m_ended = false;
};

} // namespace latlab
