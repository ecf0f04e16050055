// Findings and changes as text for a terminal.
#pragma once

#include "core/checks/report.h"

namespace latlab::cli {

std::string reportText(const Report& report);
std::string plannedText(const Report& report, const std::vector<Change>& changes);
std::string outcomesText(const std::vector<ChangeRecord>& outcomes);

/// A line for each of their fixes that has a risk.
std::string risksText(const std::vector<Change>& changes);

} // namespace latlab::cli
