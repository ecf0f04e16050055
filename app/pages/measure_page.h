// The Measure page: settings, Start and Stop, and the chosen target's run as it happens.
#pragma once

#include "app/window/banner.h"
#include "app/window/measuring_page.h"
#include "core/lab/fleet.h"

class QLineEdit;
class QProgressBar;
class QStackedWidget;

namespace latlab::app {

class CommandLines;
class RunView;
class SettingsPanel;
class StepsView;
class TestIntro;

class MeasurePage : public MeasuringPage {

public:
    MeasurePage(TargetBook& targets, Fleet& fleet, Library& library);

    [[nodiscard]] bool isMeasuring() const override;
    void stop() override;
    void setLocked(bool locked) override;

    /// What Start would run, unless a setting is wrong.
    [[nodiscard]] std::optional<RunPlan> plan() const;
    /// The form as a preset's JSON, or nothing if a setting is wrong.
    [[nodiscard]] std::string settings() const;
    void restoreSettings(const std::string& json);
    void aimAt(const CpuList& cpus, int priority);
    /// Puts the request into the settings, and starts it.
    void repeat(const RunRequest& request);
    /// Only fills the form in, and says why.
    void prepare(const RunRequest& request, const std::string& remark);

private:
    QWidget* buildControls();
    void connectSettings();
    void start();
    void begin(RunRequest request);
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

    TargetBook& m_targets;
    Fleet& m_fleet;
    std::shared_ptr<RunController> m_controller; ///< Of the chosen target's latest run, or null.
    bool m_startingOwn = false;
    bool m_formIsStale = false; ///< The run was not started from it.
    std::size_t m_eventsSeen = 0;

    QPushButton* m_start = makeButton({}, "start", "primary");
    QLabel* m_status = makeParagraph({}, "muted");

    Banner* m_failure = new Banner("measureFailure");
    Banner* m_link = new Banner("reconnecting");
    QProgressBar* m_progress;
    SettingsPanel* m_settings;
    QLineEdit* m_mark;
    CommandLines* m_lines;
    TestIntro* m_intro;
    StepsView* m_steps;
    RunView* m_view;
    QStackedWidget* m_content;
};

} // namespace latlab::app
