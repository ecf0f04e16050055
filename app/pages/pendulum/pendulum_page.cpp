#include "app/pages/pendulum/pendulum_page.h"

#include "agent/common/catalog/catalog.h"
#include "app/forms/parameter_form.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/pendulum/demonstration.h"

#include <QCheckBox>
#include <QHideEvent>
#include <QShortcut>

namespace latlab::app {
namespace {

struct SwitchKind {
    const char* setting;
    const char* text;
    const char* help;
};

constexpr std::array<SwitchKind, 3> switchKinds{{
    {"policy", "Priority", "Runs the controller under SCHED_FIFO, ahead of every normal thread."},
    {"mlockall", "mlockall",
     "Keeps the controller's memory in RAM. It matters only once memory runs short."},
    {"pinned", "Affinity",
     "Keeps the controller on one CPU. Alone, that does not keep the load off it."},
}};

/// The warnings that affect what the audience sees. The others are only stored with the run.
std::vector<Warning> warningsOnStage(const Run& run) {
    std::vector<Warning> warnings;
    for (const Warning& warning : run.warnings) {
        if (warning.id == "not-realtime") {
            warnings.push_back(
                {warning.id, "Pendulum A could not be tuned, so both will fall under load. A "
                             "practice board needs no privileges on this computer. " +
                                 warning.message});
        } else if (warning.id == "memory-not-locked" || warning.id == "load-died") {
            warnings.push_back(warning);
        }
    }
    return warnings;
}

} // namespace

PendulumPage::PendulumPage(TargetList& targets, DatabaseThread& database)
    : m_targets(targets), m_database(database) {
    setObjectName("page");
    setFocusProxy(m_start);
    makeColumn(this, {10, 6, 10, 6}, 6, {buildHead(), m_failure, m_warnings, {m_player, 1}});
    buildSwitches(0);
    buildSwitches(1);
    m_player->addBetween(buildActions());

    connect(m_start, &QPushButton::clicked, this, [this] { isMeasuring() ? stop() : start(); });
    m_space = new QShortcut(Qt::Key_Space, this, [this] { m_start->click(); });
    m_space->setEnabled(false); // outside a presentation, Space goes to the focused widget
    bindKey(m_start, Qt::Key_F5);
    new QShortcut(Qt::Key_Escape, this, [this] {
        m_player->replayCaption().isEmpty() ? present(false) : m_player->endReplay();
    });
    connect(m_player, &PendulumPlayer::changed, this, &PendulumPage::refresh);
    connect(&targets, &TargetList::busyChanged, this, &PendulumPage::refresh);
    connect(&targets, &TargetList::changed, this, [this] {
        if (!isMeasuring() && m_connection && m_connection != m_targets.current()) {
            clear(m_controller->request().deadline);
        }
        refresh();
    });
    preview();
}

void PendulumPage::addSetting(QBoxLayout* row, const std::string& name, const QString& label) {
    const Parameter& parameter = findTest("pendulum").parameter(name);
    auto* line = named(new QLineEdit(qs(valueText(parameter.initial))), qs("stage." + name), label);
    line->setToolTip(tip(parameter.help + " Stop the run to change it."));
    line->setFixedWidth(fontMetrics().horizontalAdvance("1000 µs") + 12);
    markWhenWrong(line, [&parameter](const std::string& text) { parseSetting(parameter, text); });
    connect(line, &QLineEdit::textEdited, this, &PendulumPage::preview);
    connect(line, &QLineEdit::returnPressed, m_start, [this] {
        m_start->setFocus(); // so that the keys reach the controls
        m_start->click();
    });
    addItems(row, {makeLabel(label, "muted"), line});
    m_fields[name] = line;
}

QLayout* PendulumPage::buildHead() {
    auto* settings = makeLayout<QHBoxLayout>(m_settings, 0, 6);
    addSetting(settings, "interval", "Period");
    addSetting(settings, "pole", "Pole, mm");
    m_start->setToolTip(
        tip("Starts or stops both controllers on the target (F5). The run is kept."));
    m_start->setMinimumWidth(fontMetrics().horizontalAdvance("Start") * 3);
    m_caption->setMinimumHeight(fontMetrics().lineSpacing() * 2 + 4);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = makeRow(nullptr, 0, 12, {m_start, {m_caption, 1}, m_settings});
    addControl(row, m_present, "F", "Full screen, with large type and a key for everything",
               [this] { present(!m_presenting); });
    return row;
}

void PendulumPage::addControl(QBoxLayout* row, QAbstractButton* button, const QString& key,
                              const std::string& help, const std::function<void()>& action) {
    m_controls.push_back({button, button->text(), key});
    button->setToolTip(tip(help + " (key " + key.toStdString() + ")"));
    row->addWidget(button);
    bindKey(button, key);
    connect(button, &QAbstractButton::clicked, this, [this, action] {
        m_failure->hide();
        action();
    });
}

void PendulumPage::buildSwitches(std::size_t series) {
    auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 24);
    row->addStretch();
    for (std::size_t i = 0; i < switchKinds.size(); ++i) {
        const SwitchKind& kind = switchKinds.at(i);
        auto* box = m_switches.at(series).at(i) = new QCheckBox(kind.text);
        box->setObjectName(QString(series == 0 ? "a." : "b.") + kind.setting);
        addControl(row, box, QString::number(series * 3 + i + 1), kind.help, [=, this] {
            const Value value =
                i == 0 ? Value(box->isChecked() ? "fifo" : "other") : Value(box->isChecked());
            m_controller->steer(Adjust{series, {{{switchKinds.at(i).setting, value}}}});
        });
    }
    row->addStretch();
    m_player->underStage(series)->addLayout(row);
}

QWidget* PendulumPage::buildActions() {
    auto* bar = new QWidget;
    auto* row = makeRow(bar, 0, 6, {makeLabel("Loads", "muted")});
    for (const auto& [name, key] :
         {std::pair("scheduler", "L"), {"cpu", "C"}, {"memory", "M"}, {"disk", "D"}}) {
        const LoadDescription& load = findLoad(name);
        QPushButton* button = m_loads[name] =
            makeButton(qs(load.label), ("stageLoad." + load.name).c_str(), "toggle");
        button->setCheckable(true);
        addControl(row, button, key, load.help, [this, button, &load] {
            if (isMeasuring()) {
                m_controller->switchLoad(demonstrationLoad(m_controller->request().plan, load.name),
                                         button->isChecked());
            }
        });
    }
    row->addStretch();
    addControl(row, m_nudge, "N", "Gives both poles the same push.", [this] {
        m_nudgedRight = !m_nudgedRight;
        m_controller->steer(Nudge{0, m_nudgedRight});
        m_controller->steer(Nudge{1, m_nudgedRight});
    });
    addControl(
        row, m_stall, "S",
        "Blocks the CPUs at priority 99 for three times the limit, up to 100 ms. No tuning helps "
        "against that.",
        [this] { m_controller->switchLoad(topplingStall(m_player->current()->limitNs()), true); });
    addControl(row, m_replay, "R",
               "The latest fall in slow motion, beside the stall that caused it. Press again for "
               "the previous fall, or Esc to end the replay.",
               [this] { m_player->replay(); });
    return bar;
}

RunRequest PendulumPage::request() const {
    TypedSettings typed;
    for (const auto& [name, line] : m_fields) {
        typed[name] = line->text().toStdString();
    }
    std::vector<std::string> loads;
    for (const auto& [name, button] : m_loads) {
        loads.insert(loads.end(), button->isChecked() ? 1 : 0, name);
    }
    return demonstrationRequest(*m_targets.current(), typed, loads);
}

void PendulumPage::clear(const std::optional<Nanoseconds>& limit) {
    m_controller.reset();
    m_connection.reset();
    m_failure->hide();
    m_player->rest(limit.value_or(Nanoseconds()).count());
    refresh();
}

void PendulumPage::preview() {
    try {
        clear(request().deadline);
    } catch (const Failure&) { // Start will report what is wrong
        return;
    }
}

void PendulumPage::start() {
    try {
        const RunRequest planned = request();
        m_claim = m_targets.access().claim({m_targets.current()->target().name},
                                           TargetAccess::Use::Foreground, [this] { stop(); });
        clear(planned.deadline);
        m_connection = m_targets.current();
        m_controller = std::make_unique<RunController>(*m_connection, m_database, planned);
    } catch (Failure& failure) {
        for (std::string* text : {&failure.message, &failure.fix}) { // this page says "period"
            *text = qs(*text)
                        .replace("an interval", "a period")
                        .replace("interval", "period")
                        .toStdString();
        }
        return m_failure->showFailure(failure);
    }
    m_player->follow(*m_controller);
    connect(m_controller.get(), &RunController::updated, this, &PendulumPage::followLoads);
    connect(m_controller.get(), &RunController::changed, this, &PendulumPage::refresh);
    connect(m_controller.get(), &RunController::loadRefused, this, &PendulumPage::refuse);
    connect(m_controller.get(), &RunController::ended, this, [this] {
        m_claim.reset();
        refresh();
        m_failure->showFailure(m_controller->failure());
    });
    refresh();
}

bool PendulumPage::isMeasuring() const {
    return m_controller && m_controller->phase() != RunController::Phase::Ended;
}

void PendulumPage::stop() {
    m_controller->stop();
}

void PendulumPage::refuse(const std::string& load, const Failure& failure) {
    if (m_loads.contains(load)) {
        m_loads.at(load)->setChecked(false);
    }
    m_failure->showFailure(failure);
    m_switchesShown = {};
    refreshSwitches();
}

void PendulumPage::followLoads(const Update& update) {
    for (const Event& event : update.events) {
        if (event.kind == Event::Kind::LoadDied && m_loads.contains(event.subject)) {
            m_loads.at(event.subject)->setChecked(false);
        }
    }
}

void PendulumPage::present(bool presenting) {
    if (std::exchange(m_presenting, presenting) == presenting) {
        return;
    }
    for (const Control& control : m_controls) {
        control.button->setText(presenting ? control.text + " [" + control.key + ']'
                                           : control.text);
    }
    if (presenting) {
        m_present->setText("Leave [Esc]");
        m_start->setFocus();
    }
    m_space->setEnabled(presenting);
    m_settings->setVisible(!presenting);
    resizeEvent(nullptr);
    refresh();
    emit presentingChanged(presenting);
}

void PendulumPage::resizeEvent(QResizeEvent* /*event*/) {
    const int usual = QFontInfo(window()->font()).pixelSize();
    const int pixels = std::max(std::min(height() / 38, width() / 68), usual + 1);
    const QString sheet =
        m_presenting
            ? QString("* { font-size: %1px; } #pendulumCaption { font-weight: bold; }").arg(pixels)
            : QString();
    if (sheet != styleSheet()) {
        setStyleSheet(sheet);
    }
}

void PendulumPage::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) { // another page was chosen, and it needs the sidebar
        present(false);
    }
}

QString PendulumPage::caption() const {
    const Connection& connection = *m_targets.current();
    const PendulumPlayback* playback = m_player->current();
    if (QString replay = m_player->replayCaption(); !replay.isEmpty()) {
        return replay;
    }
    if (isLocked()) {
        return "Another page is measuring.";
    }
    if (playback == nullptr) {
        return isMeasuring()
                   ? qs(connection.preparation().text.empty() ? "Starting"
                                                              : connection.preparation().text) +
                         "…"
                   : qs("Two controllers balance simulated poles on " +
                        (connection.target().isLocal() ? "this computer"
                                                       : connection.target().name) +
                        ". Only their real latency can make the poles fall.");
    }
    if (!isMeasuring()) {
        const std::string cure = cureSentence(*playback);
        return qs((cure.empty() ? testSentence(playback->run()) : cure) +
                  (playback->run().id > 0 && !m_presenting
                       ? " Kept\u00a0as\u00a0run\u00a0" + std::to_string(playback->run().id) + '.'
                       : ""));
    }
    const bool loaded =
        std::ranges::any_of(m_loads, [](const auto& load) { return load.second->isChecked(); });
    const std::string pace =
        playback->run().wasEmulated() && std::abs(std::log(playback->pace())) > 0.3
            ? " The board's clock runs at " + fixedText(playback->pace(), 1) +
                  " times the speed of this computer's."
            : "";
    return qs(demonstrationHint(*playback, loaded) + pace);
}

/// A box changes only when the target reports a change, so a click is not undone before its reply.
void PendulumPage::refreshSwitches() {
    const PendulumPlayback* playback = m_player->current();
    for (std::size_t series = 0; series < m_switches.size(); ++series) {
        const bool known = playback != nullptr && series < playback->sequence().pendulums();
        const Switches now = known ? playback->switches(series)
                                   : Switches{series == 0, series == 0, series == 0, "planned"};
        const std::string state = now.detail + now.label();
        const bool news = std::exchange(m_switchesShown.at(series), state) != state;
        const std::array states{now.priority, now.mlockall, now.affinity};
        for (std::size_t i = 0; i < states.size(); ++i) {
            QCheckBox* box = m_switches.at(series).at(i);
            box->setEnabled(known && isMeasuring());
            box->setChecked(news ? states.at(i) : box->isChecked());
        }
    }
}

void PendulumPage::refresh() {
    const PendulumPlayback* playback = m_player->current();
    const bool live = isMeasuring() && playback != nullptr;
    m_start->setText(QString(isMeasuring() ? "Stop" : "Start") + (m_presenting ? " [Space]" : ""));
    m_start->setEnabled(!isLocked());
    setRole(m_start, isMeasuring() ? "stop" : "primary");
    m_settings->setEnabled(!isMeasuring());
    m_nudge->setEnabled(live);
    m_stall->setEnabled(live);
    m_replay->setEnabled(m_player->canReplay());
    m_caption->setText(caption());
    setRole(m_caption, m_player->replayCaption().isEmpty() ? "" : "bad");
    m_warnings->showWarnings(playback != nullptr ? warningsOnStage(playback->run())
                                                 : std::vector<Warning>());
    refreshSwitches();
}

} // namespace latlab::app
