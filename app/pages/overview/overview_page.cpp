#include "app/pages/overview/overview_page.h"

#include "app/forms/keep_box.h"
#include "app/forms/parameter_form.h"
#include "app/pages/overview/history_plot.h"
#include "app/pages/overview/targets_table.h"
#include "app/widgets/questions.h"
#include "core/analysis/statistics.h"
#include "core/model/target_facts.h"
#include "core/session/detaching.h"
#include "core/store/history_store.h"
#include "core/store/preset_store.h"

namespace latlab::app {
namespace {

using namespace std::chrono_literals;

std::int64_t msAgo(std::chrono::milliseconds time) {
    return QDateTime::currentMSecsSinceEpoch() - time.count();
}

/// The release without its vendor's suffix, which would not leave room for the model.
std::string shortKernel(const Facts& facts) {
    const std::string release = fact(facts, "kernel_release");
    return release.empty()
               ? ""
               : release.substr(0, release.find_first_of("-+")) + ' ' + kernelType(facts);
}

bool isOutOfReach(const Fleet& fleet, const Connection& connection) {
    return fleet.isMeasuring(connection) ? fleet.on(connection)->isReconnecting()
                                         : fleet.waitingOn(connection.target().name) != nullptr;
}

} // namespace

OverviewPage::OverviewPage(TargetList& targets, Fleet& fleet, DatabaseThread& database,
                           std::function<void(std::size_t)> open)
    : m_targets(targets), m_fleet(fleet), m_database(database),
      m_keep(new KeepBox("keepAllRunning")),
      m_table(new TargetsTable([this] { m_showTimer.start(0); })), m_plot(new HistoryPlot),
      m_splitter(makeSplitter(makeCard(6, 0, {m_table}), buildPlot(), 1)) {
    setObjectName("page");
    makeColumn(this, {10, 6, 10, 6}, 6, {buildHeading(), buildForm(), m_failure, {m_splitter, 1}});

    m_showTimer.setSingleShot(true);
    connect(&m_showTimer, &QTimer::timeout, this, &OverviewPage::showTargets);
    connect(&m_readTimer, &QTimer::timeout, this, &OverviewPage::readHistories);
    const auto showSoon = [this] {
        if (isVisible() && !m_showTimer.isActive()) {
            m_showTimer.start(100ms);
        }
    };
    connect(&targets, &TargetList::changed, this, showSoon);
    connect(&fleet, &Fleet::changed, this, showSoon);
    connect(&fleet, &Fleet::failed, m_failure, &Banner::showFailure);
    connect(m_table, &QTableWidget::itemSelectionChanged, this, &OverviewPage::showPlot);
    connect(m_table, &QTableWidget::cellActivated, this,
            [open = std::move(open)](int row) { open(static_cast<std::size_t>(row)); });
}

QLayout* OverviewPage::buildHeading() {
    QPushButton* all = makeButton("Tick all", "tickAll", "link");
    QPushButton* none = makeButton("None", "tickNone", "link");
    connect(all, &QPushButton::clicked, this, [this] { m_table->tickAll(true); });
    connect(none, &QPushButton::clicked, this, [this] { m_table->tickAll(false); });
    m_stop->setToolTip(tip("Ends the runs of the ticked targets, and keeps them."));
    m_pickUp->setToolTip(tip("Fetches and follows the detached runs on the ticked targets."));
    m_giveUp->setToolTip(tip("For ticked targets that stay unreachable: closes their runs with the "
                             "data received so far."));
    for (const auto& [button, action] :
         {std::pair(m_stop, &Fleet::stop), {m_pickUp, &Fleet::pickUp}}) {
        connect(button, &QPushButton::clicked, this, [this, action = action] {
            for (const auto& connection : ticked()) {
                (m_fleet.*action)(std::string(connection->target().name));
            }
        });
    }
    connect(m_giveUp, &QPushButton::clicked, this, &OverviewPage::giveUp);
    return makeRow(nullptr, 0, 6,
                   {makeHeading("Dashboard", 1.7), Gap{6}, m_count, all, none, Stretch{}, m_giveUp,
                    m_pickUp, m_stop});
}

QLayout* OverviewPage::buildForm() {
    m_preset->setMaxVisibleItems(20);
    m_preset->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_preset->setMinimumContentsLength(11);
    markWhenWrong(m_deadline, [](const std::string& text) { parseDeadline(text); });
    auto* bar = makeLayout<QHBoxLayout>(nullptr, 0, 8);
    const auto add = [&](const char* label, QWidget* editor, const char* help) {
        auto* field = makeLayout<QFormLayout>(nullptr, 0, 6);
        addField(field, label, editor, help);
        field->itemAt(0, QFormLayout::LabelRole)->widget()->setMinimumWidth(0);
        bar->addLayout(field, 1);
    };
    add("Preset", m_preset, "What each ticked target runs. Save your own on the Measure page.");
    add("Duration", m_duration, "Overrides the preset's length, such as 12 h or 7 d.");
    add("Deadline", m_deadline,
        "Overrides the preset's deadline. A deadline miss raises a desktop notification.");
    addItems(bar, {m_keep, m_start});
    m_start->setToolTip(tip("Starts the preset on each ticked target that is not measuring yet."));
    connect(m_start, &QPushButton::clicked, this, &OverviewPage::start);
    connect(m_preset, &QComboBox::currentIndexChanged, this, &OverviewPage::followForm);
    connect(m_duration, &QLineEdit::textChanged, this, &OverviewPage::followForm);
    return bar;
}

QWidget* OverviewPage::buildPlot() {
    auto* bar = makeLayout<QHBoxLayout>(nullptr, 2, 4);
    auto* spans = new QButtonGroup(this);
    for (const auto& [title, span] : {std::pair("Hour", 1h), {"Day", 24h}, {"Week", 168h}}) {
        QPushButton* button = makeButton(title, (std::string("last") + title).c_str());
        button->setCheckable(true);
        button->setChecked(span == m_span);
        spans->addButton(button);
        bar->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, span = span] {
            m_span = span;
            readHistories();
        });
    }
    QLabel* hint = makeLabel("The maximum of each five minutes, here and in the table", "muted");
    addItems(bar, {Gap{8}, {hint, 1}});
    return makeCard(6, 4, {bar, {m_plot, 1}});
}

void OverviewPage::showEvent(QShowEvent* /*event*/) {
    listPresets();
    showTargets();
    readHistories();
    m_readTimer.start(1s);
}

void OverviewPage::hideEvent(QHideEvent* /*event*/) {
    m_readTimer.stop();
}

void OverviewPage::listPresets() {
    const auto list = [this](std::vector<Preset> presets) {
        const QString chosen = m_preset->currentData().toString();
        m_preset->clear();
        m_presets = std::move(presets);
        for (const Preset& preset : m_presets) {
            m_preset->addItem(qs(preset.title.empty() ? preset.name : preset.title),
                              qs(preset.name));
            m_preset->setItemData(m_preset->count() - 1, tip(preset.help), Qt::ToolTipRole);
        }
        m_preset->setCurrentIndex(std::max(m_preset->findData(chosen), 0));
    };
    if (m_presets.empty()) {
        list(builtInPresets());
    }
    m_database.ask(
        this, [](PresetStore store) { return store.presets(); }, list, m_failure->onFailure());
}

RunRequest OverviewPage::request(const Requirement& requirement) const {
    Preset preset = m_presets.at(m_preset->currentIndex());
    if (const QString deadline = m_deadline->text().trimmed(); !deadline.isEmpty()) {
        preset.deadline = deadline.toStdString();
    }
    preset = requirement.appliedTo(preset);
    const std::string duration = m_duration->text().trimmed().toStdString();
    return preset.request(duration.empty() ? TypedSettings()
                                           : TypedSettings{{"duration", duration}});
}

void OverviewPage::followForm() {
    if (m_preset->currentIndex() < 0) {
        return;
    }
    Preset preset = m_presets.at(m_preset->currentIndex());
    const std::string loops = preset.settings["loops"];
    const std::string duration = preset.settings["duration"];
    m_duration->setPlaceholderText(!duration.empty() ? qs(duration)
                                   : !loops.empty()  ? "the preset's"
                                                     : "until stopped");
    m_deadline->setPlaceholderText(preset.deadline.empty() ? "none" : qs(preset.deadline));
    try {
        m_keep->follow(request(), {});
    } catch (const Failure&) { // a time is incomplete; Start will report it
    }
}

std::vector<std::shared_ptr<Connection>> OverviewPage::ticked() const {
    std::vector<std::shared_ptr<Connection>> connections = m_targets.all();
    std::erase_if(connections,
                  [this](const auto& one) { return !m_table->isTicked(one->target().name); });
    return connections;
}

void OverviewPage::start() {
    m_failure->hide();
    try {
        for (const auto& connection : ticked()) {
            RunRequest asked = request(m_targets.requirementOf(connection->target().name));
            asked.detached = m_keep->isChecked() && !connection->target().isPractice();
            try {
                if (!m_fleet.isMeasuring(*connection) && !isOutOfReach(m_fleet, *connection)) {
                    m_fleet.startInTurn(connection, asked);
                }
            } catch (const Failure& failure) { // the other targets still start
                m_failure->showFailure(failure);
            }
        }
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
    }
}

void OverviewPage::giveUp() {
    std::vector<std::string> names;
    for (const auto& connection : ticked()) {
        if (isOutOfReach(m_fleet, *connection)) {
            names.push_back(connection->target().name);
        }
    }
    confirmLoss(this, "Abandon the runs?",
                "The runs on " + qs(fullList(names)) +
                    " will be closed with the data received so far. A target that is still running "
                    "continues to measure, until \"latlab stop\" ends its run.",
                "Abandon", [this, names] {
                    for (const std::string& name : names) {
                        m_fleet.giveUp(name);
                    }
                });
}

void OverviewPage::readHistories() {
    if (std::exchange(m_reading, true)) {
        return;
    }
    m_fleet.lookForWaiting();
    const auto take = [this, span = m_span](std::vector<History> histories) {
        m_reading = false;
        m_histories = std::move(histories);
        showTargets();
        span == m_span ? showPlot() : readHistories();
    };
    m_database.ask(
        this, [sinceMs = msAgo(m_span)](HistoryStore store) { return store.histories(sinceMs); },
        take,
        [this](const Failure& failure) {
            m_reading = false;
            m_failure->showFailure(failure);
        });
}

const History* OverviewPage::historyOf(const std::string& target) const {
    const auto found = std::ranges::find_if(
        m_histories, [&](const History& history) { return history.latest.target == target; });
    return found == m_histories.end() ? nullptr : &*found;
}

void OverviewPage::showTargets() {
    std::vector<TargetsTable::Row> rows;
    for (const auto& connection : m_targets.all()) {
        const History* history = historyOf(connection->target().name);
        TargetsTable::Row& row =
            rows.emplace_back(TargetsTable::Row{connection->target().name,
                                                shortKernel(connection->facts()),
                                                statusOfTarget(*connection, m_fleet, history),
                                                {"–"},
                                                {}});
        if (history != nullptr) {
            row.kernel = row.kernel.empty() ? shortKernel(history->latest.facts) : row.kernel;
            row.findings = findingsOf(history->latest);
            row.statistics = peakStatistics(*history);
        }
        if (isOutOfReach(m_fleet, *connection)) {
            row.statistics.currentNs.reset();
        }
    }
    const bool grown = m_table->rowCount() != std::ssize(rows);
    m_table->showRows(rows);
    if (grown) {
        m_splitter->setSizes({m_table->preferredHeight() + 14, 1});
    }
    showActions();
}

void OverviewPage::showActions() {
    int idle = 0;
    int going = 0;
    int waiting = 0;
    int lost = 0;
    for (const auto& connection : ticked()) {
        const bool away = isOutOfReach(m_fleet, *connection);
        ++(m_fleet.isMeasuring(*connection) ? going : away ? waiting : idle);
        lost += away ? 1 : 0;
    }
    m_start->setText(idle == 1 ? "Start on 1 target" : QString("Start on %1 targets").arg(idle));
    m_start->setEnabled(idle > 0);
    for (const auto& [button, verb, count] : {std::tuple(m_stop, "Stop", going + waiting),
                                              {m_pickUp, "Attach to", waiting},
                                              {m_giveUp, "Abandon", lost}}) {
        button->setText(QString("%1 %2 %3").arg(verb).arg(count).arg(count == 1 ? "run" : "runs"));
        button->setVisible(count > 0);
    }
    const auto& all = m_targets.all();
    const auto measuring =
        std::ranges::count_if(all, [this](const auto& one) { return m_fleet.isMeasuring(*one); });
    m_count->setText(QString("%1 of %2 measuring").arg(measuring).arg(all.size()));
}

void OverviewPage::showPlot() {
    std::vector<HistoryPlot::Curve> curves;
    for (const auto& connection : m_targets.all()) {
        const History* history = historyOf(connection->target().name);
        curves.push_back({displayName(connection->target().name),
                          history != nullptr ? history->peaks : std::vector<PeakSpan>()});
    }
    m_plot->showCurves(curves, msAgo(m_span), msAgo(0ms), m_table->chosenRow());
}

} // namespace latlab::app
