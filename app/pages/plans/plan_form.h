// The choice of a test plan and of its targets.
#pragma once

#include "app/widgets/widgets.h"
#include "core/experiment/qualification_store.h"
#include "core/session/target_list.h"

#include <QCheckBox>
#include <QFileSystemWatcher>
#include <QScrollArea>

namespace latlab::app {

class PlanForm : public QScrollArea {
public:
    /// `changed` is called whenever the plan or the targets may have changed.
    PlanForm(const TargetList& targets, std::function<void()> changed, OnFailure failed);

    void open(const std::string& path);
    /// Chooses the plan and the targets of a result, so that it can be run again.
    void follow(const PlanRun& run);
    /// It reads the file again. Throws a failure that names what is wrong.
    [[nodiscard]] PlanRun planRun() const;

private:
    [[nodiscard]] TestPlan chosenPlan() const;
    void showPlan();
    void followTargets();
    void saveCopy();

    const TargetList& m_targets;
    std::function<void()> m_changed;
    OnFailure m_failed;
    QComboBox* m_plans = named(makeComboBox(), "testPlan", "Test plan");
    QPushButton* m_copy = makeButton("Save a copy…", "copyPlan");
    QLabel* m_about = makeParagraph({}, "muted");
    QLabel* m_steps = named(makeParagraph({}), "planSteps");
    QVBoxLayout* m_boxes = makeLayout<QVBoxLayout>(nullptr, 0, 4);
    std::map<std::string, QCheckBox*> m_ticks;
    std::string m_current;
    QFileSystemWatcher m_watcher;
};

} // namespace latlab::app
