// The Checklist page: checks the current target, and carries out what its views ask for.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/banner.h"
#include "core/session/checklist.h"
#include "core/session/target_list.h"

namespace latlab::app {

class ReportTabs;

class ChecklistPage : public QFrame {
    Q_OBJECT

public:
    /// `planned` returns the Measure page's plan, if its settings are valid.
    ChecklistPage(TargetList& targets, DatabaseThread& database,
                  std::function<std::optional<RunPlan>()> planned);

    /// Checks the target, and brings this item to the front.
    void showCheck(const std::string& id);

signals:
    void temporaryChangesChanged(int count);
    void measureRequested(const latlab::Intent& intent);
    /// The user wants a run that shows whether the fixes work.
    void confirmRequested(const latlab::Intent& intent);
    void guideRequested();
    void repeatRequested(const latlab::RunRequest& request);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    ChecklistActions makeActions();
    void followTargets();
    void followChecklist();
    void check();
    void checkIfEdited();
    void change(Request::Body request);
    void refreshHeader();
    void refreshViews();
    [[nodiscard]] bool isIdle() const;
    [[nodiscard]] std::shared_ptr<const Report> report() const;

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::function<std::optional<RunPlan>()> m_planned;
    const ChecklistActions m_actions = makeActions();
    std::shared_ptr<Connection> m_connection; ///< Must outlive the next member.
    std::unique_ptr<Checklist> m_checklist;
    std::string m_wantedId;                   ///< Shown once the check is done.
    std::shared_ptr<const Report> m_outdated; ///< From a connection that has ended.
    Requirement m_checkedWith;

    QLabel* m_heading = makeHeading({}, 1.7);
    QLabel* m_summary = named(makeParagraph({}), "summary");
    QPushButton* m_undoOther = makeButton("Undo these fixes", "undoOtherCpus", "action");
    QPushButton* m_check = makeButton({}, "check", "primary");
    Banner* m_failure = new Banner("checklistFailure");
    Banner* m_notes = new Banner("checklistNotes");
    ReportTabs* m_tabs;
    QWidget* m_empty;
};

} // namespace latlab::app
