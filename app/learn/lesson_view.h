// One lesson, a step at a time.
#pragma once

#include "app/window/widgets.h"
#include "core/lab/target_book.h"
#include "core/learn/tutor.h"

namespace latlab::app {

class ResultView;
class StepPanel;

class LessonView : public QWidget {
public:
    /// `leave` goes back to the list of lessons.
    LessonView(Tutor& tutor, TargetBook& targets, std::function<void()> leave);

    /// A lesson of the course, at the step that is being measured, or else the first that is not
    /// done.
    void open(std::size_t position);
    void setLocked(bool locked);

protected:
    /// Esc leaves. As a shortcut, it would be taken from an open list.
    void keyPressEvent(QKeyEvent* event) override;

private:
    QLayout* buildHead();
    void goTo(std::size_t step);
    void next();
    [[nodiscard]] bool hasNextLesson() const;
    void usePracticeBoard();
    void carryOut(const Attempt& attempt);
    [[nodiscard]] const StepTrial* ownTrial() const;
    void refresh();
    void refreshSteps();

    Tutor& m_tutor;
    TargetBook& m_targets;
    std::function<void()> m_leave;
    Lesson m_lesson;
    std::size_t m_position = 0;
    std::size_t m_step = 0;
    LessonRuns m_runs;
    bool m_locked = false;
    QLabel* m_title = makeHeading({}, 1.35);
    QHBoxLayout* m_stepRow = makeLayout<QHBoxLayout>(nullptr, 0, 4);
    std::vector<QPushButton*> m_stepButtons;
    QPushButton* m_next = makeButton({}, "nextStep", "action");
    StepPanel* m_panel;
    ResultView* m_result;
};

} // namespace latlab::app
