// What a table's columns mean: by the user's choice, by their titles, or else by their numbers.
#pragma once

#include "core/import/job.h"
#include "core/import/table_shape.h"

namespace latlab {

struct TableRoles {
    ImportOptions::Layout layout = ImportOptions::Layout::Samples;
    std::vector<std::size_t> data{};    ///< The columns of samples, or of counts.
    std::size_t lower = 0;              ///< Of bins.
    std::optional<std::size_t> upper{}; ///< Of bins.
    std::optional<std::size_t> group{}; ///< It names each row's series.
    std::optional<std::size_t> unit{};  ///< It names each row's unit.
    std::vector<std::string> ignored{}; ///< The titles of other columns that might hold latencies.
    bool guessed = false;               ///< The user should be told how it was read.
};

/// Refuses a table that can be read in two equally likely ways.
TableRoles rolesOf(const TableShape& shape, const ImportJob& job);

} // namespace latlab
