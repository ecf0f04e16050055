#include "app/pages/plans/plans_page.h"

#include "agent/common/util/text.h"
#include "app/figures/experiment_export.h"
#include "app/pages/plans/plan_form.h"
#include "app/pages/plans/plan_view.h"
#include "app/widgets/questions.h"
#include "core/plans/plan_data.h"
#include "core/plans/plan_file.h"
#include "core/util/lists.h"
#include "core/util/save_file.h"

namespace latlab::app {

PlansPage::PlansPage(TargetList& targets, DatabaseThread& database,
                     const std::function<void(std::int64_t)>& openRun)
    : m_targets(targets), m_database(database), m_form(new PlanForm(
                                                    targets,
                                                    [this] {
                                                        m_failure->hide();
                                                        refreshControls();
                                                    },
                                                    m_failure->onFailure())),
      m_view(new PlanView(database, openRun)),
      m_intro(makeInvitation("Sign a board off",
                             "A test plan has checks that must pass, and then runs with their "
                             "limits. It gives one verdict and one report "
                             "for all the targets that you tick. Run it again for each new kernel, "
                             "and its history shows what changed.")) {
    setObjectName("page");
    QFrame* panel = makeSettingsPanel();
    makeColumn(panel, {0, 4, 1, 0}, 0, {{m_form, 1}});
    m_fold = makeFold("Plan and targets", "showSettings", panel);
    m_progress->setFixedWidth(120);
    auto* bar = makeRow(nullptr, {10, 4, 10, 2}, 10,
                        {m_start, m_fold, m_progress, {m_status, 1}, {m_storedBar, 1}});
    auto* results =
        makeColumn(nullptr, {10, 4, 10, 6}, 6, {m_saved, m_failure, {m_view, 1}, {m_intro, 1}});
    makeColumn(this, 0, 0, {bar, {makeRow(nullptr, 0, 0, {panel, {results, 1}}), 1}});

    bindKey(m_start, Qt::Key_F5);
    connect(m_start, &QPushButton::clicked, this, [this] {
        isRunning() ? m_runner->stop() : start([this] { return m_form->planRun(); });
    });
    connect(m_fold, &QPushButton::toggled, this, &PlansPage::refreshControls);
    connect(&targets, &TargetList::changed, this, &PlansPage::refreshControls);
    m_sinceDrawn.start();
    display(std::nullopt);
}

QWidget* PlansPage::buildStoredBar() {
    m_stored->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_stored->setToolTip(tip("The results of the plans that you have run."));
    m_resume->setToolTip(tip("Runs the remaining steps. An interrupted step begins again, unless "
                             "it has already failed."));
    m_accept->setToolTip(
        tip("Makes this result the baseline that the plan's gate compares later results with."));
    bindKey(m_export, QKeySequence::Save);
    connect(m_stored, &QComboBox::activated, this, [this](int position) {
        m_failure->hide();
        display(m_listed.at(position));
    });
    connect(m_resume, &QPushButton::clicked, this,
            [this] { start([this] { return m_shown.value(); }); });
    connect(m_accept, &QPushButton::clicked, this, [this] {
        const auto accept = [this] {
            change([](QualificationStore store, std::int64_t id) { store.accept(id); });
        };
        m_shown.value().verdict() != Verdict::Missed
            ? accept()
            : confirmLoss(this, "Accept a failed result?",
                          "Later results will pass the gate if they are no worse than this one.",
                          "Accept", accept);
    });
    connect(m_export, &QPushButton::clicked, this, [this] {
        askWhereToSave(this, "Export the result", QString("plan-%1").arg(m_shown.value().id()),
                       "Report as PDF (*.pdf);;Report as HTML (*.html);;JUnit result (*.xml);;Data "
                       "as JSON (*.json)",
                       [this](const QString& file) { exportShown(file); });
    });
    connect(m_delete, &QPushButton::clicked, this, [this] {
        confirmDeletion(
            this, QString("Delete the result of plan %1? Its runs stay.").arg(m_shown.value().id()),
            [this] {
                change([](QualificationStore store, std::int64_t id) { store.deletePlanRun(id); });
            });
    });
    auto* bar = new QWidget;
    makeRow(bar, 0, 6, {{m_stored, 1}, m_resume, m_accept, m_export, m_delete});
    return bar;
}

void PlansPage::openPlan(const std::string& path) {
    m_form->open(path);
    m_isPreparing = true;
    m_fold->setChecked(true);
}

void PlansPage::change(const std::function<void(QualificationStore, std::int64_t)>& job) {
    const std::int64_t id = m_shown.value().id();
    m_database.ask(
        this, [job, id](QualificationStore store) { job(store, id); }, [this, id] { relist(id); },
        m_failure->onFailure());
}

void PlansPage::exportShown(const QString& file) {
    try {
        const std::string path = file.toStdString();
        const QString suffix = QFileInfo(file).suffix().toLower();
        const PlanRun& run = m_shown.value();
        saveFile(path, suffix == "xml"    ? junitOfPlan(run)
                       : suffix == "json" ? dumped(toJson(run), 2) + '\n'
                                          : exportPlanReport(run, reportFormatFor(path)));
        m_saved->setText("Saved " + file);
        m_saved->show();
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void PlansPage::start(const std::function<PlanRun()>& make) {
    try {
        const PlanRun run = make();
        const std::vector<std::string> commands = commandsOfPlan(run.plan());
        commands.empty() ? begin(run)
                         : confirmLoss(this, "The plan holds commands", qs(join(commands, "\n")),
                                       "Run them", [this, run] { begin(run); });
    } catch (const Failure& failure) {
        m_fold->setChecked(true);
        m_failure->showFailure(failure);
    }
}

void PlansPage::begin(const PlanRun& run) {
    try {
        m_runner = std::make_unique<PlanRunner>(
            transformed(run.results,
                        [this](const Experiment& result) {
                            return connectionsOf(result, m_targets).at(0);
                        }),
            m_targets.access(), m_database, run);
    } catch (const Failure& failure) {
        return m_failure->showFailure(failure);
    }
    m_isPreparing = false;
    m_failure->hide();
    m_fold->setChecked(false);
    connect(m_runner.get(), &PlanRunner::changed, this, [this] {
        m_runner->planRun().id() == 0 ? refreshControls() : display(m_runner->planRun());
    });
    connect(m_runner.get(), &PlanRunner::sampled, this, &PlansPage::followSamples);
    connect(m_runner.get(), &PlanRunner::ended, this, [this] {
        m_failure->showFailure(m_runner->failure());
        relist(m_runner->planRun().id());
    });
    refreshControls();
}

void PlansPage::followSamples() {
    if (!m_sinceDrawn.hasExpired(500) || !isVisible()) {
        return;
    }
    m_sinceDrawn.start();
    for (std::size_t i = 0; i < m_runner->planRun().results.size(); ++i) {
        if (const Experimenter* work = m_runner->workOn(i); work != nullptr && work->liveRun()) {
            m_view->showLive(i, work->activity(), *work->liveRun());
        }
    }
    refreshControls();
}

void PlansPage::showEvent(QShowEvent* /*event*/) {
    relist(m_shown ? m_shown->id() : 0);
}

void PlansPage::relist(std::int64_t wanted) {
    const auto fill = [this, wanted](std::vector<PlanRun> runs) {
        m_listed = std::move(runs);
        m_stored->clear();
        for (const PlanRun& run : m_listed) {
            m_stored->addItem(qs(planRunTitle(run)), qlonglong{run.id()});
        }
        m_stored->setCurrentIndex(std::max(m_stored->findData(qlonglong{wanted}), 0));
        if (!isRunning()) {
            display(m_listed.empty() ? std::nullopt
                                     : std::optional(m_listed.at(m_stored->currentIndex())));
        }
    };
    m_database.ask(
        this, [](QualificationStore store) { return store.newestPlanRuns(); }, fill,
        m_failure->onFailure());
}

void PlansPage::display(std::optional<PlanRun> run) {
    const bool isAnother = !run || !m_shown || run->id() != m_shown->id();
    m_shown = std::move(run);
    if (isAnother) {
        m_fold->setChecked(!m_shown || m_isPreparing);
    }
    if (isAnother && m_shown && !m_isPreparing) {
        m_form->follow(*m_shown);
    }
    m_saved->hide();
    m_view->setVisible(m_shown.has_value());
    m_intro->setVisible(!m_shown);
    if (m_shown) {
        const bool isAccepted = m_shown->results.front().plan.qualification.value().acceptance > 0;
        m_resume->setVisible(m_shown->state() == ExperimentState::Stopped);
        m_accept->setVisible(m_shown->state() == ExperimentState::Finished &&
                             m_shown->plan().gateTolerance);
        m_accept->setText(isAccepted ? "Accept again" : "Accept as baseline");
        m_view->showRun(*m_shown);
    }
    refreshControls();
}

void PlansPage::refreshControls() {
    const bool running = isRunning();
    m_start->setText(running ? "Stop" : "Run the plan");
    setRole(m_start, running ? "stop" : "primary");
    m_form->widget()->setEnabled(!running);
    m_storedBar->setVisible(m_shown && !running && !m_fold->isChecked());
    m_status->setVisible(m_storedBar->isHidden());
    m_progress->setVisible(running);
    if (running) {
        const Progress progress = m_runner->progress();
        std::vector<std::string> parts{progress.text};
        const std::vector<Experiment>& results = m_runner->planRun().results;
        for (std::size_t i = 0; i < results.size(); ++i) {
            if (const Experimenter* work = m_runner->workOn(i)) {
                parts.push_back(
                    (results.size() > 1 ? displayName(results[i].plan.target) + ": " : "") +
                    work->activity());
            }
        }
        m_progress->setValue(static_cast<int>(progress.fraction.value_or(0) * 1000));
        return m_status->setText(qs(join(parts, " · ")));
    }
    if (!m_status->isVisibleTo(this)) {
        return;
    }
    try {
        const PlanRun run = m_form->planRun();
        m_status->setText(qs("About " +
                             roughLength(run.results.front().plan.expectedTime().count()) + " on " +
                             listText(transformed(run.results,
                                                  [](const Experiment& result) {
                                                      return displayName(result.plan.target);
                                                  }),
                                      3)));
    } catch (const Failure& failure) {
        m_status->setText(qs(failure.message + ' ' + failure.fix)
                              .remove(QRegularExpression(R"(^.*?, line \d+: )")));
    }
}

} // namespace latlab::app
