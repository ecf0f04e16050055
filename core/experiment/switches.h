// The changes that an experiment's levels stand for on one target.
#pragma once

#include "core/checks/report.h"
#include "core/experiment/plan.h"

namespace latlab {

struct TargetSwitches {
    CpuList cpus{}; ///< The CPUs for the fixes, if any.
    std::map<std::string, std::vector<Change>>
        fixes{};                       ///< By the factor's key, or by none for all trials.
    std::vector<std::string> checks{}; ///< All checks that are switched.
    /// This connection's temporary changes for those checks, undone until the experiment ends.
    std::vector<Change> setAside{};
    /// The guide's fixes that the user has kept since. A trial that needs one off cannot be made.
    std::vector<std::string> kept{};

    /// Throws for such a trial.
    [[nodiscard]] std::vector<Change> changesAt(const ExperimentPlan& plan,
                                                const Levels& levels) const;
};

/// The runs that the plan makes. Those of a guide or a search are variations of the one given.
std::vector<RunRequest> requestsOf(const ExperimentPlan& plan);
/// The intent with which to check a target for this plan.
Intent intentOf(const ExperimentPlan& plan);

/// The checks with a fix that can be switched. The lab must not undo a fix that the user kept.
std::vector<std::string> switchableFixes(const Report& report);
/// The switchable fixes without a risk, which are tried unless the user names others.
std::vector<std::string> usualFixes(const Report& report);

/// Throws if the target has nothing to switch for one of the factors. That is allowed after a
/// reboot, since a boot parameter can make a fix needless.
TargetSwitches switchesFor(const ExperimentPlan& plan, const Report& report,
                           bool hasRebooted = false);

} // namespace latlab
