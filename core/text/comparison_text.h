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
ComparisonTable comparisonTable(std::span<const Run> runs,
                                std::optional<Nanoseconds> threshold = {});

/// The titles, and a row for each thing that differed.
TextTable differencesTable(std::span<const Run> runs);

/// "12 (0.040%)", after "≥" if there may be more.
std::string exceedingText(const std::optional<Exceeding>& exceeding);

/// "A: its name", or its label.
std::string letteredName(std::span<const Run> runs, std::size_t position);

std::string comparisonJson(std::span<const Run> runs, std::optional<Nanoseconds> threshold = {});

} // namespace latlab
