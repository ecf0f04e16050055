// The view of thread priorities: lists the real-time threads in order, and can reorder them.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/banner.h"
#include "app/widgets/parts.h"

namespace latlab::app {

class ThreadPrioritiesView : public QWidget {
public:
    explicit ThreadPrioritiesView(const ChecklistActions& actions);

    void showState(const ChecklistState& state);

private:
    QLayout* buildEditor();
    /// Shows the threads as they would be after the edits.
    void redraw();
    void followSelection();
    void edit();
    void move(bool upward);
    [[nodiscard]] const RankedThread* selected() const;
    [[nodiscard]] std::vector<Change> changes() const;

    ChecklistState m_state;
    std::map<int, std::vector<Change>> m_edits; ///< By thread id.
    std::vector<RankedThread> m_ranked;         ///< One per row. "Your real-time work" has id 0.
    int m_selectedTid = 0;
    TextTableView* m_table = new TextTableView("ladder", 1);
    QWidget* m_editor = new QWidget;
    QPushButton* m_up = makeButton("▲ Up", "moveUp");
    QPushButton* m_down = makeButton("▼ Down", "moveDown");
    QComboBox* m_policy = makeComboBox();
    QLineEdit* m_priority = new QLineEdit;
    QLineEdit* m_cpus = new QLineEdit;
    QPushButton* m_apply = makeButton("Apply", "applyThreads", "action");
    QPushButton* m_discard = makeButton("Discard", "discardThreads");
    QPushButton* m_undo = makeButton("Undo", "undoThreads");
    CodeBlock* m_commands = new CodeBlock;
    Banner* m_failure = new Banner("ladderFailure");
};

} // namespace latlab::app
