// Findings and changes as text for a terminal.
#pragma once

#include "app/cli/options.h"
#include "core/checks/report.h"

namespace latlab::cli {

/// "latlab tune ACTION", with the options that select the same target. Without them, pasting the
/// line would change this computer.
std::string tuneLine(const Options& options, const std::string& action);

std::string reportText(const Report& report, const Options& options);
std::string plannedText(const Report& report, const std::vector<Change>& changes);
std::string outcomesText(const std::vector<ChangeRecord>& outcomes);

/// A line for each of these checks whose fix has a risk.
std::string risksText(const std::vector<std::string>& checks);

} // namespace latlab::cli
