// Defines the options of the subcommands for the parser.
#pragma once

#include "app/cli/options.h"

#include <CLI/CLI.hpp>

namespace latlab::cli {

/// `type` stands for the value in the help, such as "FILE".
template <typename Value>
CLI::Option* addValue(CLI::App& command, const char* flag, Value& value, const char* type,
                      const char* help) {
    return command.add_option(flag, value, help)->type_name(type);
}

/// An option that takes one value each time that it is given.
inline void addRepeated(CLI::App& command, const char* flag, std::vector<std::string>& values,
                        const char* type, const char* help) {
    addValue(command, flag, values, type, help)->allow_extra_args(false);
}

inline void addChoice(CLI::App& command, const char* flag, std::string& value,
                      std::initializer_list<const char*> choices, const char* help) {
    command.add_option(flag, value, help)->check(CLI::IsMember(choices));
}

// For the subcommands that take a requirement, or a part of one.
void addNoRequirementFlag(CLI::App& command, Options& options);
void addIntentOptions(CLI::App& app, Options& options);
void addRequirementOptions(CLI::App& command, Options& options);
void addRequireOptions(CLI::App& command, Options& options);

// For the subcommands that measure or tune.
void addGuideOptions(CLI::App& command, Options& options);
void addTuningExportOptions(CLI::App& command, Options& options, const char* folderHelp);
CLI::Option* addSetOption(CLI::App& app, Options& options, const std::string& help);
void addRunOptions(CLI::App& run, Options& options);
void addExperimentOptions(CLI::App& command, Options& options);
void addFindOptions(CLI::App& command, Options& options);
void addWorstLoadOptions(CLI::App& command, Options& options);

// For the subcommands of "plan".
void addPlanRunOptions(CLI::App& command, Options& options);
void addPlanShowOptions(CLI::App& command, Options& options);
void addPlanAcceptOptions(CLI::App& command, Options& options);
void addPlanHistoryOptions(CLI::App& command, Options& options);
void addPlanCopyOptions(CLI::App& command, Options& options);

// For the subcommands that list, label, compare, import and export runs.
void addListOptions(CLI::App& runs, Options& options);
void addRenameOptions(CLI::App& command, Options& options);
void addTagOptions(CLI::App& command, Options& options);
void addAnnotateOptions(CLI::App& command, Options& options);
void addDeleteOptions(CLI::App& command, Options& options);
/// Adds the settings of a figure that have these names, or all of them.
void addFigureOptions(CLI::App& command, Options& options,
                      const std::vector<std::string>& names = {});
void addCompareOptions(CLI::App& compare, Options& options);
void addImportOptions(CLI::App& command, Options& options);
void addExportOptions(CLI::App& command, Options& options);

} // namespace latlab::cli
