// The results of test plans on a terminal.
#pragma once

#include "core/plans/plan_text.h"

namespace latlab::cli {

std::string planRunText(const PlanRun& run);
/// What --dry-run prints for one target.
std::string planOutline(const ExperimentPlan& plan);

} // namespace latlab::cli
