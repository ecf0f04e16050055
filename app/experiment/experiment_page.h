// The Experiments page: plans one, carries it out, and shows those that are stored.
#pragma once

#include "app/window/banner.h"
#include "app/window/measuring_page.h"
#include "core/experiment/experimenter.h"
#include "core/lab/fleet.h"

class QProgressBar;

namespace latlab::app {

class ExperimentForm;
class ExperimentView;
class TuningOffer;

class ExperimentPage : public MeasuringPage {
public:
    ExperimentPage(TargetBook& targets, const Fleet& fleet, Library& library);

    [[nodiscard]] bool isMeasuring() const override {
        return m_experimenter && !m_experimenter->hasEnded();
    }
    [[nodiscard]] std::vector<std::string> otherTargets() const override;
    void stop() override;
    void setLocked(bool locked) override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildControls();
    QWidget* buildStoredBar();
    [[nodiscard]] std::vector<std::shared_ptr<Connection>> reach(const Experiment& experiment);
    void start(const std::function<Experiment()>& make);
    void follow();
    void relist(std::int64_t wanted);
    void load(std::int64_t id);
    void display(std::optional<Experiment> experiment);
    void deleteShown();
    void refreshControls();
    OnFailure failing();

    TargetBook& m_targets;
    const Fleet& m_fleet;
    Library& m_library;
    std::unique_ptr<Experimenter> m_experimenter;
    std::optional<Experiment> m_shown;
    bool m_locked = false;

    QPushButton* m_start = makeButton({}, "startExperiment", "primary");
    QProgressBar* m_progress;
    QLabel* m_status = makeParagraph({}, "muted");
    ExperimentForm* m_form;
    QComboBox* m_stored = makeComboBox();
    QPushButton* m_resume = makeButton("Resume", "resumeExperiment", "action");
    QPushButton* m_export = makeButton("Export…", "exportExperiment");
    QPushButton* m_delete = makeButton("Delete…", "deleteExperiment");
    QWidget* m_storedBar = buildStoredBar();
    QLabel* m_saved = makeParagraph({}, "muted");
    Banner* m_failure = new Banner("experimentFailure");
    ExperimentView* m_view;
    TuningOffer* m_offer;
    QWidget* m_intro;
};

} // namespace latlab::app
