#include "app/pages/experiments/experiment_page.h"

#include "agent/common/util/text.h"
#include "app/pages/experiments/experiment_form.h"
#include "app/pages/experiments/result_actions.h"
#include "app/views/experiment_view.h"
#include "app/widgets/questions.h"
#include "core/experiment/boots.h"
#include "core/experiment/experiment_store.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/worst_load.h"

namespace latlab::app {

ExperimentPage::ExperimentPage(TargetList& targets, DatabaseThread& database)
    : m_targets(targets), m_database(database),
      m_form(new ExperimentForm(targets, [this] { refreshControls(); })),
      m_view(new ExperimentView),
      m_offer(new TuningOffer(
          [this](const Experiment& search) { return connectionsOf(search, m_targets).at(0); },
          [this](const Experiment& search) { prepareBoots(search); }, m_failure->onFailure())),
      m_intro(makeInvitation(
          "Which change really helps?",
          "One run before and one after mostly compares noise. An experiment tries each "
          "combination many times in shuffled order, and says which differences are real. Or let "
          "the lab find your tuning. Either way, the target's settings are restored afterwards.")) {
    setObjectName("page");
    m_view->offers->addWidget(m_offer);
    m_view->offers->addWidget(m_useLoad, 0, Qt::AlignLeft);
    connect(m_useLoad, &QPushButton::clicked, this, &ExperimentPage::useWorstLoad);
    QFrame* panel = makeSettingsPanel();
    makeColumn(panel, {0, 4, 1, 0}, 0, {{m_form, 1}});
    m_fold = makeFold("Settings", "showSettings", panel);
    m_progress->setFixedWidth(120);
    auto* bar = makeRow(nullptr, {10, 4, 10, 2}, 10,
                        {m_start, m_fold, m_progress, {m_status, 1}, {m_storedBar, 1}});
    auto* results =
        makeColumn(nullptr, {10, 4, 10, 6}, 6, {m_saved, m_failure, {m_view, 1}, {m_intro, 1}});
    makeColumn(this, 0, 0, {bar, {makeRow(nullptr, 0, 0, {panel, {results, 1}}), 1}});
    connect(m_fold, &QPushButton::toggled, this, &ExperimentPage::refreshControls);

    bindKey(m_start, Qt::Key_F5);
    connect(m_start, &QPushButton::clicked, this, [this] {
        isMeasuring() ? m_experimenter->stop()
                      : start([this] { return Experiment{.plan = m_form->plan()}; });
    });
    connect(m_resume, &QPushButton::clicked, this,
            [this] { start([this] { return m_shown.value_or(Experiment()); }); });
    connect(m_stored, &QComboBox::activated, this, [this] {
        m_failure->hide();
        load(m_stored->currentData().toLongLong());
    });
    connect(m_export, &QPushButton::clicked, this, [this] {
        const auto saved = [this](const QString& text) {
            m_saved->setText(text);
            m_saved->show();
        };
        askToExport(this, m_shown.value_or(Experiment()), saved, m_failure->onFailure());
    });
    connect(m_delete, &QPushButton::clicked, this, &ExperimentPage::deleteShown);
    connect(&targets, &TargetList::changed, this, &ExperimentPage::refreshControls);
    connect(&targets, &TargetList::busyChanged, this, &ExperimentPage::refreshControls);
    display(std::nullopt);
}

QWidget* ExperimentPage::buildStoredBar() {
    m_stored->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_stored->setToolTip(tip("The experiments and searches that you have made."));
    m_resume->setToolTip(tip("Runs the experiment's remaining trials, on its original targets."));
    auto* bar = new QWidget;
    makeRow(bar, 0, 6, {{m_stored, 1}, m_resume, m_export, m_delete});
    return bar;
}

void ExperimentPage::prepareBoots(const Experiment& tuning) {
    try {
        m_form->fill(bootPlanAfter(tuning, {}));
        m_isPreparing = true;
        m_fold->setChecked(true);
        refreshControls();
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void ExperimentPage::useWorstLoad() {
    const Experiment search = m_shown.value_or(Experiment());
    if (const auto position = m_targets.indexOf(search.plan.target); position && !isLocked()) {
        m_targets.choose(*position);
        Requirement requirement = m_targets.requirement();
        requirement.loads = worstLoadsOf(search);
        m_targets.require(checkedRequirement(requirement), m_failure->onFailure());
        m_saved->setText("It is now the load in the requirement.");
        m_saved->show();
    }
}

void ExperimentPage::start(const std::function<Experiment()>& make) {
    try {
        Experiment experiment = make();
        if (!experiment.plan.reboots()) {
            return begin(experiment);
        }
        experiment.mayReboot = true;
        confirmLoss(
            this, "Reboot the target?",
            qs(rebootNotice(experiment.plan, connectionsOf(experiment, m_targets).at(0)->target())),
            "Reboot", [this, experiment] { begin(experiment); });
    } catch (const Failure& failure) {
        m_fold->setChecked(true);
        m_failure->showFailure(failure);
    }
}

void ExperimentPage::begin(const Experiment& experiment) {
    m_isPreparing = false;
    try {
        m_experimenter = std::make_unique<Experimenter>(connectionsOf(experiment, m_targets),
                                                        m_targets.access(), m_database, experiment);
    } catch (const Failure& failure) {
        m_fold->setChecked(true);
        return m_failure->showFailure(failure);
    }
    m_failure->hide();
    connect(m_experimenter.get(), &Experimenter::changed, this, &ExperimentPage::follow);
    connect(m_experimenter.get(), &Experimenter::ended, this, [this] {
        m_failure->showFailure(m_experimenter->failure());
        relist(m_experimenter->experiment().id);
    });
    refreshControls();
}

void ExperimentPage::follow() {
    const Experiment& experiment = m_experimenter->experiment();
    if (experiment.id == 0) {
        return refreshControls();
    }
    const bool isNew = !m_shown || m_shown->id != experiment.id || !m_shown->running;
    display(experiment);
    if (isNew) {
        relist(experiment.id);
    }
}

void ExperimentPage::showEvent(QShowEvent* /*event*/) {
    relist(m_shown ? m_shown->id : 0);
}

void ExperimentPage::relist(std::int64_t wanted) {
    const auto fill = [this, wanted](const std::vector<ExperimentSummary>& list) {
        m_stored->clear();
        for (const ExperimentSummary& one : list) {
            m_stored->addItem(
                qs(std::to_string(one.id) + " · " + one.name + " · " + stateName(one.state)),
                qlonglong{one.id});
        }
        m_stored->setCurrentIndex(std::max(m_stored->findData(qlonglong{wanted}), 0));
        if (!isMeasuring()) {
            list.empty() ? display(std::nullopt) : load(m_stored->currentData().toLongLong());
        }
    };
    m_database.ask(
        this,
        [](ExperimentStore store) {
            auto list = store.listExperiments();
            std::erase_if(list, std::mem_fn(&ExperimentSummary::isGuide)); // it has its own page
            return list;
        },
        fill, m_failure->onFailure());
}

void ExperimentPage::load(std::int64_t id) {
    m_database.ask(
        this, [id](ExperimentStore store) { return store.loadExperiment(id); },
        [this](Experiment experiment) {
            if (!isMeasuring()) {
                display(std::move(experiment));
            }
        },
        m_failure->onFailure());
}

void ExperimentPage::display(std::optional<Experiment> experiment) {
    if (!experiment || !m_shown || experiment->id != m_shown->id) {
        m_fold->setChecked(!experiment || m_isPreparing);
    }
    m_shown = std::move(experiment);
    m_saved->hide();
    m_view->setVisible(m_shown.has_value());
    m_intro->setVisible(!m_shown);
    m_useLoad->setVisible(m_shown && m_shown->plan.seeksLoad && !worstLoadsOf(*m_shown).empty() &&
                          m_targets.indexOf(m_shown->plan.target));
    m_resume->setVisible(m_shown && m_shown->state() == ExperimentState::Stopped);
    if (m_shown) {
        m_view->showExperiment(*m_shown);
        m_offer->offer(*m_shown);
    }
    refreshControls();
}

void ExperimentPage::deleteShown() {
    const std::int64_t id = m_stored->currentData().toLongLong();
    confirmDeletion(this, QString("Delete experiment %1? Its runs stay.").arg(id), [this, id] {
        m_database.ask(
            this, [id](ExperimentStore store) { store.deleteExperiment(id); },
            [this] { relist(0); }, m_failure->onFailure());
    });
}

void ExperimentPage::refreshControls() {
    const bool measuring = isMeasuring();
    m_start->setText(measuring                                            ? "Stop"
                     : m_form->mode() == ExperimentForm::Mode::FindTuning ? "Find my tuning"
                     : m_form->mode() == ExperimentForm::Mode::FindLoad   ? "Find the worst load"
                                                                          : "Start the experiment");
    setRole(m_start, measuring ? "stop" : "primary");
    m_start->setEnabled(!isLocked());
    for (QWidget* part : std::initializer_list<QWidget*>{m_form->widget(), m_stored, m_delete}) {
        part->setEnabled(!measuring);
    }
    m_resume->setEnabled(!measuring && !isLocked());
    // The bar has room for the stored experiments, or else for the state of the next or the running
    // one.
    m_storedBar->setVisible(m_shown && !measuring && !m_fold->isChecked());
    m_status->setVisible(m_storedBar->isHidden());
    m_progress->setVisible(measuring);
    if (measuring) {
        const Progress progress = progressOf(m_experimenter->experiment());
        m_progress->setValue(static_cast<int>(progress.fraction.value_or(0) * 1000));
        return m_status->setText(qs(progress.text + " · " + m_experimenter->activity()));
    }
    try {
        const ExperimentPlan plan = m_form->plan();
        m_status->setText(isLocked() ? "Another run is in progress."
                                     : qs(effortText(plan) + " on " +
                                          (plan.varies("target")            ? "each target in turn"
                                           : plan.target == localTargetName ? "this computer"
                                                                            : plan.target)));
    } catch (const Failure& failure) {
        m_status->setText(qs(failure.message));
    }
}

} // namespace latlab::app
