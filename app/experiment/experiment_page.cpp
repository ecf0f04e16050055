#include "app/experiment/experiment_page.h"

#include "agent/protocol/text.h"
#include "app/experiment/experiment_form.h"
#include "app/experiment/experiment_view.h"
#include "app/experiment/result_actions.h"
#include "app/window/questions.h"
#include "core/experiment/experiment_text.h"

#include <QProgressBar>

namespace latlab::app {

ExperimentPage::ExperimentPage(TargetBook& targets, const Fleet& fleet, Library& library)
    : m_targets(targets), m_fleet(fleet), m_library(library), m_progress(new QProgressBar),
      m_form(new ExperimentForm(targets, [this] { refreshControls(); })),
      m_view(new ExperimentView),
      m_offer(new TuningOffer([this](const Experiment& search) { return reach(search).at(0); },
                              failing())),
      m_intro(makeInvitation(
          "Which change really helps?",
          "One run before and one after mostly compares noise. An experiment tries each "
          "combination many times in shuffled order, and says which differences are real. Or let "
          "the lab find your tuning. Either way, the target ends as it began.")) {
    setObjectName("page");
    m_view->offers->addWidget(m_offer);
    m_saved->setObjectName("experimentSaved");
    auto* layout = makeLayout<QHBoxLayout>(this, 0, 0);
    layout->addWidget(buildControls());
    auto* results = makeLayout<QVBoxLayout>(nullptr, 14, 8);
    layout->addLayout(results, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{m_storedBar, m_saved, m_failure}) {
        results->addWidget(part);
    }
    results->addWidget(m_view, 1);
    results->addWidget(m_intro, 1);

    bindKey(m_start, Qt::Key_F5);
    connect(m_start, &QPushButton::clicked, this, [this] {
        isMeasuring() ? stop() : start([this] { return Experiment{.plan = m_form->plan()}; });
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
        askToExport(this, m_shown.value_or(Experiment()), saved, failing());
    });
    connect(m_delete, &QPushButton::clicked, this, &ExperimentPage::deleteShown);
    connect(&targets, &TargetBook::changed, this, &ExperimentPage::refreshControls);
    display(std::nullopt);
}

QWidget* ExperimentPage::buildControls() {
    m_start->setMinimumHeight(42);
    m_status->setObjectName("experimentStatus");
    m_status->setAlignment(Qt::AlignHCenter | Qt::AlignTop);
    m_status->setFixedHeight(3 * fontMetrics().lineSpacing()); // so that the form stays put
    m_progress->setTextVisible(false);
    m_progress->setRange(0, 1000);
    auto* top = makeLayout<QVBoxLayout>(nullptr, 0, 8);
    top->setContentsMargins(14, 14, 14, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{m_start, m_progress, m_status}) {
        top->addWidget(part);
    }
    QFrame* panel = makeSettingsPanel();
    auto* column = makeLayout<QVBoxLayout>(panel, 0, 0);
    column->setContentsMargins(0, 0, 1, 0);
    column->addLayout(top);
    column->addWidget(m_form, 1);
    return panel;
}

QWidget* ExperimentPage::buildStoredBar() {
    m_stored->setObjectName("storedExperiments");
    m_stored->setAccessibleName("Stored experiments");
    m_stored->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_stored->setToolTip(tip("The experiments and searches that you have made."));
    m_resume->setToolTip(tip("Makes the trials that it lacks, on its own targets."));
    auto* bar = new QWidget;
    auto* row = makeLayout<QHBoxLayout>(bar, 0, 6);
    row->addWidget(m_stored, 1);
    for (QPushButton* button : {m_resume, m_export, m_delete}) {
        row->addWidget(button);
    }
    return bar;
}

OnFailure ExperimentPage::failing() {
    return [this](const Failure& failure) { m_failure->showFailure(failure); };
}

std::vector<std::string> ExperimentPage::otherTargets() const {
    return isMeasuring() ? m_experimenter->experiment().plan.targets() : std::vector<std::string>();
}

std::vector<std::shared_ptr<Connection>> ExperimentPage::reach(const Experiment& experiment) {
    std::vector<std::shared_ptr<Connection>> connections;
    for (const std::string& name : experiment.plan.targets()) {
        const auto listed = std::ranges::find(m_targets.all(), name,
                                              [](const auto& one) { return one->target().name; });
        const auto stored = std::ranges::find(experiment.targets, name, &Target::name);
        if (listed == m_targets.all().end() && stored == experiment.targets.end()) {
            throw usageFailure("unknown-target", "There is no target named " + inQuotes(name) + ".",
                               "Use the names in the sidebar, and \"local\" for this computer.");
        }
        connections.push_back(listed != m_targets.all().end() ? *listed : m_targets.admit(*stored));
        if (m_locked || m_fleet.isMeasuring(*connections.back())) {
            throw usageFailure("busy", "A run is going on.", "Stop it first.");
        }
    }
    return connections;
}

void ExperimentPage::start(const std::function<Experiment()>& make) {
    try {
        const Experiment experiment = make();
        m_experimenter = std::make_unique<Experimenter>(reach(experiment), m_library, experiment);
    } catch (const Failure& failure) {
        return m_failure->showFailure(failure);
    }
    m_failure->hide();
    connect(m_experimenter.get(), &Experimenter::changed, this, &ExperimentPage::follow);
    connect(m_experimenter.get(), &Experimenter::ended, this, [this] {
        m_failure->showFailure(m_experimenter->failure());
        relist(m_experimenter->experiment().id);
        emit measuringChanged(false);
    });
    emit measuringChanged(true);
    refreshControls();
}

void ExperimentPage::follow() {
    const Experiment& experiment = m_experimenter->experiment();
    if (experiment.id == 0) {
        return refreshControls();
    }
    const bool isNews = !m_shown || m_shown->id != experiment.id || !m_shown->running;
    display(experiment);
    if (isNews) {
        relist(experiment.id);
    }
}

void ExperimentPage::stop() {
    if (isMeasuring()) {
        m_experimenter->stop();
    }
}

void ExperimentPage::setLocked(bool locked) {
    m_locked = locked;
    refreshControls();
}

void ExperimentPage::showEvent(QShowEvent* /*event*/) {
    relist(m_shown ? m_shown->id : 0);
}

void ExperimentPage::relist(std::int64_t wanted) {
    const auto fill = [this, wanted](const std::vector<ExperimentSummary>& list) {
        m_stored->clear();
        for (const ExperimentSummary& one : list) {
            m_stored->addItem(qs(std::to_string(one.id) + " · " + one.name + " · " + one.state),
                              qlonglong{one.id});
        }
        m_stored->setCurrentIndex(std::max(m_stored->findData(qlonglong{wanted}), 0));
        if (!isMeasuring()) {
            list.empty() ? display(std::nullopt) : load(m_stored->currentData().toLongLong());
        }
    };
    m_library.ask(
        this, [](Store& store) { return store.listExperiments(); }, fill, failing());
}

void ExperimentPage::load(std::int64_t id) {
    m_library.ask(
        this, [id](Store& store) { return store.loadExperiment(id); },
        [this](Experiment experiment) {
            if (!isMeasuring()) {
                display(std::move(experiment));
            }
        },
        failing());
}

void ExperimentPage::display(std::optional<Experiment> experiment) {
    m_shown = std::move(experiment);
    m_saved->hide();
    m_storedBar->setVisible(m_shown.has_value());
    m_view->setVisible(m_shown.has_value());
    m_intro->setVisible(!m_shown);
    m_resume->setVisible(m_shown && !m_shown->running && m_shown->next());
    if (m_shown) {
        m_view->showExperiment(*m_shown);
        m_offer->offer(*m_shown);
    }
    refreshControls();
}

void ExperimentPage::deleteShown() {
    const std::int64_t id = m_stored->currentData().toLongLong();
    confirmDeletion(this, QString("Delete experiment %1? Its runs stay.").arg(id), [this, id] {
        m_library.ask(
            this, [id](Store& store) { store.deleteExperiment(id); }, [this] { relist(0); },
            failing());
    });
}

void ExperimentPage::refreshControls() {
    const bool measuring = isMeasuring();
    m_start->setText(measuring            ? "Stop"
                     : m_form->isSearch() ? "Find my tuning"
                                          : "Start the experiment");
    setRole(m_start, measuring ? "stop" : "primary");
    m_start->setEnabled(!m_locked);
    for (QWidget* part : std::initializer_list<QWidget*>{m_form->widget(), m_stored, m_delete}) {
        part->setEnabled(!measuring);
    }
    m_resume->setEnabled(!measuring && !m_locked);
    m_progress->setValue(0);
    if (measuring) {
        const Progress progress = progressOf(m_experimenter->experiment());
        m_progress->setValue(static_cast<int>(progress.fraction.value_or(0) * 1000));
        return m_status->setText(qs(progress.text + '\n' + m_experimenter->activity()));
    }
    try {
        const ExperimentPlan plan = m_form->plan();
        m_status->setText(m_locked ? "Another run is going on."
                                   : qs(effortText(plan) + " on " +
                                        (plan.varies("target")            ? "each target in turn"
                                         : plan.target == localTargetName ? "this computer"
                                                                          : plan.target)));
    } catch (const Failure& failure) {
        m_status->setText(qs(failure.message));
    }
}

} // namespace latlab::app
