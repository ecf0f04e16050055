// The options of the subcommands of "plan".
#include "app/cli/option_definitions.h"

namespace latlab::cli {
namespace {

void addPlanExportOptions(CLI::App& command, Options& options) {
    addValue(command, "--report", options.experiment.report, "FILE",
             "Write the report, as .html or .pdf");
    addValue(command, "--junit", options.plans.junit, "FILE", "Write the result as JUnit XML");
    addFigureOptions(command, options, {"title", "author", "serial", "logo"});
    command.callback([&options] { options.draws = !options.experiment.report.empty(); });
}

} // namespace

void addPlanRunOptions(CLI::App& command, Options& options) {
    CLI::Option* file = addValue(command, "FILE", options.plans.plan, "",
                                 "A plan in YAML, or a name from \"latlab plan list\"");
    CLI::Option* targets =
        addValue(command, "--target", options.plans.targets, "TARGET",
                 "local (default), saved names or [user@]host[:port]; they run at the same time")
            ->group("Target");
    CLI::Option* dryRun = command.add_flag("--dry-run", options.experiment.dryRun,
                                           "Only check the plan, and say how long it would take");
    addValue(command, "--resume", options.experiment.resume, "ID", "Continue one that was stopped")
        ->excludes(file, targets, dryRun);
    command.add_flag("--yes", options.yes, "Run the plan's commands without asking");
    addNoRequirementFlag(command, options);
    addPlanExportOptions(command, options);
}

void addPlanShowOptions(CLI::App& command, Options& options) {
    addPlanAcceptOptions(command, options);
    addPlanExportOptions(command, options);
}

void addPlanAcceptOptions(CLI::App& command, Options& options) {
    addValue(command, "ID", options.plans.plan, "", "From \"latlab plan list\"")->required();
}

void addPlanHistoryOptions(CLI::App& command, Options& options) {
    addValue(command, "PLAN", options.plans.plan, "", "Its file or its name")->required();
}

void addPlanCopyOptions(CLI::App& command, Options& options) {
    addValue(command, "NAME", options.plans.plan, "", "From \"latlab plan list\"")->required();
}

} // namespace latlab::cli
