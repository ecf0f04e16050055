// The Checklist page: checks the current target, and carries out what its views ask for.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/banner.h"
#include "core/experiment/experimenter.h"
#include "core/session/checklist.h"
#include "core/session/target_list.h"

namespace latlab::app {

class IntentBar;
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
    void repeatRequested(const latlab::RunRequest& request);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    /// Whether it is measuring a fix's effect.
    [[nodiscard]] bool isMeasuring() const { return m_effect && !m_effect->hasEnded(); }
    ChecklistActions makeActions();
    void followTargets();
    void followChecklist();
    void check();
    void checkIfEdited();
    void change(Request::Body request);
    void measureEffect(const std::string& id);
    void refreshHeader();
    void refreshViews();
    [[nodiscard]] bool isIdle() const;
    [[nodiscard]] std::shared_ptr<const Report> report() const;

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::function<std::optional<RunPlan>()> m_planned;
    const ChecklistActions m_actions = makeActions();
    std::shared_ptr<Connection> m_connection; ///< Must outlive the next two members.
    std::unique_ptr<Checklist> m_checklist;
    std::unique_ptr<Experimenter> m_effect;
    std::string m_effectId;
    std::string m_wantedId;                        ///< Shown once the check is done.
    std::shared_ptr<const Report> m_outdated;      ///< From a connection that has ended.
    std::map<std::string, QStringList> m_typedFor; ///< The typed intent, by target name.
    QStringList m_checkedWith;

    QLabel* m_heading = makeHeading({}, 1.7);
    QLabel* m_summary = named(makeParagraph({}), "summary");
    QPushButton* m_undoOther = makeButton("Undo these fixes", "undoOtherCpus", "action");
    QPushButton* m_check = makeButton({}, "check", "primary");
    Banner* m_failure = new Banner("checklistFailure");
    Banner* m_notes = new Banner("checklistNotes");
    IntentBar* m_intent;
    ReportTabs* m_tabs;
    QWidget* m_empty;
};

} // namespace latlab::app
