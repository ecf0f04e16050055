#include "app/checklist/ladder_view.h"

#include "app/window/theme.h"
#include "core/formats/change_text.h"

namespace latlab::app {
namespace {

/// What the thread would be like after these changes.
ThreadFacts changed(ThreadFacts thread, const std::vector<Change>& changes) {
    for (const Change& change : changes) {
        if (change.kind == Change::Kind::ThreadCpus) {
            thread.cpus = change.value;
        } else {
            const auto words = split(change.value, ' ');
            thread.policy = words.front();
            thread.priority = std::stoi(words.back());
        }
    }
    return thread;
}

std::vector<std::string> ladderRow(const Rung& rung, bool edited, bool withRates) {
    constexpr std::array kinds{"interrupt", "kernel", "application"};
    const ThreadFacts& thread = rung.thread;
    const bool marker = thread.tid == 0;
    std::vector<std::string> row{(thread.priority > 0 ? std::to_string(thread.priority) : "–") +
                                     (edited ? " (new)" : ""),
                                 thread.name,
                                 marker         ? ""
                                 : rung.watched ? "your program"
                                                : kinds.at(static_cast<std::size_t>(rung.kind)),
                                 thread.policy,
                                 thread.cpus,
                                 marker ? "" : std::to_string(thread.tid)};
    for (const auto& rate : {rung.faultsPerSecond, rung.migrationsPerSecond}) {
        if (withRates) {
            row.push_back(rate ? rateText(*rate) : rung.watched ? "–" : "");
        }
    }
    return row;
}

} // namespace

LadderView::LadderView(const ChecklistActions& actions) {
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    QFrame* card = makeCard();
    makeLayout<QVBoxLayout>(this, 0, 0)->addWidget(card);
    auto* layout = makeLayout<QVBoxLayout>(card, 14, 8);
    layout->addWidget(
        makeParagraph("Higher runs first. Choose a thread to move it. Name your program "
                      "above to see all its threads here.",
                      "muted"));
    layout->addWidget(m_table, 1);
    layout->addWidget(m_failure);
    layout->addWidget(m_commands);
    layout->addLayout(buildEditor());

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) {
                m_selectedTid = row.isValid() ? m_rungs.at(row.row()).thread.tid : m_selectedTid;
                followSelection();
            });
    connect(m_up, &QPushButton::clicked, this, [this] { move(true); });
    connect(m_down, &QPushButton::clicked, this, [this] { move(false); });
    connect(m_policy, &QComboBox::activated, this, [this] {
        const bool ordinary = m_policy->currentText() == "other";
        if (ordinary || m_priority->text() == "0") {
            m_priority->setText(QString::number(ordinary ? 0 : m_state.report->intent.priority));
        }
        edit();
    });
    connect(m_priority, &QLineEdit::textEdited, this, &LadderView::edit);
    connect(m_cpus, &QLineEdit::textEdited, this, &LadderView::edit);
    connect(m_apply, &QPushButton::clicked, this, [this, &actions] { actions.apply(changes()); });
    connect(m_undo, &QPushButton::clicked, this, [&actions] { actions.undo(threadsCheck); });
    connect(m_discard, &QPushButton::clicked, this, [this] {
        m_edits.clear();
        redraw();
    });
}

QLayout* LadderView::buildEditor() {
    m_policy->addItems({"fifo", "rr", "other"});
    m_up->setToolTip(tip("Gives it a priority just above the next thread up."));
    m_down->setToolTip(tip("Gives it a priority just below the next thread down."));
    m_apply->setToolTip(tip("Makes these changes as a trial, which ends when you disconnect."));
    m_undo->setToolTip(tip("Puts back every thread that was changed here."));
    auto* fields = makeLayout<QHBoxLayout>(m_editor, 0, 6);
    fields->addWidget(m_up);
    fields->addWidget(m_down);
    const auto add = [&](const char* label, const char* name, QWidget* editor, const char* help) {
        editor->setObjectName(name);
        editor->setAccessibleName(label);
        editor->setToolTip(tip(help));
        editor->setFixedWidth(fontMetrics().horizontalAdvance("0,2-3,10-11"));
        fields->addSpacing(8);
        fields->addWidget(makeLabel(label));
        fields->addWidget(editor);
    };
    add("Policy", "thread.policy", m_policy,
        "fifo and rr are real-time; other is an ordinary thread.");
    add("Priority", "thread.priority", m_priority, "From 1 to 99; higher runs first.");
    add("CPUs", "thread.cpus", m_cpus, "Where it may run, such as 0,2-3.");
    auto* row = makeLayout<QHBoxLayout>(nullptr, 0, 6);
    row->addWidget(m_editor);
    row->addStretch();
    for (QPushButton* button : {m_undo, m_discard, m_apply}) {
        row->addWidget(button);
    }
    return row;
}

void LadderView::showState(const ChecklistState& state) {
    if (state.report != m_state.report) {
        m_edits.clear();
    }
    m_state = state;
    redraw();
}

std::vector<Change> LadderView::changes() const {
    std::vector<Change> all;
    for (const auto& [tid, changes] : m_edits) {
        std::ranges::copy(changes, std::back_inserter(all));
    }
    return all;
}

void LadderView::redraw() {
    const Report& report = *m_state.report;
    m_rungs = report.ladder;
    for (Rung& rung : m_rungs) {
        if (const auto edits = m_edits.find(rung.thread.tid); edits != m_edits.end()) {
            rung.thread = changed(rung.thread, edits->second);
        }
    }
    m_rungs.push_back({{.name = "Your real-time work",
                        .policy = "fifo",
                        .priority = report.intent.priority,
                        .cpus = formatCpuList(report.intent.cpus)}});
    std::ranges::stable_sort(m_rungs, std::greater(),
                             [](const Rung& rung) { return rung.thread.rank(); });

    const Theme theme = Theme::current();
    const bool withRates = report.snapshot->watchedPid != 0;
    TextTable table{{"Priority", "Thread", "Kind", "Policy", "CPUs", "Id"}};
    if (withRates) {
        table.front().insert(table.front().end(), {"Page faults", "Migrations"});
    }
    std::vector<TextTableView::RowLook> looks;
    for (const Rung& rung : m_rungs) {
        const bool own = rung.thread.tid == 0 || rung.watched;
        table.push_back(ladderRow(rung, m_edits.contains(rung.thread.tid), withRates));
        constexpr std::array pens{1, 7, 2};
        looks.push_back(
            {own ? theme.accent
                 : theme.seriesPen(pens.at(static_cast<std::size_t>(rung.kind))).color(),
             own});
    }
    m_table->showTable(std::move(table), std::move(looks));
    if (const Rung* rung = selected()) {
        m_table->selectRow(static_cast<int>(rung - m_rungs.data()));
    }
    std::vector<std::string> commands;
    for (const Change& change : changes()) {
        std::ranges::copy(commandsToJoinShield(*report.snapshot, change),
                          std::back_inserter(commands));
        commands.push_back(commandFor(change));
    }
    m_commands->showLines(commands);
    m_apply->setEnabled(!commands.empty() && !m_state.locked);
    m_discard->setVisible(!commands.empty());
    m_undo->setVisible(!report.tuningFor({threadsCheck}).empty() && !m_state.locked);
    followSelection();
}

const Rung* LadderView::selected() const {
    const auto found =
        std::ranges::find(m_rungs, m_selectedTid, [](const Rung& rung) { return rung.thread.tid; });
    return m_selectedTid == 0 || found == m_rungs.end() ? nullptr : &*found;
}

void LadderView::followSelection() {
    const Rung* rung = selected();
    m_failure->hide();
    m_editor->setEnabled(rung != nullptr && rung->thread.policy != "deadline" &&
                         !(rung->thread.kernel && rung->thread.name.starts_with("migration/")));
    m_policy->setCurrentText(rung != nullptr ? qs(rung->thread.policy) : "fifo");
    if (!m_priority->hasFocus() && !m_cpus->hasFocus()) { // or typing would be overwritten
        m_priority->setText(rung != nullptr ? QString::number(rung->thread.priority) : "");
        m_cpus->setText(rung != nullptr ? qs(rung->thread.cpus) : "");
    }
    m_cpus->setEnabled(rung != nullptr && !rung->thread.bound);
}

void LadderView::edit() {
    const auto& ladder = m_state.report->ladder;
    const auto rung =
        std::ranges::find(ladder, m_selectedTid, [](const Rung& one) { return one.thread.tid; });
    if (rung == ladder.end()) {
        return;
    }
    if (m_policy->currentText() == "other" && m_priority->text() != "0") { // a priority was typed
        m_policy->setCurrentText("fifo");
    }
    try {
        auto edits = threadChanges(rung->thread,
                                   {{"policy", m_policy->currentText().toStdString()},
                                    {"priority", m_priority->text().toStdString()},
                                    {"cpus", m_cpus->text().toStdString()}},
                                   m_state.report->online);
        std::erase_if(edits, [&](const Change& change) {
            // The list has no entry for batch or idle, which therefore stay as they are.
            return changed(rung->thread, {change}) == rung->thread ||
                   (change.value == "other 0" && !rung->thread.isRealTime());
        });
        m_edits.erase(m_selectedTid);
        if (!edits.empty()) {
            m_edits[m_selectedTid] = edits;
        }
        redraw();
    } catch (const Failure& failure) {
        m_failure->showFailure(failure);
        m_apply->setEnabled(false);
    }
}

void LadderView::move(bool upward) {
    const Rung* rung = selected();
    if (const auto priority =
            rung != nullptr ? priorityPast(m_rungs, rung->thread.rank(), upward) : std::nullopt) {
        m_priority->setText(QString::number(*priority));
        edit();
    }
}

} // namespace latlab::app
