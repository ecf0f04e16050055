#include "app/pages/guide/guide_page.h"

#include "app/pages/guide/requirement_form.h"
#include "app/pages/guide/stage_view.h"
#include "app/widgets/theme.h"
#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"

#include <QEvent>

namespace latlab::app {
namespace {

/// For the tabs after the first, which has the requirement.
constexpr std::array tabStages{
    Trial::Stage::Baseline, Trial::Stage::Clock,  Trial::Stage::Priority, Trial::Stage::Memory,
    Trial::Stage::Affinity, Trial::Stage::Others, Trial::Stage::Confirm};

/// A sign for the stage's outcome that does not rely on its colour, and the same in words.
std::pair<QIcon, std::string> signOf(const Experiment& guide, Trial::Stage stage) {
    const Theme theme = Theme::current();
    const auto step = stepOf(stage);
    if (!step) {
        const Verdict verdict =
            stage == Trial::Stage::Confirm ? judgementOfSearch(guide).verdict : Verdict::None;
        return {verdict == Verdict::Met      ? dotIcon(theme.good, "✓")
                : verdict == Verdict::Missed ? dotIcon(theme.bad, "✕")
                                             : QIcon(),
                ""};
    }
    const StepResult result = resultOf(guide, *step);
    const Conclusion conclusion = result.estimate.conclusion();
    return {result.choice == StepChoice::Skip ? dotIcon(theme.muted, "–")
            : !result.isMeasured()            ? dotIcon(theme.accent, QString::number(*step + 1))
            : result.need == StepResult::Need::NoChangePossible ? dotIcon(theme.caution, "!")
            : conclusion == Conclusion::Worse                   ? dotIcon(theme.bad, "✕")
            : conclusion == Conclusion::Better || result.switched.empty()
                ? dotIcon(theme.good, "✓")
                : dotIcon(theme.text, "="),
            outcomeText(result)};
}

} // namespace

GuidePage::GuidePage(TargetList& targets, DatabaseThread& database)
    : m_targets(targets), m_database(database), m_form(new RequirementForm(targets)),
      m_view(new StageView),
      m_actions(new GuideActions(targets, database, m_failure->onFailure())) {
    setObjectName("page");
    m_tabs->setDrawBase(false);
    m_tabs->setExpanding(false);
    for (const char* title : {"Requirement", "Baseline", "Clock source", "Priority", "Memory",
                              "Affinity", "Others", "Result"}) {
        m_tabs->addTab(title);
    }
    makeColumn(this, {10, 0, 10, 6}, 6,
               {m_tabs, m_failure, m_notice, {m_form, 1}, {m_view, 1}, m_done, buildFooter()});
    m_done->hide();
    m_drawTimer.setSingleShot(true);
    m_drawTimer.setInterval(250);
    connect(&m_drawTimer, &QTimer::timeout, this, &GuidePage::drawStage);
    connect(m_tabs, &QTabBar::currentChanged, this, &GuidePage::refresh);
    connect(m_actions, &GuideActions::done, this, [this](const QString& text) {
        m_failure->hide();
        m_done->setText(text);
        m_done->setVisible(!text.isEmpty());
    });
    connect(&targets, &TargetList::requirementChanged, this, &GuidePage::followTarget);
    connect(&targets, &TargetList::changed, this, &GuidePage::suggestCpus);
    connect(&targets, &TargetList::changed, this, [this] {
        const bool isConnected = m_targets.current()->state() == Connection::State::Ready;
        if (!std::exchange(m_wasConnected, isConnected) && isConnected) {
            m_failure->hide();
        }
    });
    connect(&targets, &TargetList::busyChanged, this, &GuidePage::refreshFooter);
    followTarget();
}

QLayout* GuidePage::buildFooter() {
    m_progress->setFixedWidth(160);
    m_all->setToolTip(
        tip("Applies and measures all remaining steps, and then confirms the result."));
    bindKey(m_next, Qt::Key_F5);
    connect(m_next, &QPushButton::clicked, this, &GuidePage::proceed);
    connect(m_save, &QPushButton::clicked, this, [this] {
        if (saveRequirement()) {
            emit requirementSaved();
        }
    });
    for (QPushButton* button : {m_skip, m_all}) {
        connect(button, &QPushButton::clicked, this, [this, skips = button == m_skip] {
            if (const auto open = m_guide ? openStep(*m_guide) : std::nullopt) {
                choose(*open, skips ? *open : OthersStep,
                       skips ? StepChoice::Skip : StepChoice::Apply);
            }
        });
    }
    connect(m_revise, &QPushButton::clicked, this, [this] {
        if (const auto step = shownStep(); step && m_guide) {
            const bool isSkipped = resultOf(*m_guide, *step).choice == StepChoice::Skip;
            choose(*step, *step, isSkipped ? StepChoice::Apply : StepChoice::Skip);
        }
    });
    return makeRow(nullptr, 0, 8,
                   {m_revise, {m_status, 1}, m_progress, m_all, m_skip, m_save, m_next, m_actions});
}

std::optional<GuideStep> GuidePage::shownStep() const {
    return m_tabs->currentIndex() == 0 ? std::nullopt
                                       : stepOf(tabStages.at(m_tabs->currentIndex() - 1));
}

void GuidePage::editRequirement() {
    m_tabs->setCurrentIndex(0);
    m_form->setFocus();
}

void GuidePage::showEvent(QShowEvent* /*event*/) {
    suggestCpus();
    load();
    refresh();
}

void GuidePage::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && isVisible()) {
        refreshTabs();
    }
}

void GuidePage::followTarget() {
    m_form->fill(m_targets.requirement());
    if (const std::string name = m_targets.current()->target().name;
        std::exchange(m_target, name) != name) {
        m_guide.reset();
        m_failure->hide();
        m_form->showSuggestion(nullptr);
        m_surveyed.reset();
        m_tabs->setCurrentIndex(0);
        if (isVisible()) {
            load();
        }
    }
    refresh();
}

void GuidePage::suggestCpus() {
    const auto connection = m_targets.current();
    if (!isVisible() || connection->state() != Connection::State::Ready ||
        m_targets.isCurrentBusy() || m_surveyed.lock() == connection) {
        return;
    }
    m_surveyed = connection;
    const auto show = [this, name = connection->target().name](const Report& report) {
        if (name == m_target) {
            m_form->showSuggestion(&report);
        }
    };
    judgeTarget(*connection, this, {}, show,
                [this, keptAlive = connection](const Failure& /*startingWillTell*/) {
                    m_surveyed.reset();
                });
}

void GuidePage::load() {
    const auto take = [this, name = m_target, isFirst = !m_guide](std::optional<Experiment> guide) {
        if (name != m_target || isMeasuring()) {
            return;
        }
        m_guide = std::move(guide);
        refresh();
        if (isFirst && m_guide && !m_guide->trials.empty() &&
            !m_form->isAncestorOf(focusWidget())) {
            showStage(m_guide->trials.back().stage);
        }
    };
    m_database.ask(
        this, [name = m_target](ExperimentStore store) { return store.lastGuideOn(name); }, take,
        m_failure->onFailure());
}

bool GuidePage::saveRequirement() {
    m_failure->hide();
    try {
        m_targets.require(m_form->requirement(), m_failure->onFailure());
        return true;
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
        return false;
    }
}

void GuidePage::proceed() {
    if (isMeasuring()) {
        return m_experimenter->stop();
    }
    if (m_guide && m_tabs->currentIndex() > 0) {
        if (m_guide->next()) {
            return measure(*m_guide);
        }
        const auto open = openStep(*m_guide);
        return open ? choose(*open, *open, StepChoice::Apply) : showStage(Trial::Stage::Confirm);
    }
    try {
        const ExperimentPlan plan =
            guidePlan(m_form->requirement(), m_target, m_form->trialLength());
        saveRequirement();
        measure({.plan = plan});
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void GuidePage::choose(GuideStep first, GuideStep last, StepChoice choice) {
    if (!m_guide || !m_guide->plan.guide || std::exchange(m_saving, true)) {
        return;
    }
    auto choices = m_guide->plan.guide->choices;
    std::fill(choices.begin() + first, choices.begin() + last + 1, choice);
    const auto saved = [this, first, choice](const Experiment& guide) {
        m_saving = false;
        if (guide.plan.target != m_target) {
            return;
        }
        m_guide = guide;
        showStage(stageOf(first));
        refresh();
        if (choice == StepChoice::Skip) {
            undoOnTarget(resultOf(guide, first));
        } else if (guide.next()) {
            measure(guide);
        }
    };
    m_database.ask(
        this,
        [id = m_guide->id, choices](ExperimentStore store) {
            return store.saveChoices(id, choices);
        },
        saved,
        [this](const Failure& failure) {
            m_saving = false;
            m_failure->showFailure(failure);
        });
}

/// The user may have applied the tuning until a reboot.
void GuidePage::undoOnTarget(const StepResult& result) {
    const auto connection = m_targets.current();
    if (result.trialsDone > 0 && !result.switched.empty() &&
        connection->state() == Connection::State::Ready) {
        callAgent(
            *connection, this, Undo{result.switched}, [connection](const Reply& /*undone*/) {},
            m_failure->onFailure());
    }
}

void GuidePage::measure(const Experiment& guide) {
    m_failure->hide();
    try {
        m_experimenter = std::make_unique<Experimenter>(std::vector{m_targets.current()},
                                                        m_targets.access(), m_database, guide);
    } catch (const Failure& failure) {
        return m_failure->showFailure(failure);
    }
    m_followedStage.reset();
    connect(m_experimenter.get(), &Experimenter::changed, this, &GuidePage::follow);
    connect(m_experimenter.get(), &Experimenter::sampled, this, [this] {
        if (!m_drawTimer.isActive()) {
            m_drawTimer.start();
        }
    });
    refresh();
}

void GuidePage::follow() {
    if (m_experimenter->experiment().id != 0) {
        m_guide = m_experimenter->experiment();
    }
    m_failure->showFailure(m_experimenter->failure());
    refresh();
    if (const auto& trial = m_experimenter->trial();
        trial && std::exchange(m_followedStage, trial->stage) != trial->stage) {
        showStage(trial->stage);
    } else if (m_experimenter->hasEnded() && m_next->isVisible()) {
        m_next->setFocus();
    }
}

void GuidePage::showStage(Trial::Stage stage) {
    const auto* tab = std::ranges::find(tabStages, stage); // tracing belongs to the result
    m_tabs->setCurrentIndex(
        static_cast<int>(std::min(tab - tabStages.begin() + 1, std::ssize(tabStages))));
}

void GuidePage::refresh() {
    const bool asks = !m_guide || m_tabs->currentIndex() == 0;
    m_form->setVisible(asks);
    m_form->setEnabled(!isMeasuring());
    m_view->setVisible(!asks);
    m_done->hide();
    const Requirement own = m_guide ? requirementOf(m_guide->plan) : Requirement();
    const Requirement now = m_targets.requirement();
    const bool isOutdated =
        !asks && !now.isEmpty() && (now.over(own) != own || now.loads != own.loads);
    m_notice->showWarnings(
        !isOutdated ? std::vector<Warning>()
                    : std::vector<Warning>{
                          {"other-requirement",
                           "This guide was made for another requirement: " + requirementText(own) +
                               ". Start a new one under Requirement."}});
    refreshTabs();
    refreshFooter();
    drawStage();
}

void GuidePage::refreshTabs() {
    for (int tab = 1; tab < m_tabs->count(); ++tab) {
        const auto [icon, outcome] =
            m_guide ? signOf(*m_guide, tabStages.at(tab - 1)) : std::pair<QIcon, std::string>();
        m_tabs->setTabEnabled(tab, m_guide.has_value());
        m_tabs->setTabIcon(tab, icon);
        m_tabs->setTabToolTip(tab, qs(outcome));
    }
}

void GuidePage::refreshFooter() {
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_revise, m_progress, m_save, m_all, m_skip, m_actions}) {
        part->hide();
    }
    m_next->setVisible(isMeasuring() || !m_guide || !m_guide->isFinished() ||
                       m_tabs->currentIndex() != m_tabs->count() - 1);
    setRole(m_next, isMeasuring() ? "stop" : "primary");
    if (isMeasuring()) {
        m_progress->show();
        offerNext("Stop", m_experimenter->activity());
    } else if (m_guide && m_tabs->currentIndex() > 0) {
        offerNextOf(*m_guide);
    } else {
        m_save->show();
        offerNext(m_guide ? "Start a new guide" : "Start the guide",
                  "With trials of 2 s it takes five minutes. It changes the target only while it "
                  "measures.");
    }
    const bool isLocked = !isMeasuring() && m_targets.isCurrentBusy();
    for (QPushButton* button : {m_next, m_all, m_revise}) {
        button->setEnabled(!isLocked);
    }
    if (isLocked) {
        m_status->setText("Another run is using the target.");
    }
}

void GuidePage::offerNext(const QString& button, const std::string& status) {
    m_next->setText(button);
    m_status->setText(qs(status));
}

void GuidePage::offerNextOf(const Experiment& guide) {
    if (const auto step = shownStep()) {
        const StepResult shown = resultOf(guide, *step);
        m_revise->setVisible(shown.choice != StepChoice::Open && !shown.switched.empty());
        m_revise->setText(shown.choice == StepChoice::Skip ? "Apply this step" : "Undo this step");
    }
    if (const auto due = guide.next()) {
        offerNext(due->stage == Trial::Stage::Confirm ? "Confirm with a run" : "Continue",
                  "Next: " + trialText(guide.plan, *due));
    } else if (const auto open = openStep(guide)) {
        const StepResult coming = resultOf(guide, *open);
        m_all->show();
        m_skip->show();
        offerNext(coming.switched.empty() ? "Measure it" : "Apply and measure it",
                  "Next: " + std::string(textsOf(*open).title) + ". " + changeText(guide, coming));
    } else {
        offerNext("Result →", "");
        m_actions->setVisible(m_next->isHidden());
        m_actions->offer(guide);
    }
}

void GuidePage::drawStage() {
    if (!m_guide || !m_view->isVisible() || m_tabs->currentIndex() == 0) {
        return;
    }
    std::optional<Trial> live = isMeasuring() ? m_experimenter->trial() : std::nullopt;
    const auto run = live ? m_experimenter->liveRun() : nullptr;
    double fraction = run ? progressOf(*run).fraction.value_or(0) : 0;
    if (live && run) {
        live->total = run->total();
    }
    if (const auto step = live ? stepOf(live->stage) : std::nullopt) {
        const StepResult result = resultOf(*m_guide, *step);
        fraction = (fraction + static_cast<double>(result.trialsDone)) /
                   static_cast<double>(result.trialsNeeded);
    }
    m_progress->setValue(static_cast<int>(fraction * 1000));
    m_view->showStage(*m_guide, tabStages.at(m_tabs->currentIndex() - 1), live ? &*live : nullptr);
}

} // namespace latlab::app
