// One target during an experiment: switches it for each trial, and puts it back.
#pragma once

#include "core/experiment/switches.h"
#include "core/lab/agent_call.h"

namespace latlab {

/// Surveys a target and judges it, with no memory of earlier advice.
void judgeTarget(Connection& connection, QObject* asker, const Intent& intent,
                 const std::function<void(const Report&)>& done, const OnFailure& failed);

/// All its changes are trials, which the agent undoes by itself if the program is killed.
class Rig : public QObject {
public:
    using Done = std::function<void()>;

    explicit Rig(std::shared_ptr<Connection> connection);

    [[nodiscard]] Connection& connection() const { return *m_connection; }
    [[nodiscard]] const TargetSwitches& switches() const { return m_switches; }
    /// Whether the link has ended since it was prepared, and its changes with it.
    [[nodiscard]] bool wasLost() const { return m_lost; }

    /// Connects, and refuses what the target cannot do. A new search gets its fixes and CPUs here.
    void prepare(ExperimentPlan& plan, bool isNew, const Done& done, const OnFailure& failed);
    void set(const std::vector<Change>& changes, const Done& done, const OnFailure& failed);
    void reset(const Done& done, const OnFailure& failed);
    /// Resets it, and brings back what made way.
    void restore(const Done& done, const OnFailure& failed);

private:
    void tryOut(ExperimentPlan& plan, std::size_t fix, const Done& done, const OnFailure& failed);

    std::shared_ptr<Connection> m_connection;
    TargetSwitches m_switches;
    bool m_prepared = false;
    bool m_lost = false;
};

/// Leaves the fixes of these checks in force until they are undone or the target reboots.
void keepFixes(Connection& connection, QObject* asker, const Report& report,
               const std::vector<std::string>& checks, const Rig::Done& done,
               const OnFailure& failed);

} // namespace latlab
