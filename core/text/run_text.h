// Runs in words and plain tables, for the terminal and for the window's details.
#pragma once

#include "core/model/run.h"
#include "core/model/run_list.h"

namespace latlab {

using TextTable = std::vector<std::vector<std::string>>;

/// The titles, a row for all series together if there are several, and then a row for each.
TextTable statisticsTable(const Run& run);

/// The titles of a list of runs, and one run's line in it.
std::vector<std::string> summaryTitles();
std::vector<std::string> summaryRow(const RunSummary& run);

/// Labels and values: heat, frequency, the loads' rates, marks, kernel messages and a command's
/// output, which has several lines.
std::vector<std::pair<std::string, std::string>> conditionLines(const Run& run);

/// Labels and values: when, where, the requested and effective settings, and which loads ran.
std::vector<std::pair<std::string, std::string>> runDetails(const Run& run, bool withChecks = true);

/// Labels and values: the evidence for the verdict, and its limits.
std::vector<std::pair<std::string, std::string>> claimLines(const Run& run);

/// "Run 7 · its name · its target · its state".
std::string runTitle(const Run& run);

/// False if its time is only that of the import.
bool isDated(const Run& run);

/// A stored time as this computer's date and time.
std::string localTime(const std::string& isoTime);

} // namespace latlab
