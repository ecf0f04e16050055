#include "app/cli/run_options.h"

#include "agent/protocol/catalog.h"
#include "agent/protocol/text.h"
#include "app/cli/terminal.h"
#include "core/analysis/test_figures.h"
#include "core/experiment/plan.h"

#include <set>

namespace latlab::cli {
namespace {

constexpr const char* runPresetHelp = "A test with its settings and loads; other options add to it";

std::string typeName(const Parameter& parameter) {
    switch (parameter.type) {
    case Parameter::Type::Flag:
        return "on|off";
    case Parameter::Type::Number:
        return "N";
    case Parameter::Type::Time:
        return "TIME";
    case Parameter::Type::Cpus:
        return "LIST";
    case Parameter::Type::Text:
        return "TEXT";
    case Parameter::Type::Choice:
        break;
    }
    return join(parameter.choices, "|");
}

std::string defaultOf(const Parameter& parameter) {
    return "default: " +
           (parameter.whenEmpty.empty() ? valueText(parameter.initial) : parameter.whenEmpty);
}

/// A setting that an earlier activity has explained in the same words is only named.
std::string describe(const Activity& activity, const std::string& heading,
                     std::set<std::string>& explained) {
    const std::string stretch = stretchText(activity.name);
    std::string text =
        heading + '\n' + wrapped(activity.help + (stretch.empty() ? "" : ' ' + stretch + '.'), 2);
    for (const Parameter& parameter : activity.parameters) {
        text += "  " + parameter.name + '=' + typeName(parameter) + " (" + defaultOf(parameter) +
                ")\n" + (explained.insert(parameter.help).second ? wrapped(parameter.help, 6) : "");
    }
    return text + '\n';
}

std::string runFooter() {
    std::string text;
    std::set<std::string> explained;
    for (const Activity& test : allTests()) {
        text += describe(test, "Settings of --test " + test.name + ", for --set:", explained);
    }
    for (const Activity& load : allLoads()) {
        text += describe(load, "Settings of --load " + load.name + ":", explained);
    }
    text += "Presets, beside those that you have saved in the window:\n";
    for (const Preset& preset : builtInPresets()) {
        text += "  " + preset.name + '\n' + wrapped(preset.help, 6);
    }
    return text + "\nA TIME has a unit: 250us, 1.5ms, 10s, 5min, 2h. A LIST reads 0,2-3; inside\n"
                  "--load, put it in brackets: --load cpu:cpus=[0,2-3],percent=50";
}

/// Returns them.
std::vector<CLI::Option*> addTestOptions(CLI::App& run, Options& options, const char* presetHelp,
                                         const char* deadlineHelp) {
    CLI::Option* test = run.add_option("--test", options.test, "The test to run (default: timer)")
                            ->type_name("NAME");
    run.add_option("--preset", options.preset, presetHelp)->type_name("NAME")->excludes(test);
    for (const char* name : {"cpus", "policy", "priority", "interval", "duration", "loops"}) {
        const Parameter& parameter = findTest("timer").parameter(name);
        const auto assign = [&options, name](const std::string& value) {
            options.settings.push_back(name + ('=' + value));
        };
        run.add_option_function<std::string>("--" + parameter.name, assign,
                                             parameter.label + " (the timer test's " +
                                                 defaultOf(parameter) + ")")
            ->type_name(typeName(parameter));
    }
    run.add_option("--load", options.loads, "A load to run meanwhile; may be repeated")
        ->type_name("NAME[:key=value,...]")
        ->allow_extra_args(false);
    run.add_option("--deadline", options.deadline, deadlineHelp)->type_name("TIME");
    run.add_option_function<std::string>(
           "--explain-above",
           [&options](const std::string& value) {
               options.settings.push_back("explain_above=" + value);
           },
           "Trace the kernel, and explain the worst samples above this")
        ->type_name("TIME|auto");
    run.add_option_function<std::string>(
           "--peer",
           [&options](const std::string& value) { options.settings.push_back("peer=" + value); },
           "The second machine of external and stream (default: local)")
        ->type_name("TARGET");
    addSetOption(run, options, "Any setting of the test; may be repeated");
    return run.get_options([&](const CLI::Option* o) { return o != run.get_help_ptr(); });
}

std::string experimentFooter() {
    std::string text =
        "What --vary takes:\n"
        "  any setting of the test   policy=other,fifo   cpus=[0,1],[2-3]\n"
        "  load                      load=idle,scheduler,memory+disk\n"
        "  test                      test=timer,thread-switch\n"
        "  a check's fix, or all     governor=off,on     fixes=off,on\n"
        "  the preemption mode       preempt=none,voluntary,full\n"
        "  target                    target=board-a,board-b\n"
        "The other values are compared with the first. A trial takes 5 s, unless given\n"
        "a length. \"latlab run --help\" has the settings, and \"latlab check\" the ids.\n\n"
        "Presets, beside those of \"latlab run\":\n";
    for (const ExperimentPlan& preset : experimentPresets()) {
        text += "  " + preset.name + '\n' + wrapped(preset.help, 6);
    }
    return text;
}

/// Adds --resume and --show, which rule out the options that the command has so far.
void addStoredOptions(CLI::App& command, Options& options, const char* figureHelp) {
    ExperimentOptions& own = options.experiment;
    command.add_option("--figure", own.figure, figureHelp)
        ->check(CLI::IsMember({"p99", "p999", "max"}));
    command.add_option("--name", options.name, "Its name in lists")->type_name("TEXT");
    command.add_flag("--dry-run", own.dryRun, "Only say how long it would take");
    const auto planning =
        command.get_options([&](const CLI::Option* o) { return o != command.get_help_ptr(); });
    CLI::Option* resume =
        command.add_option("--resume", own.resume, "Go on with one that was stopped")
            ->type_name("ID");
    CLI::Option* show =
        command.add_option("--show", own.show, "Take a stored one as it is")->type_name("ID");
    show->excludes(resume);
    for (CLI::Option* option : planning) {
        // Not excludes(), which would repeat them all in the help.
        option->each([resume, show](const std::string& /*value*/) {
            if (resume->count() + show->count() > 0) {
                throw CLI::ValidationError("a stored experiment cannot be changed");
            }
        });
    }
}

} // namespace

CLI::Option* addSetOption(CLI::App& app, Options& options, const std::string& help) {
    return app.add_option("--set", help)
        ->type_name("KEY=VALUE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->each([&options](const std::string& value) { options.settings.push_back(value); });
}

void addRunOptions(CLI::App& run, Options& options) {
    const auto settings =
        addTestOptions(run, options, runPresetHelp, "Exit with 1 if a sample is later than this");
    CLI::Option* again =
        run.add_option("--again", options.run, "Repeat a stored run, on its own target")
            ->type_name("RUN");
    for (CLI::Option* setting : settings) {
        again->excludes(setting);
    }
    run.add_option("--name", options.name, "The run's name in lists")->type_name("TEXT");
    CLI::Option* detach = run.add_flag(
        "--detach", options.detach,
        "Return at once, and let the target go on alone (for 24 h, unless given a length)");
    run.add_option("--record-in", options.recordFolder,
                   "Keep its record in this folder on the target, where it survives a reboot")
        ->type_name("FOLDER")
        ->needs(detach);
    run.footer(runFooter);
}

void addExperimentOptions(CLI::App& command, Options& options) {
    ExperimentOptions& own = options.experiment;
    command.add_option("--vary", own.factors, "What to vary, and its values; may be repeated")
        ->type_name("KEY=A,B")
        ->allow_extra_args(false);
    command.add_option("--rounds", own.rounds, "How often to try each combination (default: 10)")
        ->type_name("N");
    addTestOptions(command, options, "An experiment, or a test, to start from",
                   "The deadline of each trial's run");
    addStoredOptions(command, options, "The figure of a trial to compare (default: p99)");
    command.add_flag("--list", own.list, "List the stored experiments, newest first");
    command
        .add_option("-o,--output", options.output, "Also write it to a file; - for standard output")
        ->type_name("FILE");
    command
        .add_option("--format", options.results.format,
                    "png, svg, pdf, html, report-pdf, csv or json (default: by the extension)")
        ->type_name("NAME");
    command.add_option("--plot", own.plot, "What a picture shows (default: histograms)")
        ->check(CLI::IsMember({"histograms", "effects"}));
    command.add_flag("--dark", options.results.dark, "A picture for a dark slide");
    command.footer(experimentFooter);
}

void addFindOptions(CLI::App& command, Options& options) {
    command
        .add_option("CHECK", options.checks,
                    "Fixes with a risk to try as well: rt-throttling, watchdogs or cpuset")
        ->type_name("");
    command
        .add_option("--budget", options.experiment.budget, "How long it may take (default: 10min)")
        ->type_name("TIME");
    addTestOptions(command, options, runPresetHelp,
                   "The deadline to meet; it exits with 1 if no tuning does");
    addStoredOptions(command, options, "The figure of a trial to compare (default: max)");
    command.add_flag("--keep", options.experiment.keep, "Leave the chosen fixes in force, unasked");
    command
        .add_option("-o,--output", options.output, "Write the files that make them permanent here")
        ->type_name("FOLDER");
    command
        .add_option("--format", options.format,
                    "A shell script with a systemd unit (default), or a tuned profile")
        ->check(CLI::IsMember({"script", "tuned"}));
}

} // namespace latlab::cli
