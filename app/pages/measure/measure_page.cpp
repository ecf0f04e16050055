#include "app/pages/measure/measure_page.h"

#include "app/forms/load_list.h"
#include "app/forms/process_picker.h"
#include "app/forms/settings_panel.h"
#include "app/forms/test_form.h"
#include "app/pages/measure/command_lines.h"
#include "app/pages/measure/test_intro.h"
#include "app/views/run_view.h"
#include "app/widgets/steps_view.h"
#include "app/widgets/view_stack.h"
#include "core/analysis/verdict.h"
#include "core/model/presets.h"

#include <QPointer>
#include <QScopedValueRollback>

namespace latlab::app {

MeasurePage::MeasurePage(TargetList& targets, Fleet& fleet, DatabaseThread& database)
    : m_targets(targets), m_fleet(fleet), m_settings(new SettingsPanel(database)),
      m_lines(new CommandLines), m_intro(new TestIntro), m_steps(new StepsView),
      m_view(new RunView(database)), m_content(new ViewStack) {
    setObjectName("page");
    setFocusProxy(m_start);
    QWidget* settings = buildSettings();
    m_fold = makeFold("Settings and loads", "showSettings", settings);
    m_fold->setChecked(true);
    auto* results =
        makeColumn(nullptr, {10, 4, 10, 6}, 6,
                   {{m_steps, 0, Qt::AlignLeft}, m_failure, m_link, {m_content, 1}, m_lines});
    makeColumn(this, 0, 0, {buildBar(), {makeRow(nullptr, 0, 0, {settings, {results, 1}}), 1}});
    m_content->addWidget(m_intro);
    m_content->addWidget(m_view);

    connect(m_start, &QPushButton::clicked, this, [this] { isMeasuring() ? stop() : start(); });
    bindKey(m_start, Qt::Key_F5);
    connect(m_mark, &QLineEdit::returnPressed, this, &MeasurePage::addMark);
    connectSettings();
    connect(&targets, &TargetList::changed, this, &MeasurePage::followTarget);
    connect(&fleet, &Fleet::changed, this, [this] {
        if (m_controller ||
            m_fleet.on(*m_targets.current())) { // the other targets' runs change nothing here
            followTarget();
        }
    });
    connect(&targets, &TargetList::busyChanged, this, &MeasurePage::refreshControls);
    connect(&targets, &TargetList::unreadable, m_failure, &Banner::showFailure);
    refreshControls();
    refreshTexts();
}

void MeasurePage::connectSettings() {
    connect(&m_settings->loads(), &LoadList::switched, this, &MeasurePage::switchLoad);
    connect(&m_settings->loads(), &LoadList::stallRequested, this, &MeasurePage::stallOnce);
    connect(m_settings, &SettingsPanel::changed, this, &MeasurePage::refreshTexts);
    connect(m_settings, &SettingsPanel::testChosen, this, &MeasurePage::showIntro);
    connect(&m_settings->testForm(), &TestForm::processWanted, this, [this](QLineEdit* field) {
        pickProcess(this, *m_targets.current(),
                    [this, field = QPointer(field)](const std::string& word) {
                        if (field) {
                            field->setText(qs(word));
                            refreshTexts();
                        }
                    });
    });
    connect(m_settings, &SettingsPanel::failed, m_failure, &Banner::showFailure);
    connect(m_lines, &CommandLines::pasted, this,
            [this](const TypedSettings& typed) { m_settings->setTest("timer", typed); });
}

QLayout* MeasurePage::buildBar() {
    m_start->setToolTip(tip("Starts or stops a run (F5). Every run is kept, a stopped one too."));
    m_start->setMinimumWidth(120);
    m_mark->setPlaceholderText("Mark this moment: type, then Enter");
    m_mark->setToolTip(tip("Puts a note such as \"plugged in USB\" on the timeline, at the moment "
                           "when you press Enter."));
    m_mark->setMaxLength(100);
    m_mark->setFixedWidth(fontMetrics().horizontalAdvance(m_mark->placeholderText()) + 20);
    m_progress->setFixedWidth(120);
    return makeRow(nullptr, {10, 4, 10, 2}, 10,
                   {m_start, m_fold, m_progress, {m_status, 1}, m_mark});
}

QWidget* MeasurePage::buildSettings() {
    QPushButton* lines = makeFold("Command lines", "showLines", m_lines);
    lines->setToolTip(
        tip("These settings as a latlab and a cyclictest command, and a field for pasting one."));
    auto* bottom = makeColumn(nullptr, {14, 2, 14, 6}, 4, {lines});

    QFrame* panel = makeSettingsPanel();
    // The margin leaves the border in view.
    makeColumn(panel, {0, 10, 1, 0}, 0, {{m_settings, 1}, bottom});
    return panel;
}

void MeasurePage::showIntro() {
    m_failure->hide();
    m_content->setCurrentWidget(m_intro);
}

QString MeasurePage::targetName() const {
    const Target& target = m_targets.current()->target();
    return target.isLocal() ? "this computer"
                            : fontMetrics().elidedText(qs(target.name), Qt::ElideRight, 150);
}

void MeasurePage::refreshTexts() {
    const Connection& connection = *m_targets.current();
    m_settings->showTarget(connection);
    m_settings->testForm().showAvailability(connection.facts());
    QStringList peers;
    for (const auto& known : m_targets.all()) {
        if (!known->target().isPractice()) {
            peers.append(qs(displayName(known->target().name)));
        }
    }
    m_settings->testForm().offerPeers(peers);
    m_intro->showTest(m_settings->testForm().test(), targetName(), connection.facts());
    m_lines->showRequest([this] { return m_settings->request(); }, connection.target(),
                         connection.facts());
}

bool MeasurePage::isMeasuring() const {
    return m_controller && m_controller->phase() != RunController::Phase::Ended;
}

std::optional<RunPlan> MeasurePage::plan() const {
    try {
        return m_settings->request().plan;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

std::string MeasurePage::settings() const {
    try {
        return presetJson(presetOf("form", m_settings->request()));
    } catch (const Failure&) {
        return {};
    }
}

void MeasurePage::restoreSettings(const std::string& json) {
    try {
        if (json != settings()) { // or the first preset would be called "Custom"
            m_settings->fill(parsePreset(json).request());
        }
    } catch (const std::exception&) { // the form keeps the first preset
        return;
    }
}

void MeasurePage::aimAt(const CpuList& cpus, int priority) {
    m_settings->set({{"cpus", formatCpuList(cpus)}, {"priority", std::to_string(priority)}});
    m_fold->setChecked(true);
}

void MeasurePage::confirm(const Intent& intent) {
    try {
        const Requirement found{.cpus = formatCpuList(intent.cpus),
                                .priority = std::to_string(intent.priority)};
        Preset preset{.test = defaultTest().name};
        // A timer sends no packet, so it could not confirm a fix for the device's card.
        if (m_controller && m_controller->request().plan.traits().asksDevice) {
            preset = presetOf("last run", m_controller->request());
            preset.name.clear(); // so that it takes the requirement's loads, if it has none
            for (const char* name : {"cpus", "priority", "loops"}) {
                preset.settings.erase(name);
            }
        }
        repeat(
            found.over(m_targets.requirement()).appliedTo(preset).request({{"duration", "1 min"}}));
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void MeasurePage::repeat(const RunRequest& request) {
    m_settings->fill(request);
    RunRequest again = request;
    again.detached = m_settings->request().detached;
    again.recordFolder = m_settings->request().recordFolder;
    begin(again);
}

void MeasurePage::prepare(const RunRequest& request, const std::string& remark) {
    m_settings->fill(request);
    m_fold->setChecked(true);
    m_failure->showWarnings({{"prepared", remark}});
}

void MeasurePage::start() {
    try {
        begin(m_settings->request());
    } catch (const Failure& failure) {
        m_fold->setChecked(true);
        m_failure->showFailure(failure);
    }
}

void MeasurePage::begin(const RunRequest& request) {
    const QScopedValueRollback own(m_startingOwn, true);
    m_fleet.start(m_targets.current(), request);
}

void MeasurePage::followTarget() {
    const auto controller = m_fleet.on(*m_targets.current());
    if (controller != m_controller) {
        if (m_controller) {
            m_controller->disconnect(this);
        }
        m_controller = controller;
        m_eventsSeen = 0;
        m_formIsStale = isMeasuring() && !m_startingOwn;
        m_mark->clear();
        m_failure->hide();
        if (!m_startingOwn) { // the view showed another target's run
            m_content->setCurrentWidget(m_intro);
        }
        m_settings->setMeasuring(isMeasuring());
        m_fold->setChecked(!controller);
        if (controller) {
            connect(controller.get(), &RunController::changed, this, &MeasurePage::followRun);
            connect(controller.get(), &RunController::ended, this, &MeasurePage::finish);
            connect(controller.get(), &RunController::loadRefused, this, &MeasurePage::refuseLoad);
            followRun();
        }
        if (controller && !isMeasuring()) {
            finish();
        }
    }
    if (const std::pair now(m_targets.current()->target().name, m_targets.requirement());
        !isMeasuring() && m_required != now) {
        m_settings->require(std::exchange(m_required, now).second, now.second);
    }
    refreshTexts();
    refreshControls();
}

void MeasurePage::stop() {
    m_controller->stop();
    refreshControls();
}

void MeasurePage::finish() {
    const auto run = m_controller->run();
    if (!run || !run->failure) { // otherwise the run view shows the failure
        m_failure->showFailure(m_controller->failure());
    }
    m_settings->setMeasuring(false);
    m_fold->setChecked(m_fold->isChecked() || !run ||
                       run->state == RunState::Failed); // a setting may have been refused
}

void MeasurePage::switchLoad(const std::string& name, bool on) {
    if (!isMeasuring()) {
        return;
    }
    m_failure->hide();
    try {
        m_controller->switchLoad(on ? m_settings->loads().load(name) : LoadPlan{name, {}}, on);
    } catch (const Failure& failure) {
        refuseLoad(name, failure);
        m_formIsStale = m_controller->isReconnecting(); // then the load was not switched off
        followRun();
    }
}

void MeasurePage::stallOnce() {
    m_failure->hide();
    try {
        if (m_controller->phase() == RunController::Phase::Measuring) {
            m_controller->switchLoad(m_settings->loads().singleStall(), true);
        }
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void MeasurePage::addMark() {
    const QString text = m_mark->text().trimmed();
    m_controller->mark(text.isEmpty() ? "mark" : text.toStdString());
    m_mark->clear();
}

void MeasurePage::refuseLoad(const std::string& name, const Failure& failure) {
    m_settings->loads().untick(name);
    m_failure->showFailure(failure);
}

void MeasurePage::followRun() {
    if (m_formIsStale && !m_controller->request().plan.test.empty()) {
        m_formIsStale = false;
        const auto run = m_controller->run();
        try {
            m_settings->fill(m_controller->request(), run.get());
        } catch (const Failure&) { // the run's details show what the form cannot
        }
        m_settings->setMeasuring(isMeasuring());
        m_eventsSeen = run ? run->events.size() : 0;
        refreshTexts();
    }
    if (const auto run = m_controller->run()) {
        m_view->showRun(run);
        m_content->setCurrentWidget(m_view);
        m_settings->loads().showRates(*run);
        for (; m_eventsSeen < run->events.size(); ++m_eventsSeen) {
            const Event& event = run->events[m_eventsSeen];
            const auto stillOn = [&](const LoadSpan& span) {
                return span.load.name == event.subject && !span.endNs;
            };
            // A load that died stays ticked, or the next run would pass without that load.
            if (event.kind == Event::Kind::LoadDone &&
                std::ranges::none_of(loadSpans(*run), stillOn)) {
                m_settings->loads().untick(event.subject);
            }
        }
    }
    refreshControls();
}

void MeasurePage::refreshControls() {
    const Connection& connection = *m_targets.current();
    const bool measuring = isMeasuring();
    m_start->setEnabled(!isLocked());
    m_lines->setEditable(!measuring);

    m_steps->showConnection(connection);
    const bool connecting = connection.state() == Connection::State::Connecting;
    const bool refused =
        connection.failure() && connection.failure()->kind != Failure::Kind::Broken;
    const bool away = measuring && m_controller->isReconnecting();
    m_steps->setVisible(!connection.target().isLocal() && (connecting || refused) && !away);
    if (const auto cause = away ? m_controller->linkFailure() : std::nullopt) {
        m_link->showWarnings(
            {{"reconnecting",
              "Reconnecting. The run continues on the target, and its samples will be fetched. " +
                  cause->message}});
    } else {
        m_link->hide();
    }
    m_start->setText(!measuring ? "Start" : m_controller->isStopping() ? "Stopping…" : "Stop");
    setRole(m_start, measuring ? "stop" : "primary");

    const auto run = measuring ? m_controller->run() : nullptr;
    m_mark->setVisible(m_controller && m_controller->phase() == RunController::Phase::Measuring &&
                       !away);
    const Progress progress = run ? progressOf(*run) : Progress{};
    m_progress->setVisible(progress.fraction.has_value());
    m_progress->setValue(static_cast<int>(progress.fraction.value_or(0) * 1000));
    m_status->setText(away         ? "Reconnecting…"
                      : run        ? qs(progress.text)
                      : isLocked() ? "Another page is measuring"
                      : !measuring ? "Measures " + targetName()
                      : connecting ? "Connecting…"
                                   : "Starting…");
}

} // namespace latlab::app
