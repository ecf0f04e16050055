// The Plans page: runs a test plan on some targets, and shows the stored results.
#pragma once

#include "app/widgets/banner.h"
#include "core/plans/plan_runner.h"
#include "core/session/target_list.h"

namespace latlab::app {

class PlanForm;
class PlanView;

class PlansPage : public QFrame {
public:
    PlansPage(TargetList& targets, DatabaseThread& database,
              const std::function<void(std::int64_t)>& openRun);

    void openPlan(const std::string& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] bool isRunning() const { return m_runner && !m_runner->hasEnded(); }
    QWidget* buildStoredBar();
    void start(const std::function<PlanRun()>& make);
    void begin(const PlanRun& run);
    void followSamples();
    void relist(std::int64_t wanted);
    void display(std::optional<PlanRun> run);
    void exportShown(const QString& file);
    void change(const std::function<void(QualificationStore, std::int64_t)>& job);
    void refreshControls();

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::unique_ptr<PlanRunner> m_runner;
    std::vector<PlanRun> m_listed;
    std::optional<PlanRun> m_shown;
    QElapsedTimer m_sinceDrawn;
    bool m_isPreparing = false; ///< The form stays open until the next start.

    QPushButton* m_start = makeButton({}, "startPlan", "primary");
    QPushButton* m_fold = nullptr;
    QProgressBar* m_progress = makeProgressBar(1000);
    QLabel* m_status = makeElided("planStatus", "muted");
    QComboBox* m_stored = named(makeComboBox(), "storedPlans", "Stored results");
    QPushButton* m_resume = makeButton("Resume", "resumePlan", "action");
    QPushButton* m_accept = makeButton("Accept", "acceptPlan");
    QPushButton* m_export = makeButton("Export…", "exportPlan");
    QPushButton* m_delete = makeButton("Delete…", "deletePlan");
    QWidget* m_storedBar = buildStoredBar();
    QLabel* m_saved = named(makeParagraph({}, "muted"), "planSaved");
    Banner* m_failure = new Banner("planFailure");
    PlanForm* m_form;
    PlanView* m_view;
    QWidget* m_intro;
};

} // namespace latlab::app
