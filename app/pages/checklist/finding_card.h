// One item of the checklist: what was found, why it matters, the fix and its buttons.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/parts.h"

#include <QCheckBox>

namespace latlab::app {

class FindingCard : public QFrame {
public:
    FindingCard(const std::string& id, const ChecklistActions& actions);

    /// It hides itself if the report has no such finding.
    void showState(const ChecklistState& state);

private:
    void showButtons(const ChecklistState& state, const Finding& finding);

    void followAcceptance();

    std::string m_id;
    std::vector<Change> m_changes;
    bool m_needsReview = false;
    std::shared_ptr<const Report> m_report;
    QLabel* m_chip = makeChip();
    QLabel* m_found = makeParagraph({});
    QLabel* m_sources = makeParagraph({}, "muted");
    QLabel* m_fix = makeParagraph({});
    QLabel* m_boot = makeParagraph({}, "muted");
    QLabel* m_tuning = makeLabel({}, "good");
    CodeBlock* m_commands = new CodeBlock;
    QLabel* m_risk = makeParagraph({}, "caution");
    QCheckBox* m_acceptRisk = new QCheckBox("I accept this risk");
    QWidget* m_buttons = new QWidget;
    QPushButton* m_apply = makeButton({}, "apply", "action");
    QPushButton* m_confirm = makeButton("Confirm with a run →", "confirm", "action");
    QPushButton* m_keep = makeButton("Keep", "keep");
    QPushButton* m_undo = makeButton("Undo", "undo");
};

} // namespace latlab::app
