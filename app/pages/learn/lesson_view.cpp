#include "app/pages/learn/lesson_view.h"

#include "app/pages/learn/card_button.h"
#include "app/pages/learn/program_view.h"
#include "app/pages/learn/result_view.h"
#include "app/pages/learn/step_panel.h"

#include <QKeyEvent>
#include <QShortcut>

namespace latlab::app {

LessonView::LessonView(Tutor& tutor, TargetList& targets, DatabaseThread& database,
                       std::function<void()> leave)
    : m_tutor(tutor), m_targets(targets), m_leave(std::move(leave)),
      m_panel(
          new StepPanel({[this](std::size_t choice) { m_tutor.answer(m_lesson, m_step, choice); },
                         [this](const Attempt& attempt) { carryOut(attempt); },
                         [this] { m_tutor.runner()->stop(); }, [this] { usePracticeBoard(); },
                         [this] { m_result->showTab(ResultView::Tab::Solution); }})),
      m_result(new ResultView(database)) {
    m_panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_result->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* halves = makeRow(nullptr, 0, 8, {{m_panel, 2}, {m_result, 3}});
    makeColumn(this, 0, 8, {buildHead(), {halves, 1}});
    setFocusProxy(m_next);
    connect(&tutor, &Tutor::changed, this, &LessonView::refresh);
    connect(&targets, &TargetList::changed, this, &LessonView::refresh);
    connect(&targets, &TargetList::busyChanged, this, &LessonView::refresh);
    connect(&tutor, &Tutor::busyChanged, this, &LessonView::takeEnd);
}

void LessonView::takeEnd() {
    const StepRunner* runner = m_tutor.runner();
    if (runner->record()) {
        m_runs[{runner->lessonId(), runner->step().id}] = runner->views();
    }
    if (runner->hasEnded() && runner == ownRunner() &&
        runner->step().kind == LessonStep::Kind::Exercise) {
        m_result->program().showDiagnostics(runner->diagnostics());
    }
}

QLayout* LessonView::buildHead() {
    QPushButton* back = makeButton("← Lessons", "allLessons", "link");

    connect(back, &QPushButton::clicked, this, m_leave);
    connect(m_next, &QPushButton::clicked, this, &LessonView::next);
    new QShortcut(QKeySequence("Alt+Right"), this, [this] { next(); });
    new QShortcut(QKeySequence("Alt+Left"), this,
                  [this] { goTo(m_step - std::min<std::size_t>(m_step, 1)); });
    m_next->setToolTip(tip("Alt+Right goes forward, and Alt+Left goes back. A step that is not "
                           "done can be left for later."));
    m_next->setMinimumWidth(fontMetrics().horizontalAdvance("Skip this step") + 30);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return makeRow(nullptr, 0, 10, {back, {m_title, 1}, m_stepRow, m_next});
}

void LessonView::open(std::size_t position) {
    const Lesson& lesson = m_lesson = m_tutor.course().lessons.at(position);
    m_position = position;
    m_title->setText(qs(std::to_string(position + 1) + ". " + lesson.title));
    emptyLayout(m_stepRow);
    m_stepButtons.clear();
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i < lesson.steps.size(); ++i) {
        QPushButton* button =
            m_stepButtons.emplace_back(makeButton({}, ("step" + std::to_string(i + 1)).c_str()));
        button->setCheckable(true);
        button->setToolTip(tip(lesson.steps[i].title));
        connect(button, &QPushButton::clicked, this, [this, i] { goTo(i); });
        m_stepRow->addWidget(button);
        m_step = i;
        if ((!first && !m_tutor.record(lesson, i).done) ||
            (m_tutor.isBusy() && ownRunner() != nullptr)) {
            first = i;
        }
    }
    m_runs.clear();
    m_tutor.fetchRuns(lesson.id, this, [this](const LessonRuns& runs) {
        for (const auto& [key, views] : runs) {
            m_runs[key] = views;
        }
        refresh();
    });
    goTo(first.value_or(0));
}

void LessonView::goTo(std::size_t step) {
    m_step = step;
    m_result->showStep(m_lesson, step, *m_targets.current());
    StepRecord record = m_tutor.record(m_lesson, step);
    if (m_lesson.steps[step].kind == LessonStep::Kind::Experiment &&
        (!record.runs.empty() || ownRunner() != nullptr)) {
        m_result->showTab(ResultView::Tab::Result);
    }
    // Show the choices of the latest attempt, whatever its outcome.
    if (const StepRunner* runner = ownRunner(); runner != nullptr && runner->step().predicts()) {
        const auto& [prediction, chosen, durationFactor, program] = runner->attempt();
        record.choice = prediction ? runner->step().choices.at(*prediction) : "";
        record.chosen = chosen;
    }
    m_panel->showStep(m_lesson.steps[step], record);
    if (const StepRunner* runner = ownRunner(); runner != nullptr && runner->failure()) {
        m_panel->showFailure(*runner->failure());
    }
    refresh();
}

void LessonView::keyPressEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Escape ? m_leave() : QWidget::keyPressEvent(event);
}

void LessonView::next() {
    m_tutor.read(m_lesson, m_step);
    if (m_step + 1 < m_lesson.steps.size()) {
        goTo(m_step + 1);
    } else {
        hasNextLesson() ? open(m_position + 1) : m_leave();
    }
}

bool LessonView::hasNextLesson() const {
    return m_position + 1 < m_tutor.course().lessons.size();
}

void LessonView::carryOut(const Attempt& attempt) {
    if (m_lesson.steps[m_step].kind != LessonStep::Kind::Exercise) {
        return begin(attempt);
    }
    m_result->showTab(ResultView::Tab::Program);
    m_result->program().fetch([this, step = m_step](const std::string& program) {
        if (step == m_step) {
            begin({.program = program});
        }
    });
}

void LessonView::begin(const Attempt& attempt) {
    try {
        m_tutor.carryOut(m_lesson, m_step, m_targets.current(), attempt);
        connect(m_tutor.runner(), &StepRunner::runBegan, this, [this](RunController* controller) {
            m_result->follow(*controller, *m_tutor.runner());
            if (ownRunner() != nullptr && ownRunner()->views().empty()) {
                m_result->showTab(ResultView::Tab::Result);
            }
        });
    } catch (const Failure& failure) {
        m_panel->showFailure(failure);
    }
}

void LessonView::usePracticeBoard() {
    const auto& all = m_targets.all();
    const auto known = std::ranges::find_if(all, [](const auto& connection) {
        return !knownPracticeAt(connection->target().address).value_or(PracticeSpec()).counted;
    });
    if (known != all.end()) {
        m_targets.choose(static_cast<std::size_t>(known - all.begin()));
    } else {
        m_targets.saveAndConnect(PracticeSpec{.counted = false}.target(), true,
                                 [this](const Failure& failure) { m_panel->showFailure(failure); });
    }
}

const StepRunner* LessonView::ownRunner() const {
    const StepRunner* runner = m_tutor.runner();
    return runner != nullptr && runner->lessonId() == m_lesson.id &&
                   runner->step().id == m_lesson.steps[m_step].id
               ? runner
               : nullptr;
}

void LessonView::refreshSteps() {
    for (std::size_t i = 0; i < m_stepButtons.size(); ++i) {
        const bool done = m_tutor.record(m_lesson, i).done;
        m_stepButtons[i]->setText((done ? "✓ " : "") + QString::number(i + 1));
        m_stepButtons[i]->setChecked(i == m_step);
        setRole(m_stepButtons[i], done ? "done" : "");
    }
    const bool settled = m_tutor.record(m_lesson, m_step).done ||
                         m_lesson.steps[m_step].kind == LessonStep::Kind::Reading;
    m_next->setText(!settled                             ? "Skip this step"
                    : m_step + 1 < m_lesson.steps.size() ? "Next →"
                    : hasNextLesson()                    ? "Next lesson →"
                                                         : "Finish");
    setRole(m_next, settled ? "action" : "");
}

void LessonView::refresh() {
    if (m_lesson.steps.empty()) {
        return;
    }
    refreshSteps();
    const LessonStep& step = m_lesson.steps[m_step];
    const StepRecord record = m_tutor.record(m_lesson, m_step);
    const StepRunner* runner = ownRunner();

    m_panel->showState(record, runner, *m_targets.current(),
                       m_targets.isCurrentBusy() && !m_tutor.isBusy() ? "Another page is measuring."
                       : m_tutor.isBusy() ? qs("The step \"" + m_tutor.runner()->step().title +
                                               "\" is being measured.")
                                          : "");
    if (runner != nullptr && !runner->hasEnded()) {
        m_result->showProgress(*runner);
    } else {
        m_result->showRecord(step, record, m_runs[{m_lesson.id, step.id}]);
    }
}

} // namespace latlab::app
