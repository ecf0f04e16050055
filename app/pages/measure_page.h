// The Measure page: settings, Start and Stop, and the run as it happens.
#pragma once

#include "app/window/banner.h"
#include "app/window/measuring_page.h"
#include "core/lab/run_controller.h"
#include "core/lab/target_book.h"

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
    MeasurePage(TargetBook& targets, Library& library);

    [[nodiscard]] bool isMeasuring() const override;
    void stop() override;
    void setLocked(bool locked) override;

    /// What Start would run, unless a setting is wrong.
    [[nodiscard]] std::optional<RunPlan> plan() const;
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
    Library& m_library;
    std::shared_ptr<Connection> m_connection; ///< Kept for as long as the controller uses it.
    std::unique_ptr<RunController> m_controller;
    std::size_t m_eventsSeen = 0;
    bool m_stopping = false;

    QPushButton* m_start = makeButton({}, "start", "primary");
    QLabel* m_status = makeParagraph({}, "muted");

    Banner* m_failure = new Banner("measureFailure");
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
