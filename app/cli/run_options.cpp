// The options of the subcommands that measure.
#include "agent/common/catalog/catalog.h"
#include "agent/common/util/text.h"
#include "app/cli/option_definitions.h"
#include "app/cli/terminal.h"
#include "core/analysis/test_summary.h"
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

/// Omits a setting's help text if an earlier description has printed the same text.
std::string describe(const Description& description, const std::string& heading,
                     std::set<std::string>& explained) {
    const std::string range = timedText(description.name);
    std::string text =
        heading + '\n' + wrapped(description.help + (range.empty() ? "" : ' ' + range + '.'), 2);
    for (const Parameter& parameter : description.parameters) {
        text += "  " + parameter.name + '=' + typeName(parameter) + " (" + defaultOf(parameter) +
                ")\n" + (explained.insert(parameter.help).second ? wrapped(parameter.help, 6) : "");
    }
    return text + '\n';
}

std::string runFooter() {
    std::string text;
    std::set<std::string> explained;
    for (const TestDescription& test : allTests()) {
        text += describe(test, "Settings of --test " + test.name + ", for --set:", explained);
    }
    for (const LoadDescription& load : allLoads()) {
        text += describe(load, "Settings of --load " + load.name + ":", explained);
    }
    text += "Presets, in addition to those that you have saved in the window:\n";
    for (const Preset& preset : builtInPresets()) {
        text += "  " + preset.name + '\n' + wrapped(preset.help, 6);
    }
    return text + "\nA TIME has a unit: 250us, 1.5ms, 10s, 5min, 2h. A LIST reads 0,2-3; inside\n"
                  "--load, put it in brackets: --load cpu:cpus=[0,2-3],percent=50";
}

std::vector<CLI::Option*> addTestOptions(CLI::App& run, Options& options, const char* presetHelp,
                                         const char* deadlineHelp) {
    CLI::Option* test =
        addValue(run, "--test", options.test, "NAME", "One of the tests below (default: timer)");
    addValue(run, "--preset", options.preset, "NAME", presetHelp)->excludes(test);
    const auto addSetting = [&](const std::string& flag, const std::string& name,
                                const std::string& type, const std::string& help) {
        const auto assign = [&options, name](const std::string& value) {
            options.settings.push_back(name + '=' + value);
        };
        run.add_option_function<std::string>(flag, assign, help)->type_name(type);
    };
    for (const char* name : {"cpus", "policy", "priority", "interval", "duration", "loops"}) {
        const Parameter& parameter = defaultTest().parameter(name);
        addSetting("--" + parameter.name, name, typeName(parameter),
                   parameter.label + " (the timer test's " + defaultOf(parameter) + ")");
    }
    addRepeated(run, "--load", options.loads, "NAME[:key=value,...]",
                "A load to run during the test; may be repeated");
    addValue(run, "--deadline", options.deadline, "TIME", deadlineHelp);
    addSetting("--allow-misses", key::allowMisses.name, "TEXT",
               "The misses to allow, such as '2 in a row' or '5 in 1000' (default: none)");
    addSetting("--explain-above", "explain_above", "TIME|auto",
               "Trace the kernel, and explain the worst samples above this");
    addSetting("--peer", "peer", "TARGET",
               "The second machine of external and stream (default: local)");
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
        "  boot parameters           boot=unchanged,[isolcpus=3 nohz_full=3],suggested\n"
        "  the kernel                kernel=unchanged,6.12.9-rt\n"
        "The other values are compared with the first. A trial takes 5 s, unless given\n"
        "a length. \"latlab run --help\" has the settings, and \"latlab check\" the ids.\n\n"
        "Presets, in addition to those of \"latlab run\":\n";
    for (const ExperimentPlan& preset : experimentPresets()) {
        text += "  " + preset.name + '\n' + wrapped(preset.help, 6);
    }
    return text;
}

/// Adds --resume and --show, which cannot be combined with the options added so far.
void addStoredOptions(CLI::App& command, Options& options, const char* statisticHelp) {
    ExperimentOptions& own = options.experiment;
    addChoice(command, "--figure", own.statistic, {"p99", "p999", "max"}, statisticHelp);
    addValue(command, "--name", options.name, "TEXT", "Its name in lists");
    command.add_flag("--dry-run", own.dryRun, "Only say how long it would take");
    const auto planning =
        command.get_options([&](const CLI::Option* o) { return o != command.get_help_ptr(); });
    CLI::Option* resume =
        addValue(command, "--resume", own.resume, "ID", "Continue one that was stopped");
    CLI::Option* show =
        addValue(command, "--show", own.show, "ID", "Use a stored one, without measuring again");
    show->excludes(resume);
    addNoRequirementFlag(command, options);
    for (CLI::Option* option : planning) {
        // excludes() would list all these options again in the help.
        option->each([resume, show](const std::string& /*value*/) {
            if (resume->count() + show->count() > 0) {
                throw CLI::ValidationError("a stored experiment cannot be changed");
            }
        });
    }
}

void addRebootOptions(CLI::App& command, Options& options) {
    ExperimentOptions& own = options.experiment;
    addValue(command, "--reboot-with", own.rebootCommand, "COMMAND",
             "A command on this computer that boots $LATLAB_KERNEL once with $LATLAB_CMDLINE "
             "(default: kexec)");
    addValue(command, "--boot-timeout", own.bootTimeout, "TIME",
             "How long a reboot may take (default: 5min)");
    addValue(command, "--settle", own.settling, "TIME", "The pause after a reboot (default: 15s)");
}

/// For what can follow a confirmed tuning.
void addFollowUpOptions(CLI::App& command, Options& options) {
    addValue(command, "--plan", options.experiment.testPlan, "FILE",
             "Write a test plan that demands the confirmed result");
    command.add_flag("--reboot", options.experiment.reboot,
                     "Then try the suggested boot parameters, which reboots the target");
    addRebootOptions(command, options);
}

} // namespace

void addTuningExportOptions(CLI::App& command, Options& options, const char* folderHelp) {
    addValue(command, "-o,--output", options.output, "FOLDER", folderHelp);
    addChoice(command, "--format", options.format, {"script", "tuned"},
              "A shell script with a systemd unit (default), or a tuned profile");
}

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
        addValue(run, "--again", options.run, "RUN", "Repeat a stored run, on its own target");
    for (CLI::Option* setting : settings) {
        again->excludes(setting);
    }
    addNoRequirementFlag(run, options);
    addValue(run, "--name", options.name, "TEXT", "The run's name in lists");
    CLI::Option* detach = run.add_flag(
        "--detach", options.detach,
        "Return at once, and let the run continue on the target (for 24 h, unless given a length)");
    addValue(run, "--record-in", options.recordFolder, "FOLDER",
             "Keep its record in this folder on the target, where it survives a reboot")
        ->needs(detach);
    run.footer(runFooter);
}

void addExperimentOptions(CLI::App& command, Options& options) {
    ExperimentOptions& own = options.experiment;
    addRepeated(command, "--vary", own.factors, "KEY=A,B",
                "What to vary, and its values; may be repeated");
    addValue(command, "--rounds", own.rounds, "N",
             "How often to try each combination (default: 10)");
    addTestOptions(command, options, "An experiment, or a test, to start from",
                   "The deadline of each trial's run");
    addRepeated(command, "--with-fix", own.appliedFixes, "CHECK",
                "A fix that all trials have; may be repeated");
    addRebootOptions(command, options);
    addStoredOptions(command, options, "The statistic of a trial to compare (default: p99)");
    command.add_flag("--yes", options.yes, "Reboot the target without asking");
    command.add_flag("--list", own.list, "List the stored experiments, newest first");
    addValue(command, "-o,--output", options.output, "FILE",
             "Also write it to a file; - for standard output");
    addValue(command, "--format", options.results.format, "NAME",
             "png, svg, pdf, html, report-pdf, csv or json (default: by the extension)");
    addChoice(command, "--plot", own.plot, {"histograms", "effects"},
              "What a picture shows (default: histograms)");
    addFigureOptions(command, options, {"dark"});
    command.footer(experimentFooter);
    command.callback([&options] { options.draws = !options.output.empty(); });
}

void addFindOptions(CLI::App& command, Options& options) {
    addValue(command, "CHECK", options.checks, "",
             "Fixes with a risk to try as well: rt-throttling, watchdogs or cpuset");
    addValue(command, "--budget", options.experiment.budget, "TIME",
             "How long it may take (default: 10min)");
    addTestOptions(command, options, runPresetHelp,
                   "The deadline to meet; it exits with 1 if no tuning does");
    addStoredOptions(command, options, "The statistic of a trial to compare (default: max)");
    command.add_flag("--keep", options.experiment.keep,
                     "Keep the chosen fixes applied, without asking");
    addTuningExportOptions(command, options, "Write the files that make them permanent here");
    addFollowUpOptions(command, options);
    command.add_flag("--yes", options.yes,
                     "Ask nothing: reboot with --reboot, and keep the fixes only with --keep");
    command.callback([&options] { options.experiment.search = true; });
}

void addWorstLoadOptions(CLI::App& command, Options& options) {
    ExperimentOptions& own = options.experiment;
    addValue(command, "--budget", own.budget, "TIME", "How long it may take (default: 10min)");
    addRepeated(command, "--without", own.withoutLoads, "LOAD",
                "A load not to try, such as disk; may be repeated");
    addTestOptions(command, options, runPresetHelp, "The deadline of each trial's run");
    command.get_option("--load")->description(
        "The reference load, which the others are compared with; may be repeated");
    addStoredOptions(command, options, "The statistic of a trial to compare (default: max)");
    command.add_flag("--keep", own.keep, "Make the winner the requirement's load, without asking");
    command.callback([&own] { own.seeksLoad = true; });
}

void addGuideOptions(CLI::App& command, Options& options) {
    ExperimentOptions& own = options.experiment;
    addRequirementOptions(command, options);
    addValue(command, "--duration", own.trialLength, "TIME",
             "The length of one trial; the confirming run is 20 times as long (default: 2s)");
    addStoredOptions(command, options, "The statistic of a trial to compare (default: p99)");
    command.add_flag("--yes", options.yes, "Take every step without asking");
    command.add_flag("--keep", own.keep, "Leave the target's settings applied until it reboots");
    addTuningExportOptions(command, options, "Write the files that make it permanent here");
    addFollowUpOptions(command, options);
    addValue(command, "--report", own.report, "FILE", "Write the report, as .html or .pdf");
    addFigureOptions(command, options, {"title", "author", "serial", "logo"});
    command.callback([&options] {
        options.experiment.search = options.experiment.guide = true;
        options.draws = !options.experiment.report.empty();
    });
}

} // namespace latlab::cli
