// Carries an experiment out, one stored run after another, and leaves its targets as they were.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/rig.h"
#include "core/lab/run_controller.h"

namespace latlab {

class Experimenter : public QObject {
    Q_OBJECT

public:
    /// Begins at once, or resumes one that has an id. It needs a connection to each of the plan's
    /// targets. The library must outlive it.
    Experimenter(const std::vector<std::shared_ptr<Connection>>& connections, Library& library,
                 Experiment experiment);
    ~Experimenter() override;

    /// Ends the trial under way, which is kept as a run and made again on resuming.
    void stop();

    /// It has no id until the targets have accepted it.
    [[nodiscard]] const Experiment& experiment() const { return m_experiment; }
    [[nodiscard]] bool hasEnded() const { return m_ended; }
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// What it is doing, such as "Round 2 of 10: policy=fifo".
    [[nodiscard]] const std::string& activity() const { return m_activity; }

signals:
    void changed();
    /// The targets are as they were, and all is stored.
    void ended();

private:
    void prepare(std::size_t rig);
    void store();
    void beginTrial();
    void measure(Rig& rig, Trial trial);
    void finishTrial(Rig& rig, Trial trial);
    void restore(std::size_t rig);
    void end();
    void announce(std::string activity);
    /// Notes the first failure, and goes on with restoring from this rig.
    OnFailure failing(std::size_t rig = 0);

    Library& m_library;
    Experiment m_experiment;
    std::deque<Rig> m_rigs;
    std::unique_ptr<RunController> m_controller;
    QElapsedTimer m_trialClock;
    std::string m_activity = "Looking at the target";
    std::optional<Failure> m_failure;
    bool m_claimed = false;
    bool m_stopping = false;
    bool m_ended = false;
};

} // namespace latlab
