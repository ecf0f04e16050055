// The options of the subcommands that measure.
#pragma once

#include "app/cli/options.h"

#include <CLI/CLI.hpp>

namespace latlab::cli {

CLI::Option* addSetOption(CLI::App& app, Options& options, const std::string& help);
void addRunOptions(CLI::App& run, Options& options);
void addExperimentOptions(CLI::App& command, Options& options);
void addFindOptions(CLI::App& command, Options& options);

} // namespace latlab::cli
