// The left half of a lesson: a step's text, its question, its button and its result.
#pragma once

#include "app/widgets/banner.h"
#include "core/learn/tutor.h"

#include <QButtonGroup>

class QScrollArea;

namespace latlab::app {

class ParameterForm;

class StepPanel : public QFrame {
public:
    struct Actions {
        std::function<void(std::size_t choice)> answer;
        std::function<void(const Attempt&)> carryOut;
        std::function<void()> stop;
        std::function<void()> usePracticeBoard;
        std::function<void()> showSolution;
    };

    explicit StepPanel(Actions actions);

    /// Rebuilds the panel, with the learner's last choices.
    void showStep(const LessonStep& step, const StepRecord& record);
    /// `runner` is this step's latest runner, or null. If `whyLocked` is set, nothing can start.
    void showState(const StepRecord& record, const StepRunner* runner, const Connection& connection,
                   const QString& whyLocked);
    void showFailure(const Failure& failure) { m_failure->showFailure(failure); }

private:
    QLayout* buildFoot();
    void addChoices(const StepRecord& record);
    void addSettings(const LessonRun& run, const StepRecord& record);
    void addHelp();
    void addFinding();
    void showFinding(const StepRecord& record);
    void press();
    [[nodiscard]] QString planText() const;
    [[nodiscard]] double durationFactor() const { return m_length->currentData().toDouble(); }

    Actions m_actions;
    LessonStep m_step;
    Description m_choosable; ///< The parameters that the form edits. It refers to this.
    Target m_target;
    std::optional<PracticeSpec> m_boardInstead;
    bool m_running = false;
    QScrollArea* m_scroll;
    QVBoxLayout* m_column = nullptr;
    QButtonGroup m_choices;
    ParameterForm* m_form = nullptr;
    QWidget* m_foot = new QWidget;
    QPushButton* m_go = makeButton({}, "carryOut", "primary");
    QPushButton* m_practice = makeButton("Use a practice board", "usePractice", "primary");
    QComboBox* m_length = named(makeComboBox(), "lessonLength", "Length of the runs");
    QProgressBar* m_progress = makeProgressBar(1000);
    QLabel* m_status = named(makeParagraph({}, "muted"), "stepStatus");
    QPushButton* m_solution = nullptr; ///< This and the next three are rebuilt for each step.
    QFrame* m_finding = nullptr;
    QLabel* m_verdict = nullptr;
    QLabel* m_explanation = nullptr;
    Banner* m_failure = new Banner("stepFailure");
};

} // namespace latlab::app
