// A comparison as plain tables, for the terminal, the window and reports, and as JSON.
#pragma once

#include "core/analysis/comparison.h"
#include "core/text/run_text.h"

namespace latlab {

struct ComparisonTable {
    TextTable cells;
    /// For each row under the titles: the position of its run, or none for a row of differences.
    std::vector<std::optional<std::size_t>> runOfRow;
};
/// A row for each run, and then for each but the first its difference from the first and its ratio.
ComparisonTable comparisonTable(std::span<const Run> runs);

/// The titles, and a row for each thing that differed.
TextTable differencesTable(std::span<const Run> runs);

/// "A: its name".
std::string letteredName(std::span<const Run> runs, std::size_t position);

std::string comparisonJson(std::span<const Run> runs);

} // namespace latlab
