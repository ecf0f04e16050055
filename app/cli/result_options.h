// The options of the subcommands that list, compare, import and export runs.
#pragma once

#include "app/cli/options.h"

#include <CLI/CLI.hpp>

namespace latlab::cli {

void addListOptions(CLI::App& runs, Options& options);
void addCompareOptions(CLI::App& compare, Options& options);
void addImportOptions(CLI::App& command, Options& options);
void addExportOptions(CLI::App& command, Options& options);

} // namespace latlab::cli
