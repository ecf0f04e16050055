// The left half of a lesson: a step's text, its question, its button and what came of it.
#pragma once

#include "app/window/banner.h"
#include "core/learn/tutor.h"

#include <QButtonGroup>

class QProgressBar;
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
    };

    explicit StepPanel(Actions actions);

    /// Builds it anew, with the learner's last choices.
    void showStep(const LessonStep& step, const StepRecord& record);
    /// The trial is this step's latest, or null. With a reason, nothing can be started.
    void showState(const StepRecord& record, const StepTrial* trial, const Connection& connection,
                   const QString& whyLocked);
    void showFailure(const Failure& failure) { m_failure->showFailure(failure); }

private:
    QLayout* buildFoot();
    void addChoices(const StepRecord& record);
    void addSettings(const LessonRun& run, const StepRecord& record);
    void addFinding();
    void showFinding(const StepRecord& record);
    void press();
    [[nodiscard]] QString planText(const Target& target) const;
    [[nodiscard]] double stretch() const { return m_length->currentData().toDouble(); }

    Actions m_actions;
    LessonStep m_step;
    Activity m_choosable; ///< The part of a test that the form edits, and refers to.
    Target m_target;
    bool m_running = false;
    QScrollArea* m_scroll;
    QVBoxLayout* m_column = nullptr;
    QButtonGroup m_choices;
    ParameterForm* m_form = nullptr;
    QWidget* m_foot = new QWidget;
    QPushButton* m_go = makeButton({}, "carryOut", "primary");
    QPushButton* m_practice = makeButton("Use a practice board", "usePractice", "primary");
    QComboBox* m_length = makeComboBox();
    QProgressBar* m_progress;
    QLabel* m_status = makeParagraph({}, "muted");
    QFrame* m_finding = nullptr; ///< With these two, it is built anew for each step.
    QLabel* m_verdict = nullptr;
    QLabel* m_explanation = nullptr;
    Banner* m_failure = new Banner("stepFailure");
};

} // namespace latlab::app
