// Runs an experiment, one stored run after another, and then restores its targets.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/experiment_target.h"
#include "core/session/run_controller.h"
#include "core/session/target_list.h"

namespace latlab {

class Experimenter : public QObject {
    Q_OBJECT

public:
    /// Begins at once, or resumes an experiment that has an id. It needs a connection to each of
    /// the plan's targets, and throws if one is in use. The database thread must outlive it.
    Experimenter(const std::vector<std::shared_ptr<Connection>>& connections, TargetAccess& access,
                 DatabaseThread& database, Experiment experiment);
    ~Experimenter() override;

    /// Ends the current trial, which is kept as a run and is repeated on resuming. A reboot is
    /// awaited, until the second call.
    void stop();

    /// The experiment has no id until the targets have accepted it.
    [[nodiscard]] const Experiment& experiment() const { return m_experiment; }
    [[nodiscard]] bool hasEnded() const { return m_ended; }
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// What it is doing, such as "Round 2 of 10: policy=fifo".
    [[nodiscard]] const std::string& activity() const { return m_activity; }
    /// The trial that is being made, and its run so far, which is null until it has begun.
    [[nodiscard]] const std::optional<Trial>& trial() const { return m_trial; }
    [[nodiscard]] const std::shared_ptr<const Run>& liveRun() const { return m_liveRun; }

signals:
    void changed();
    /// The live run has more samples.
    void sampled();
    /// The targets are restored, and everything is stored.
    void ended();

private:
    void prepare(std::size_t subject);
    void store();
    void beginTrial();
    void measure(ExperimentTarget& subject, Trial trial);
    void finishTrial(ExperimentTarget& subject, Trial trial);
    void record(Trial trial, const std::function<void()>& then);
    void leaveOut(const Trial& trial, const std::string& reason);
    void savePlan(const std::function<void()>& then);
    void restore(std::size_t subject);
    void end();
    void announce(std::string activity);
    /// Notes the first failure, and continues restoring from the target at this index.
    OnFailure failing(std::size_t subject = 0);

    DatabaseThread& m_database;
    Experiment m_experiment;
    TargetAccess::Claim m_targets;
    std::deque<ExperimentTarget> m_subjects;
    std::unique_ptr<RunController> m_controller;
    std::optional<Trial> m_trial;
    std::shared_ptr<const Run> m_liveRun;
    QElapsedTimer m_trialClock;
    std::string m_activity = "Checking the target";
    std::optional<Failure> m_failure;
    std::optional<std::pair<int, Levels>> m_boot; ///< The one that the target runs.
    bool m_isAttemptStored = false;
    bool m_claimed = false;
    bool m_stopping = false;
    bool m_ended = false;
};

/// One for each of the experiment's targets. A stored target that the list lacks is added to it.
std::vector<std::shared_ptr<Connection>> connectionsOf(const Experiment& experiment,
                                                       TargetList& targets);

} // namespace latlab
