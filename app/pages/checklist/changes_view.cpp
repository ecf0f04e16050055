#include "app/pages/checklist/changes_view.h"

#include "app/widgets/questions.h"
#include "app/widgets/theme.h"
#include "core/model/change_text.h"
#include "core/model/check_texts.h"
#include "core/util/background.h"

namespace latlab::app {
namespace {

std::string reasonFor(const Change& change) {
    return change.check == threadsCheck ? "Thread priorities" : textOfCheck(change.check).title;
}

} // namespace

ChangesView::ChangesView(const ChecklistActions& actions) {
    auto* head = makeRow(nullptr, 0, 6,
                         {{makeHeading("Changes on the target", 1.1), 1}, m_run, m_keep, m_undo});
    m_keep->setToolTip(
        tip("Keeps the temporary changes applied after you disconnect, until a reboot."));
    m_undo->setToolTip(tip("Restores all settings that the lab changed, including kept changes."));
    makeColumn(m_journalCard, 14, 8,
               {head, m_journalText, {m_journal, 1}, m_failure, buildExport()});

    m_reviewCard = buildReview(actions);
    makeColumn(this, 0, 8, {m_reviewCard, m_journalCard});
    review({});
    connect(m_run, &QPushButton::clicked, this, [&actions] { actions.confirm(); });
    connect(m_keep, &QPushButton::clicked, this, [&actions] { actions.keep({}); });
    connect(m_undo, &QPushButton::clicked, this, [&actions] { actions.undo({}); });
}

QWidget* ChangesView::buildReview(const ChecklistActions& actions) {
    QPushButton* cancel = makeButton("Cancel", "cancelReview");
    auto* head = makeRow(nullptr, 0, 6, {{m_reviewTitle, 1}, cancel, m_confirm});
    QLabel* note = makeParagraph("Nothing has changed yet. Each old value is recorded on the "
                                 "target first, and each new value is read back.",
                                 "muted");
    QFrame* card = makeCard(14, 8, {head, note, {m_plannedTable, 1}});
    connect(cancel, &QPushButton::clicked, this, [this] { review({}); });
    connect(m_confirm, &QPushButton::clicked, this, [this, &actions] { actions.apply(m_planned); });
    return card;
}

QLayout* ChangesView::buildExport() {
    auto* row = makeRow(nullptr, 0, 6, {{m_exportText, 1}});
    for (const auto& [text, name, format] :
         {std::tuple("Export a script…", "exportScript", TuningFormat::Script),
          {"Export a tuned profile…", "exportTuned", TuningFormat::Tuned}}) {
        QPushButton* button = makeButton(text, name);
        button->setToolTip(tip("Writes the tuning to a folder, with the kernel's command line and "
                               "C code that sets up your own thread."));
        connect(button, &QPushButton::clicked, this,
                [this, format = format] { chooseFolder(format); });
        row->addWidget(button);
    }
    return row;
}

void ChangesView::review(const std::vector<Change>& changes) {
    m_planned = changes;
    m_reviewCard->setVisible(!changes.empty());
    m_journalCard->setVisible(changes.empty());
    m_reviewTitle->setText(qs(counted(changes.size(), "change")) + " to make");
    TextTable table{{"For", "Setting", "Now", "New value"}};
    std::vector<Change> listed = changes; // interrupts go last, so they do not hide the rest
    std::ranges::stable_partition(
        listed, [](const Change& change) { return change.kind != Change::Kind::Irq; });
    for (const Change& change : listed) {
        table.push_back({reasonFor(change), subjectText(change),
                         valueText(change, m_report->valueBefore(change)),
                         valueText(change, change.value)});
    }
    m_plannedTable->showTable(std::move(table));
}

void ChangesView::showState(const ChecklistState& state) {
    if (std::exchange(m_report, state.report) != state.report) {
        review({});
    }
    const Theme theme = Theme::current();
    const Snapshot& snapshot = *m_report->snapshot;
    TextTable table{{"For", "Setting", "Before", "Tuned", "State", "Stays"}};
    std::vector<TextTableView::RowLook> looks;
    const bool temporaryChanges = std::ranges::any_of(snapshot.journal, &ChangeRecord::isTemporary);
    for (const ChangeRecord& record : snapshot.journal) {
        table.push_back({reasonFor(record.change), subjectText(record.change),
                         valueText(record.change, record.before),
                         valueText(record.change, record.change.value), stateText(record),
                         ownerText(record)});
        looks.push_back({record.state == ChangeRecord::State::Applied   ? theme.good
                         : record.state == ChangeRecord::State::Refused ? theme.bad
                                                                        : theme.caution});
    }
    m_journal->showTable(std::move(table), std::move(looks));
    m_journalText->setText(
        snapshot.unreadable.contains("journal") ? qs(snapshot.unreadable.at("journal"))
        : snapshot.journal.empty()
            ? "The lab has changed nothing. Apply a fix from one of the steps."
            : "Now measure again, and compare the runs. A temporary change is undone when you "
              "disconnect. A kept change stays until you undo it, or the target reboots.");
    m_exportText->setText(
        m_report->tuningFor({}).empty()
            ? "To make a tuning permanent, export the suggested fixes that have no risk."
            : "To make them permanent, export the changes that are applied.");
    m_keep->setEnabled(temporaryChanges && !state.locked);
    m_undo->setEnabled(!snapshot.journal.empty() && !state.locked);
    m_run->setEnabled(!snapshot.journal.empty() && !state.locked);
    m_confirm->setEnabled(!state.locked);
}

void ChangesView::chooseFolder(TuningFormat format) {
    askForFolder(this, "Export the tuning to a folder",
                 [this, format](const QString& folder) { exportTo(folder, format); });
}

void ChangesView::exportTo(const QString& folder, TuningFormat format) {
    const auto write = [report = m_report, folder, format] {
        const auto changes = appliedChanges(*report, {});
        return qs(saveTuning(*report, changes.empty() ? chosenTuning(*report, {}) : changes, {},
                             format, folder.toStdString()));
    };
    m_failure->hide();
    inBackground(
        this, write, [this](const QString& text) { m_exportText->setText(text); },
        m_failure->onFailure());
}

} // namespace latlab::app
