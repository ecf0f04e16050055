// The guide as data for other programs, and as a report.
#pragma once

#include "agent/common/wire/json.h"
#include "core/experiment/guide.h"
#include "core/export/first_page.h"

namespace latlab {

/// The keys that a guide's JSON has beside those of every experiment.
Json guideKeys(const Experiment& guide);

/// The plots come as markup: the result's first, and then one for each step that has a trial.
std::string guideReportHtml(const Experiment& guide, const std::vector<std::string>& plots,
                            const ReportCover& cover = {});

} // namespace latlab
