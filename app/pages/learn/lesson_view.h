// One lesson, a step at a time.
#pragma once

#include "app/widgets/widgets.h"
#include "core/learn/tutor.h"
#include "core/session/target_list.h"

namespace latlab::app {

class ResultView;
class StepPanel;

class LessonView : public QWidget {
public:
    /// `leave` goes back to the list of lessons.
    LessonView(Tutor& tutor, TargetList& targets, DatabaseThread& database,
               std::function<void()> leave);

    /// Opens a lesson at the step that is being measured, or else at the first unfinished step.
    void open(std::size_t position);

protected:
    /// Esc leaves the lesson. A shortcut would take the key away from an open drop-down list.
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLayout* buildHead();
    void goTo(std::size_t step);
    void next();
    [[nodiscard]] bool hasNextLesson() const;
    void usePracticeBoard();
    void carryOut(const Attempt& attempt);
    void begin(const Attempt& attempt);
    void takeEnd();
    [[nodiscard]] const StepRunner* ownRunner() const;
    void refresh();
    void refreshSteps();

    Tutor& m_tutor;
    TargetList& m_targets;
    std::function<void()> m_leave;
    Lesson m_lesson;
    std::size_t m_position = 0;
    std::size_t m_step = 0;
    LessonRuns m_runs;
    QLabel* m_title = named(makeHeading({}, 1.35), "lessonTitle");
    QHBoxLayout* m_stepRow = makeLayout<QHBoxLayout>(nullptr, 0, 4);
    std::vector<QPushButton*> m_stepButtons;
    QPushButton* m_next = makeButton({}, "nextStep", "action");
    StepPanel* m_panel;
    ResultView* m_result;
};

} // namespace latlab::app
