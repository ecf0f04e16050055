// The result of a test plan as data for other programs, and as a report.
#pragma once

#include "core/export/first_page.h"
#include "core/plans/plan_text.h"

namespace latlab {

/// What --json prints.
Json toJson(const PlanRun& run);
Json toJson(const HistoryPoint& point);

/// A suite for each target, with a case for its checks and one for each step.
std::string junitOfPlan(const PlanRun& run);

/// It takes a plot for each target, as markup, and has the first one on its first page. All other
/// text is escaped here.
std::string planReportHtml(const PlanRun& run, const std::vector<std::string>& plots,
                           const ReportCover& cover);

} // namespace latlab
