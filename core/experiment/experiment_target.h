// One target during an experiment: configures it for each trial, and restores it afterwards.
#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/switches.h"
#include "core/session/checklist.h"
#include "core/session/rebooter.h"
#include "core/text/tuning_export.h"

namespace latlab {

/// All its changes are temporary: the agent undoes them by itself if the program is killed.
class ExperimentTarget : public QObject {
public:
    using Done = std::function<void()>;

    explicit ExperimentTarget(std::shared_ptr<Connection> connection);

    [[nodiscard]] Connection& connection() const { return *m_connection; }
    [[nodiscard]] const TargetSwitches& switches() const { return m_switches; }
    /// Whether the link has ended since prepare(), which also undoes the changes.
    [[nodiscard]] bool wasLost() const { return m_lost; }

    /// Connects, and refuses what the target cannot do. A new search gets its fixes and CPUs here,
    /// and a test plan its findings.
    void prepare(ExperimentPlan& plan, bool isNew, const Done& done, const OnFailure& failed);
    void set(const std::vector<Change>& changes, const Done& done, const OnFailure& failed);
    void reset(const Done& done, const OnFailure& failed);
    /// The plan must outlive the call.
    void reboot(const ExperimentPlan& plan, const BootChoice& choice, const Done& done,
                const OnFailure& failed);
    /// Undoes the experiment's changes, applies again those that were set aside, and boots what the
    /// target ran at the start.
    void restore(const Done& done, const OnFailure& failed);
    /// Null unless the experiment reboots.
    [[nodiscard]] Rebooter* rebooter() const { return m_rebooter.get(); }

private:
    void prepareReboots(ExperimentPlan& plan, bool isNew, const Report& report);
    void restoreSettings(const Done& done, const OnFailure& failed);
    void tryOut(ExperimentPlan& plan, std::size_t fix, const Done& done, const OnFailure& failed);

    std::shared_ptr<Connection> m_connection;
    TargetSwitches m_switches;
    std::unique_ptr<Rebooter> m_rebooter;
    bool m_prepared = false;
    bool m_lost = false;
};

/// What the user wants done with the tuning that an experiment has chosen.
struct Adoption {
    bool keep = false;    ///< Until it is undone or the target reboots.
    std::string folder{}; ///< For the files that make it permanent.
    TuningFormat format = TuningFormat::Script;
};

/// Passes on what was done, in sentences.
void adoptTuning(Connection& connection, QObject* asker, const Experiment& experiment,
                 const Adoption& wanted, const std::function<void(const std::string&)>& done,
                 const OnFailure& failed);

} // namespace latlab
