// The Guide page: from the requirement, through the steps of tuning, to a confirmed result.
#pragma once

#include "app/pages/guide/guide_actions.h"
#include "app/widgets/banner.h"
#include "core/experiment/experimenter.h"
#include "core/experiment/guide.h"

#include <QTabBar>
#include <QTimer>

namespace latlab::app {

class RequirementForm;
class StageView;

class GuidePage : public QFrame {
    Q_OBJECT

public:
    GuidePage(TargetList& targets, DatabaseThread& database);

    void editRequirement();
    [[nodiscard]] GuideActions& resultActions() const { return *m_actions; }

signals:
    void requirementSaved();

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    [[nodiscard]] bool isMeasuring() const { return m_experimenter && !m_experimenter->hasEnded(); }
    [[nodiscard]] std::optional<GuideStep> shownStep() const;
    QLayout* buildFooter();
    void followTarget();
    void suggestCpus();
    void load();
    /// Returns false if the form has a wrong value.
    bool saveRequirement();
    void proceed();
    /// Stores the choice for the steps from `first` to `last`, and measures what is then due.
    void choose(GuideStep first, GuideStep last, StepChoice choice);
    void undoOnTarget(const StepResult& result);
    void measure(const Experiment& guide);
    void follow();
    void showStage(Trial::Stage stage);
    void refresh();
    void refreshTabs();
    void refreshFooter();
    void offerNext(const QString& button, const std::string& status);
    void offerNextOf(const Experiment& guide);
    void drawStage();

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::string m_target; ///< The name of the one that is shown.
    std::optional<Experiment> m_guide;
    std::unique_ptr<Experimenter> m_experimenter;
    std::optional<Trial::Stage> m_followedStage;
    std::weak_ptr<Connection> m_surveyed;
    bool m_wasConnected = false;
    bool m_saving = false;
    QTimer m_drawTimer;

    QTabBar* m_tabs = named(new QTabBar, "guideTabs", "Steps of the guide");
    Banner* m_failure = new Banner("guideFailure");
    Banner* m_notice = new Banner("guideNotice");
    RequirementForm* m_form;
    StageView* m_view;
    GuideActions* m_actions;
    QLabel* m_status = named(makeParagraph({}, "muted"), "guideStatus");
    QLabel* m_done = named(makeParagraph({}, "good"), "guideDone");
    QProgressBar* m_progress = makeProgressBar(1000);
    QPushButton* m_save = makeButton("Save", "saveRequirement");
    QPushButton* m_revise = makeButton({}, "reviseStep", "link");
    QPushButton* m_all = makeButton("Take all steps", "takeAllSteps", "link");
    QPushButton* m_skip = makeButton("Skip it", "skipStep");
    QPushButton* m_next = makeButton({}, "guideNext", "primary");
};

} // namespace latlab::app
