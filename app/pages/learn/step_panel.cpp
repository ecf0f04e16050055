#include "app/pages/learn/step_panel.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/parameter_form.h"
#include "app/pages/learn/card_button.h"
#include "app/pages/learn/markdown_view.h"
#include "app/widgets/parts.h"
#include "core/analysis/statistics.h"
#include "core/learn/judging.h"

#include <QScrollBar>

namespace latlab::app {

StepPanel::StepPanel(Actions actions) : m_actions(std::move(actions)), m_scroll(new QScrollArea) {
    setProperty("role", "card");
    setObjectName("stepPanel");
    auto* body = named(new QWidget, "settingsBody");
    m_column = makeLayout<QVBoxLayout>(body, {0, 0, 4, 0}, 6);
    scrollVertically(m_scroll, body);

    m_foot->setLayout(buildFoot());
    makeColumn(this, 14, 8, {{m_scroll, 1}, m_failure, m_foot});
    connect(m_go, &QPushButton::clicked, this, &StepPanel::press);
    connect(m_practice, &QPushButton::clicked, this, m_actions.usePracticeBoard);
    connect(m_length, &QComboBox::activated, this, [this] { m_status->setText(planText()); });
    connect(&m_choices, &QButtonGroup::idClicked, this, [this](int choice) {
        m_failure->hide();
        m_actions.answer(static_cast<std::size_t>(choice));
    });
}

QLayout* StepPanel::buildFoot() {
    m_length->setToolTip(tip("Short runs last a quarter of the usual time, and long ones six "
                             "times. Rare delays show only in long runs."));
    m_length->addItem("Short runs", 0.25);
    m_length->addItem("Usual length", 1.0);
    m_length->addItem("Long runs", 6.0);
    m_length->setCurrentIndex(1);
    auto* row = makeRow(nullptr, 0, 8, {{m_practice, 1}, {m_go, 1}, m_length});
    return makeColumn(nullptr, 0, 6, {m_status, m_progress, row});
}

void StepPanel::addChoices(const StepRecord& record) {
    QLabel* question = makeParagraph(qs((m_step.predicts() ? "Predict: " : "") + m_step.question));
    question->setFont(boldFont(font()));
    question->setContentsMargins(0, 8, 0, 0);
    m_column->addWidget(question);
    for (std::size_t i = 0; i < m_step.choices.size(); ++i) {
        auto* choice = new CardButton(QString("choice%1").arg(i + 1), qs(m_step.choices[i]));
        choice->layout()->setContentsMargins(10, 7, 10, 7);
        choice->add(makeParagraph(qs(m_step.choices[i])))
            ->setTextInteractionFlags(Qt::NoTextInteraction);
        choice->setCheckable(true);
        choice->setChecked(m_step.choices[i] == record.choice);
        m_choices.addButton(choice, static_cast<int>(i));
        m_column->addWidget(choice);
    }
}

void StepPanel::addSettings(const LessonRun& run, const StepRecord& record) {
    m_choosable = {.name = "lesson", .label = {}, .help = {}, .parameters = {}};
    for (const std::string& name : run.choose) {
        m_choosable.parameters.emplace_back(findTest(run.test).parameter(name)).prominent = true;
    }
    TypedSettings typed = record.chosen;
    for (const auto& [name, text] : run.settings) {
        typed.emplace(name, valueText(parseSetting(findTest(run.test).parameter(name), text)));
    }
    m_form = new ParameterForm(m_choosable, true);
    m_form->fill(typed);
    addItems(m_column, {makeLabel(qs(run.name), "section"), m_form});
}

/// The solution is offered inside the hint, once the program has been run.
void StepPanel::addHelp() {
    m_solution = makeButton("Show a solution", "showSolution", "link");
    connect(m_solution, &QPushButton::clicked, this, m_actions.showSolution);
    auto* hint = named(new QWidget, "hint");
    makeColumn(hint, 0, 4,
               {new MarkdownView(m_step.exercise.hint, 1.05), {m_solution, 0, Qt::AlignLeft}});
    QPushButton* fold = makeFold("Hint", "showHint", hint);
    addItems(m_column, {{fold, 0, Qt::AlignLeft}, hint});
    connect(fold, &QPushButton::toggled, hint, [this, hint] {
        QTimer::singleShot(50, hint, [this, hint] { m_scroll->ensureWidgetVisible(hint, 0, 0); });
    });
}

void StepPanel::addFinding() {
    m_finding = new QFrame;
    m_verdict = named(makeParagraph({}), "lessonVerdict");
    m_explanation = named(makeParagraph({}), "explanation");
    const QFont larger = scaledFont(font(), m_step.checks.empty() ? 1.1 : 1);
    m_explanation->setFont(larger);
    m_verdict->setFont(boldFont(larger));
    makeColumn(m_finding, 10, 6, {m_verdict, m_explanation});
    addItems(m_column, {Gap{4}, m_finding});
    m_finding->hide();
}

void StepPanel::showFinding(const StepRecord& record) {
    const QString verdict = qs(choiceSentence(record, m_step.predicts()));
    const bool isNew =
        m_verdict->text() + m_explanation->text() != verdict + qs(record.explanation);
    m_verdict->setText(verdict);
    m_verdict->setVisible(!verdict.isEmpty());
    m_explanation->setText(qs(record.explanation));
    m_explanation->setVisible(!record.explanation.empty());
    m_finding->setVisible(!verdict.isEmpty() || !record.explanation.empty());
    setRole(m_finding, record.wasRight == true ? "success"
                       : record.wasRight == false || m_step.kind == LessonStep::Kind::Exercise ||
                               (!record.done && m_step.suspects.empty())
                           ? "warning"
                           : "notice");
    if (isNew) { // once the layout has made room for it
        QTimer::singleShot(50, m_finding, [this, finding = m_finding] {
            m_scroll->ensureWidgetVisible(finding, 0, 0);
        });
    }
}

void StepPanel::showStep(const LessonStep& step, const StepRecord& record) {
    m_step = step;
    delete std::exchange(m_form, nullptr);
    for (QAbstractButton* old : m_choices.buttons()) {
        m_choices.removeButton(old);
    }
    emptyLayout(m_column);
    m_failure->hide();
    QLabel* title = named(makeHeading(qs(step.title), 1.45), "stepTitle");
    title->setWordWrap(true);
    m_column->addWidget(title);
    m_column->addWidget(
        named(new MarkdownView(step.text, step.kind == LessonStep::Kind::Reading ? 1.25 : 1.1),
              "stepText"));
    if (!step.choices.empty()) {
        addChoices(record);
    }
    for (const LessonRun& run : step.runs) {
        if (!run.choose.empty()) {
            addSettings(run, record);
        }
    }
    addFinding();
    m_solution = nullptr;
    if (step.kind == LessonStep::Kind::Exercise) {
        addHelp();
    }
    m_column->addStretch(1);
    m_scroll->verticalScrollBar()->setValue(0);
    m_foot->setVisible(!step.runs.empty() || !step.checks.empty());
}

QString StepPanel::planText() const {
    const std::string name = m_target.isLocal() ? "this computer" : m_target.name;
    if (m_step.runs.empty()) {
        return qs("Reads " + name + ", and changes nothing.");
    }
    if (m_step.kind == LessonStep::Kind::Exercise) {
        return qs("Compiles this program, and runs it without root on " +
                  (m_boardInstead ? "a practice board with two CPUs" : name) + '.');
    }
    const double seconds =
        static_cast<double>(m_step.measuringTime().count()) / 1e9 * durationFactor();
    const auto onBoards = std::ranges::count_if(
        m_step.runs, [&](const LessonRun& run) { return run.board || m_boardInstead; });
    const bool counted =
        knownPracticeAt(m_target.address).value_or(PracticeSpec{.counted = false}).counted;
    return qs("Measures for " + fixedText(std::ceil(seconds), 0) + " s on " +
              (onBoards > 0 ? (onBoards < std::ssize(m_step.runs) ? name + " and " : "") +
                                  "a practice board that the step boots. Allow a minute or more."
               : counted ? name + ", by an emulated clock, so it can take many times as long."
                         : name + '.'));
}

void StepPanel::press() {
    m_failure->hide();
    if (m_running) {
        return m_actions.stop();
    }
    const int choice = m_choices.checkedId();
    m_actions.carryOut({choice < 0 ? std::nullopt : std::optional<std::size_t>(choice),
                        m_form != nullptr ? m_form->typed() : TypedSettings(), durationFactor()});
}

void StepPanel::showState(const StepRecord& record, const StepRunner* runner,
                          const Connection& connection, const QString& whyLocked) {
    const bool running = runner != nullptr && !runner->hasEnded();
    if (std::exchange(m_running, running) && runner != nullptr && !running) {
        m_failure->showFailure(runner->failure());
    }
    m_target = connection.target();
    m_boardInstead = m_step.boardInPlaceOf(m_target, connection.facts());
    const bool isExercise = m_step.kind == LessonStep::Kind::Exercise;
    const bool refused = !running && whyLocked.isEmpty() && !m_boardInstead &&
                         lacksRights(m_step, connection.facts());
    const Preparation progress = running ? runner->progress() : Preparation();
    const std::optional<Failure> failure = runner == nullptr ? connection.failure() : std::nullopt;
    m_status->setText(
        running   ? qs(progress.text)
        : refused ? QString("This step needs %1, which this target does not give you. A practice "
                            "board is an emulated one on which you "
                            "are root. The first use downloads its kernel.")
                        .arg(isExercise ? "root and the kernel's tracing" : "a real-time priority")
        : !whyLocked.isEmpty() ? whyLocked
        : failure              ? qs(failure->message + ' ' + failure->fix)
                               : planText());
    m_progress->setVisible(running);
    m_progress->setValue(static_cast<int>(progress.fraction * 1000));
    const bool again = !record.at.empty();
    m_go->setText(running               ? "Stop"
                  : m_step.runs.empty() ? (again ? "Check again" : "Check")
                  : isExercise          ? "Compile and run"
                  : again               ? "Run it again"
                                        : "Run the experiment");
    m_practice->setVisible(refused);
    m_go->setVisible(!refused);
    m_length->setVisible(!refused && m_step.kind == LessonStep::Kind::Experiment);
    if (m_solution != nullptr) {
        m_solution->setVisible(again || runner != nullptr);
    }
    m_go->setEnabled(running || whyLocked.isEmpty());
    setRole(m_go, running ? "stop" : "primary");
    m_length->setEnabled(!running);
    m_scroll->widget()->setAttribute(Qt::WA_TransparentForMouseEvents, running);
    if (!m_step.suspects.empty()) { // the question is about the last run, so ask after each run
        m_choices.setExclusive(false);
        for (QAbstractButton* choice : m_choices.buttons()) {
            choice->setEnabled(again && !running);
            choice->setChecked(!running &&
                               m_step.choices.at(m_choices.id(choice)) == record.choice);
        }
        m_choices.setExclusive(true);
    }
    showFinding(running ? StepRecord() : record);
}

} // namespace latlab::app
