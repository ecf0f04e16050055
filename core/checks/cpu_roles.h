// Where a run's threads and loads would go on a checked target.
#pragma once

#include "agent/common/wire/messages.h"
#include "core/checks/report.h"

namespace latlab {

struct CpuRoles {
    CpuList measured;
    CpuList loaded;
};

CpuRoles rolesOf(const RunPlan& plan, const Report& report);

} // namespace latlab
