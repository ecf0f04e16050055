// One scene being shown: a pendulum with its twin on one target, or a pendulum on each of two.
#pragma once

#include "agent/common/catalog/pendulum_scene.h"
#include "core/session/run_controller.h"
#include "core/session/target_access.h"

namespace latlab {

using Connections = std::vector<std::shared_ptr<Connection>>;

/// The scene's run, with the pole's stall limit as its deadline.
RunRequest sceneRequest(Scene scene, TypedSettings typed);

/// Why these targets cannot show the scene, as far as their facts are known.
std::optional<Failure> whyNoDemonstration(Scene scene, const Connections& targets);
/// The practice boards that can show it.
std::vector<Target> practiceBoardsFor(Scene scene);

class Demonstration : public QObject {
    Q_OBJECT

public:
    /// Connects to the targets, or throws. The runs start together once all are ready, and are
    /// stored.
    Demonstration(TargetAccess& access, DatabaseThread& database, Scene scene, Connections targets,
                  const TypedSettings& typed);

    /// One for each target, once it has started.
    [[nodiscard]] const std::vector<std::unique_ptr<RunController>>& controllers() const {
        return m_controllers;
    }
    [[nodiscard]] const Connections& targets() const { return m_targets; }
    [[nodiscard]] bool hasEnded() const { return !m_claim; }
    [[nodiscard]] std::optional<Failure> failure() const;

    void stop();
    void setSwitch(std::size_t pendulum, bool isOn);
    /// Gives all poles the same push.
    void nudge();
    /// Holds the CPUs once at the top priority, for long enough to topple a pole.
    void stallOnce();

signals:
    void started();
    void changed();
    void refused(const latlab::Failure& failure);
    void ended();

private:
    void startIfReady();
    void end();

    DatabaseThread& m_database;
    RunRequest m_request;
    Scene m_scene;
    Connections m_targets; ///< They must outlive the controllers.
    TargetAccess::Claim m_claim;
    std::vector<std::unique_ptr<RunController>> m_controllers;
    std::optional<Failure> m_connectionFailure;
    bool m_nudgedRight = false;
};

LoadPlan topplingStall(std::int64_t limitNs);

} // namespace latlab
