// The Measure page: settings, Start and Stop, and the chosen target's run as it happens.
#pragma once

#include "app/widgets/banner.h"
#include "core/session/fleet.h"
#include "core/session/target_list.h"

class QStackedWidget;

namespace latlab::app {

class CommandLines;
class RunView;
class SettingsPanel;
class StepsView;
class TestIntro;

class MeasurePage : public QFrame {

public:
    MeasurePage(TargetList& targets, Fleet& fleet, DatabaseThread& database);

    /// What Start would run, unless a setting is wrong.
    [[nodiscard]] std::optional<RunPlan> plan() const;
    /// The form as a preset's JSON, or nothing if a setting is wrong.
    [[nodiscard]] std::string settings() const;
    void restoreSettings(const std::string& json);
    void aimAt(const CpuList& cpus, int priority);
    /// Starts a run of one minute with the requirement, on these CPUs.
    void confirm(const Intent& intent);
    /// Puts the request into the settings, and starts it.
    void repeat(const RunRequest& request);
    /// Fills in the form without starting, and shows `remark` as the reason.
    void prepare(const RunRequest& request, const std::string& remark);

private:
    [[nodiscard]] bool isMeasuring() const;
    void stop();
    /// Whether another page is using the target.
    [[nodiscard]] bool isLocked() const { return m_targets.isCurrentBusy() && !isMeasuring(); }
    QLayout* buildBar();
    QWidget* buildSettings();
    void connectSettings();
    void start();
    void begin(const RunRequest& request);
    void followTarget();
    void finish();
    void switchLoad(const std::string& name, bool on);
    void stallOnce();
    void addMark();
    void showIntro();
    void refreshTexts();
    void refuseLoad(const std::string& name, const Failure& failure);
    void followRun();
    void refreshControls();
    [[nodiscard]] QString targetName() const;

    TargetList& m_targets;
    Fleet& m_fleet;
    std::shared_ptr<RunController> m_controller; ///< For the target's latest run, or null.
    bool m_startingOwn = false;
    bool m_formIsStale = false; ///< True if the run was not started from this form.
    std::pair<std::string, Requirement> m_required; ///< The target that the form was filled for.
    std::size_t m_eventsSeen = 0;

    QPushButton* m_start = makeButton({}, "start", "primary");
    QLabel* m_status = makeElided("status", "muted");
    QPushButton* m_fold = nullptr;

    Banner* m_failure = new Banner("measureFailure");
    Banner* m_link = new Banner("reconnecting");
    QProgressBar* m_progress = makeProgressBar(1000);
    SettingsPanel* m_settings;
    QLineEdit* m_mark = named(new QLineEdit, "mark", "Mark");
    CommandLines* m_lines;
    TestIntro* m_intro;
    StepsView* m_steps;
    RunView* m_view;
    QStackedWidget* m_content;
};

} // namespace latlab::app
