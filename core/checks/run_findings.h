// The checklist's findings for a run: the target as it was when the run began, with the interrupts
// counted over the run itself.
#pragma once

#include "core/model/run.h"

namespace latlab {

/// The CPUs that a run measured, and its priority.
Intent intentOf(const Run& run);

struct RunFindings {
    RunChecks checks;
    std::shared_ptr<const Snapshot> snapshot;
    std::vector<Warning>
        warnings; ///< Of moved interrupts, or a tuning that changed or does not fit.
};

/// The survey at the end may be missing.
RunFindings judgeRun(const Intent& intent, const std::shared_ptr<const Snapshot>& atStart,
                     const std::shared_ptr<const Snapshot>& atEnd);

} // namespace latlab
