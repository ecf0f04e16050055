// The Experiments page: plans and runs an experiment, and shows the stored ones.
#pragma once

#include "app/widgets/banner.h"
#include "core/experiment/experimenter.h"
#include "core/session/target_list.h"

namespace latlab::app {

class ExperimentForm;
class ExperimentView;
class TuningOffer;

class ExperimentPage : public QFrame {
public:
    ExperimentPage(TargetList& targets, DatabaseThread& database);

    /// Sets up the experiment that tries boot parameters on top of this tuning.
    void prepareBoots(const Experiment& tuning);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] bool isMeasuring() const { return m_experimenter && !m_experimenter->hasEnded(); }
    /// Whether another page is using the target.
    [[nodiscard]] bool isLocked() const { return m_targets.isCurrentBusy() && !isMeasuring(); }
    QWidget* buildStoredBar();

    void start(const std::function<Experiment()>& make);
    void begin(const Experiment& experiment);
    void useWorstLoad();
    void follow();
    void relist(std::int64_t wanted);
    void load(std::int64_t id);
    void display(std::optional<Experiment> experiment);
    void deleteShown();
    void refreshControls();

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::unique_ptr<Experimenter> m_experimenter;
    std::optional<Experiment> m_shown;
    bool m_isPreparing = false; ///< The form stays open until the next start.

    QPushButton* m_start = makeButton({}, "startExperiment", "primary");
    QPushButton* m_fold = nullptr;
    QProgressBar* m_progress = makeProgressBar(1000);
    QLabel* m_status = makeElided("experimentStatus", "muted");
    ExperimentForm* m_form;
    QComboBox* m_stored = named(makeComboBox(), "storedExperiments", "Stored experiments");
    QPushButton* m_resume = makeButton("Resume", "resumeExperiment", "action");
    QPushButton* m_export = makeButton("Export…", "exportExperiment");
    QPushButton* m_delete = makeButton("Delete…", "deleteExperiment");
    QPushButton* m_useLoad = makeButton("Make it the requirement's load", "useWorstLoad", "action");
    QWidget* m_storedBar = buildStoredBar();
    QLabel* m_saved = named(makeParagraph({}, "muted"), "experimentSaved");
    Banner* m_failure = new Banner("experimentFailure");
    ExperimentView* m_view;
    TuningOffer* m_offer;
    QWidget* m_intro;
};

} // namespace latlab::app
