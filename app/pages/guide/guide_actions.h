// What a finished guide offers: the cause of a miss, the report, the tuning and a long run.
#pragma once

#include "app/figures/figure_settings.h"
#include "app/widgets/widgets.h"
#include "core/experiment/experiment_target.h"
#include "core/session/target_list.h"

namespace latlab::app {

class GuideActions : public QWidget {
    Q_OBJECT

public:
    GuideActions(TargetList& targets, DatabaseThread& database, OnFailure failed);

    void offer(const Experiment& guide);

signals:
    /// Something has been saved or kept.
    void done(const QString& text);
    void runRequested(std::int64_t id);
    void bootsRequested(const latlab::Experiment& guide);
    void planSaved(const std::string& path);
    void checkRequested(const std::string& id);
    void longRunRequested(const latlab::RunRequest& request, bool isTuningKept);

private:
    void askForCover();
    void saveReport(const QString& file);
    void adopt(
        const Adoption& wanted, const std::function<void()>& then = [] {});
    void prepareLongRun();
    void savePlan(const std::string& path);

    TargetList& m_targets;
    DatabaseThread& m_database;
    OnFailure m_failed;
    Experiment m_guide;
    TypedFigure m_cover;
    std::shared_ptr<Connection> m_connection; ///< Kept until its answer has come.
    QPushButton* m_why = makeButton("Why?", "guideWhy");
    QPushButton* m_fix = makeButton("Fix the cause →", "guideFix");
    QPushButton* m_keep = makeButton("Apply until reboot", "guideKeep");
    QPushButton* m_longRun = makeButton({}, "guideLongRun");
};

} // namespace latlab::app
