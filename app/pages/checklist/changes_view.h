// The changes that are about to be made, those that are on the target, and their export.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/banner.h"
#include "app/widgets/parts.h"
#include "core/text/tuning_export.h"

namespace latlab::app {

class ChangesView : public QWidget {
public:
    explicit ChangesView(const ChecklistActions& actions);

    /// A new report ends the review.
    void showState(const ChecklistState& state);
    void review(const std::vector<Change>& changes);

private:
    QWidget* buildReview(const ChecklistActions& actions);
    QLayout* buildExport();
    void chooseFolder(TuningFormat format);
    void exportTo(const QString& folder, TuningFormat format);

    std::shared_ptr<const Report> m_report;
    std::vector<Change> m_planned;
    QWidget* m_reviewCard = nullptr;
    QFrame* m_journalCard = makeCard();
    QLabel* m_reviewTitle = makeHeading({}, 1.1);
    TextTableView* m_plannedTable = new TextTableView("planned", 3);
    TextTableView* m_journal = new TextTableView("journal", 1);
    QLabel* m_journalText = makeParagraph({}, "muted");
    QLabel* m_exportText = named(makeParagraph({}, "muted"), "exportText");
    QPushButton* m_confirm = makeButton("Apply temporarily", "applyReviewed", "action");
    QPushButton* m_run = makeButton("Confirm with a run →", "confirmAll", "action");
    QPushButton* m_keep = makeButton("Keep all", "keepAll");
    QPushButton* m_undo = makeButton("Undo all", "undoAll");
    Banner* m_failure = new Banner("exportFailure");
};

} // namespace latlab::app
