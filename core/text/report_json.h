// A checklist's result as JSON, for the command line.
#pragma once

#include "core/checks/report.h"
#include "core/model/finding_json.h"

namespace latlab {

Json toJson(const Report& report);

} // namespace latlab
