// A followed program's threads, findings and estimates, as tables, sentences and JSON.
#pragma once

#include "agent/common/wire/json.h"
#include "core/analysis/program_findings.h"
#include "core/text/run_text.h"

namespace latlab {

/// Each table has its titles in the first row.
TextTable threadsTable(const Run& run);
/// The fraction of each thread's response times in each state.
TextTable jobSplitTable(const Run& run);
TextTable findingsTable(const Run& run, std::span<const ProgramFinding> findings);

/// The response-time analysis of each CPU, and the threads' start-up, each with a label.
std::vector<std::pair<std::string, std::string>> programLines(const Run& run);

/// Sets "threads", "findings" and "estimates".
void addProgramKeys(const Run& run, Json& json);

} // namespace latlab
