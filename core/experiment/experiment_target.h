// One target during an experiment: configures it for each trial, and restores it afterwards.
#pragma once

#include "core/experiment/switches.h"
#include "core/session/agent_call.h"

namespace latlab {

/// Surveys a target and runs the checks, without regard to earlier advice.
void judgeTarget(Connection& connection, QObject* asker, const Intent& intent,
                 const std::function<void(const Report&)>& done, const OnFailure& failed);

/// All its changes are temporary: the agent undoes them by itself if the program is killed.
class ExperimentTarget : public QObject {
public:
    using Done = std::function<void()>;

    explicit ExperimentTarget(std::shared_ptr<Connection> connection);

    [[nodiscard]] Connection& connection() const { return *m_connection; }
    [[nodiscard]] const TargetSwitches& switches() const { return m_switches; }
    /// Whether the link has ended since prepare(), which also undoes the changes.
    [[nodiscard]] bool wasLost() const { return m_lost; }

    /// Connects, and refuses what the target cannot do. A new search gets its fixes and CPUs here.
    void prepare(ExperimentPlan& plan, bool isNew, const Done& done, const OnFailure& failed);
    void set(const std::vector<Change>& changes, const Done& done, const OnFailure& failed);
    void reset(const Done& done, const OnFailure& failed);
    /// Undoes the experiment's changes, and applies again those that were set aside.
    void restore(const Done& done, const OnFailure& failed);

private:
    void tryOut(ExperimentPlan& plan, std::size_t fix, const Done& done, const OnFailure& failed);

    std::shared_ptr<Connection> m_connection;
    TargetSwitches m_switches;
    bool m_prepared = false;
    bool m_lost = false;
};

/// Applies the fixes of these checks and keeps them until they are undone or the target reboots.
void keepFixes(Connection& connection, QObject* asker, const Report& report,
               const std::vector<std::string>& checks, const ExperimentTarget::Done& done,
               const OnFailure& failed);

} // namespace latlab
