#include "app/pages/checklist/thread_priorities_view.h"

#include "app/widgets/theme.h"
#include "core/model/change_text.h"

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

std::vector<std::string> rankingRow(const RankedThread& ranked, bool edited, bool withRates) {
    constexpr std::array kinds{"interrupt", "kernel", "application"};
    const ThreadFacts& thread = ranked.thread;
    const bool marker = thread.tid == 0;
    std::vector<std::string> row{(thread.priority > 0 ? std::to_string(thread.priority) : "–") +
                                     (edited ? " (new)" : ""),
                                 thread.name,
                                 marker           ? ""
                                 : ranked.watched ? "your program"
                                                  : kinds.at(static_cast<std::size_t>(ranked.kind)),
                                 thread.policy,
                                 thread.cpus,
                                 marker ? "" : std::to_string(thread.tid)};
    for (const auto& rate : {ranked.faultsPerSecond, ranked.migrationsPerSecond}) {
        if (withRates) {
            row.push_back(rate ? rateText(*rate) : ranked.watched ? "–" : "");
        }
    }
    return row;
}

} // namespace

ThreadPrioritiesView::ThreadPrioritiesView(const ChecklistActions& actions) {
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    QLabel* hint = makeParagraph("A higher priority runs first. Choose a thread to move it. Name "
                                 "your program in the requirement to see all its threads here.",
                                 "muted");
    QFrame* card = makeCard(14, 8, {hint, {m_table, 1}, m_failure, m_commands, buildEditor()});
    makeColumn(this, 0, 0, {card});

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) {
                m_selectedTid = row.isValid() ? m_ranked.at(row.row()).thread.tid : m_selectedTid;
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
    connect(m_priority, &QLineEdit::textEdited, this, &ThreadPrioritiesView::edit);
    connect(m_cpus, &QLineEdit::textEdited, this, &ThreadPrioritiesView::edit);
    connect(m_apply, &QPushButton::clicked, this, [this, &actions] { actions.apply(changes()); });
    connect(m_undo, &QPushButton::clicked, this, [&actions] { actions.undo(threadsCheck); });
    connect(m_discard, &QPushButton::clicked, this, [this] {
        m_edits.clear();
        redraw();
    });
}

QLayout* ThreadPrioritiesView::buildEditor() {
    m_policy->addItems({"fifo", "rr", "other"});
    m_up->setToolTip(tip("Gives the thread a priority just above the next thread up."));
    m_down->setToolTip(tip("Gives the thread a priority just below the next thread down."));
    m_apply->setToolTip(tip("Applies these changes temporarily, until you disconnect."));
    m_undo->setToolTip(tip("Restores every thread that was changed here."));
    auto* fields = makeRow(m_editor, 0, 6, {m_up, m_down});
    const auto add = [&](const char* label, const char* name, QWidget* editor, const char* help) {
        editor->setToolTip(tip(help));
        editor->setFixedWidth(fontMetrics().horizontalAdvance("0,2-3,10-11"));
        addItems(fields, {Gap{8}, makeLabel(label), named(editor, name, label)});
    };
    add("Policy", "thread.policy", m_policy,
        "fifo (SCHED_FIFO) and rr (SCHED_RR) are real-time policies; other (SCHED_OTHER) is for "
        "normal threads.");
    add("Priority", "thread.priority", m_priority, "From 1 to 99. A higher priority runs first.");
    add("CPUs", "thread.cpus", m_cpus, "The CPUs on which the thread may run, such as 0,2-3.");
    return makeRow(nullptr, 0, 6, {m_editor, Stretch{}, m_undo, m_discard, m_apply});
}

void ThreadPrioritiesView::showState(const ChecklistState& state) {
    if (state.report != m_state.report) {
        m_edits.clear();
    }
    m_state = state;
    redraw();
}

std::vector<Change> ThreadPrioritiesView::changes() const {
    std::vector<Change> all;
    for (const auto& [tid, changes] : m_edits) {
        std::ranges::copy(changes, std::back_inserter(all));
    }
    return all;
}

void ThreadPrioritiesView::redraw() {
    const Report& report = *m_state.report;
    m_ranked = report.ranking;
    for (RankedThread& ranked : m_ranked) {
        if (const auto edits = m_edits.find(ranked.thread.tid); edits != m_edits.end()) {
            ranked.thread = changed(ranked.thread, edits->second);
        }
    }
    m_ranked.push_back({{.name = "Your real-time work",
                         .policy = "fifo",
                         .priority = report.intent.priority,
                         .cpus = formatCpuList(report.intent.cpus)}});
    std::ranges::stable_sort(m_ranked, std::greater(),
                             [](const RankedThread& ranked) { return ranked.thread.rank(); });

    const Theme theme = Theme::current();
    const bool withRates = report.snapshot->watchedPid != 0;
    TextTable table{{"Priority", "Thread", "Kind", "Policy", "CPUs", "Id"}};
    if (withRates) {
        table.front().insert(table.front().end(), {"Page faults", "Migrations"});
    }
    std::vector<TextTableView::RowLook> looks;
    for (const RankedThread& ranked : m_ranked) {
        const bool own = ranked.thread.tid == 0 || ranked.watched;
        table.push_back(rankingRow(ranked, m_edits.contains(ranked.thread.tid), withRates));
        constexpr std::array pens{1, 7, 2};
        looks.push_back(
            {own ? theme.accent
                 : theme.seriesPen(pens.at(static_cast<std::size_t>(ranked.kind))).color(),
             own});
    }
    m_table->showTable(std::move(table), std::move(looks));
    if (const RankedThread* ranked = selected()) {
        m_table->selectRow(static_cast<int>(ranked - m_ranked.data()));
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

const RankedThread* ThreadPrioritiesView::selected() const {
    const auto found = std::ranges::find(
        m_ranked, m_selectedTid, [](const RankedThread& ranked) { return ranked.thread.tid; });
    return m_selectedTid == 0 || found == m_ranked.end() ? nullptr : &*found;
}

void ThreadPrioritiesView::followSelection() {
    const RankedThread* ranked = selected();
    m_failure->hide();
    m_editor->setEnabled(ranked != nullptr && ranked->thread.policy != "deadline" &&
                         !(ranked->thread.kernel && ranked->thread.name.starts_with("migration/")));
    m_policy->setCurrentText(ranked != nullptr ? qs(ranked->thread.policy) : "fifo");
    if (!m_priority->hasFocus() && !m_cpus->hasFocus()) { // or typing would be overwritten
        m_priority->setText(ranked != nullptr ? QString::number(ranked->thread.priority) : "");
        m_cpus->setText(ranked != nullptr ? qs(ranked->thread.cpus) : "");
    }
    m_cpus->setEnabled(ranked != nullptr && !ranked->thread.bound);
}

void ThreadPrioritiesView::edit() {
    const auto& ranking = m_state.report->ranking;
    const auto ranked = std::ranges::find(ranking, m_selectedTid,
                                          [](const RankedThread& one) { return one.thread.tid; });
    if (ranked == ranking.end()) {
        return;
    }
    if (m_policy->currentText() == "other" && m_priority->text() != "0") { // a priority was typed
        m_policy->setCurrentText("fifo");
    }
    try {
        auto edits = threadChanges(ranked->thread,
                                   {{"policy", m_policy->currentText().toStdString()},
                                    {"priority", m_priority->text().toStdString()},
                                    {"cpus", m_cpus->text().toStdString()}},
                                   m_state.report->online);
        std::erase_if(edits, [&](const Change& change) {
            // The list has no entry for batch or idle, which therefore stay as they are.
            return changed(ranked->thread, {change}) == ranked->thread ||
                   (change.value == "other 0" && !ranked->thread.isRealTime());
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

void ThreadPrioritiesView::move(bool upward) {
    const RankedThread* ranked = selected();
    if (const auto priority = ranked != nullptr
                                  ? priorityPast(m_ranked, ranked->thread.rank(), upward)
                                  : std::nullopt) {
        m_priority->setText(QString::number(*priority));
        edit();
    }
}

} // namespace latlab::app
