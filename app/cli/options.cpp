#include "app/cli/options.h"

#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/option_definitions.h"
#include "app/cli/self_description.h"
#include "core/model/practice_spec.h"

namespace latlab::cli {
namespace {

void addTargetOptions(CLI::App& app, Options& options) {
    const auto text = [&](const char* flag, std::string& value, const char* type,
                          const char* help) {
        addValue(app, flag, value, type, help)->group("Target");
    };
    const auto flag = [&](const char* name, bool& value, const char* help) {
        app.add_flag(name, value, help)->group("Target");
    };
    if (app.get_option_no_throw("--target") == nullptr) { // a plan takes several
        text("--target", options.target, "TARGET",
             "local (default), a saved name, [user@]host[:port], or a serial console as "
             "[user@]/dev/ttyUSB0[:115200][,silent]");
    }
    text("--via", options.via, "COMMAND",
         "Instead of SSH, use a command that gives a shell, such as 'adb shell -T'");
    flag("--sudo", options.sudo, "Run the agent as root");
    text("--identity", options.identity, "FILE", "The private key to try first");
    text("--known-hosts", options.knownHosts, "FILE",
         "Use this file instead of ~/.ssh/known_hosts");
    text("--ssh-config", options.sshConfig, "FILE", "Use this file instead of ~/.ssh/config");
    flag("--accept-new-host-key", options.acceptNewHostKey, "Trust a host that is not known yet");
    text("--replace-host-key", options.replaceHostKey, "FINGERPRINT",
         "Trust this key instead of a reflashed board's old key");
    flag("--allow-ssh-rsa", options.allowSshRsa, "Accept an old server's SHA-1 signatures");
    text("--agent", options.agent, "FILE", "An agent built for the target");
    text("--timeout", options.timeout, "TIME",
         "Close the connection after this time without data (default: 10 s)");
}

void addCheckOptions(CLI::App& check, Options& options) {
    addIntentOptions(check, options);
    addNoRequirementFlag(check, options);
    CLI::Option* config = addValue(check, "--kernel-config", options.kernelConfig, "FILE",
                                   "Check a .config or config.gz, with no target")
                              ->excludes("--process");
    addValue(check, "--run", options.run, "RUN",
             "Check the target's state as recorded with a stored run")
        ->excludes("--process", "--priority")
        ->excludes(config);
}

void addTuneOptions(CLI::App& action, Options& options) {
    addIntentOptions(action, options);
    addValue(action, "CHECK", options.checks, "",
             action.get_name() == "undo"
                 ? "Ids from \"latlab check\" (default: all)"
                 : "Ids from \"latlab check\" (default: all but rt-throttling, watchdogs "
                   "and cpuset, which have a risk)");
    action.add_flag("--yes", options.yes, "Do not ask first");
    if (action.get_name() == "undo") {
        return;
    }
    addNoRequirementFlag(action, options);
    CLI::Option* thread = addValue(action, "--thread", options.thread, "NAME|TID",
                                   "Change one thread, and only the checks named");
    thread->needs(
        addSetOption(action, options, "policy, priority or cpus of that thread; may be repeated")
            ->needs(thread));
    if (action.get_name() == "export") {
        addTuningExportOptions(action, options,
                               "Write separate files here, not one to standard output");
    }
}

void addShowOptions(CLI::App& command, Options& options) {
    command.add_option("RUN", options.run, "Its id or UUID")->required();
}

void addAttachOptions(CLI::App& command, Options& options) {
    command.add_option("RUN", options.run, "Its id or UUID")->required();
    addValue(command, "--record-in", options.recordFolder, "FOLDER",
             "Its folder on the target, for a run that is not in this database");
}

void addStopOptions(CLI::App& command, Options& options) {
    addAttachOptions(command, options);
    command.add_flag("--give-up", options.giveUp,
                     "If the target is unreachable, close the run with the data received so far");
    command.callback([&options] { options.stops = true; });
}

void addBoardsOptions(CLI::App& command, Options& options) {
    addValue(command, "-o,--output", options.output, "FILE", "The .latboards file to write")
        ->required();
}

using Commands = std::vector<std::pair<CLI::App*, Options::Command>>;

Commands addCommands(CLI::App& app, Options& options) {
    Commands commands;
    const auto add = [&](CLI::App& parent, const char* name, const Options::Command& action,
                         void (*addOptions)(CLI::App&, Options&), const char* help) {
        commands.emplace_back(parent.add_subcommand(name, help), action);
        addOptions(*commands.back().first, options);
    };
    add(app, "require", requireCommand, addRequireOptions,
        "State or print what you need from a target, as the default for the rest");
    add(app, "run", runCommand, addRunOptions, "Measure, store the run and print it");
    add(app, "attach", attachCommand, addAttachOptions,
        "Follow a detached run to its end, or collect it afterwards");
    add(app, "stop", attachCommand, addStopOptions, "End a detached run, and collect it");
    add(app, "runs", runsCommand, addListOptions, "List the stored runs, newest first");
    add(app, "show", showCommand, addShowOptions, "Print a stored run");
    add(app, "rename", renameCommand, addRenameOptions, "Give a stored run another name");
    add(app, "tag", tagCommand, addTagOptions, "Add tags to a stored run, or remove them");
    add(app, "annotate", annotateCommand, addAnnotateOptions,
        "Add a line to the notes of a stored run");
    add(app, "delete", deleteCommand, addDeleteOptions, "Erase stored runs");
    add(app, "compare", compareCommand, addCompareOptions,
        "Compare runs, and list how their conditions differed");
    add(app, "import", importCommand, addImportOptions,
        "Store other tools' results, or a .latlab file, as runs");
    add(app, "export", exportRunsCommand, addExportOptions,
        "Write runs as a plot, a report or data");
    add(app, "boards", boardsCommand, addBoardsOptions,
        "Prepare the practice boards, and save them as one file");
    add(app, "check", checkCommand, addCheckOptions,
        "Find what keeps a target from being real-time");
    CLI::App& tune =
        *app.add_subcommand("tune", "Find, apply, undo or export the fixes")->require_subcommand(1);
    add(tune, "guide", experimentCommand, addGuideOptions,
        "Take the steps of tuning in order, and measure what each one gains");
    add(tune, "apply", applyCommand, addTuneOptions,
        "Apply the fixes, until \"tune undo\" or a reboot");
    add(tune, "undo", undoCommand, addTuneOptions, "Restore the settings that the lab changed");
    add(tune, "export", exportCommand, addTuneOptions,
        "Write the fixes as files that make them permanent");
    add(tune, "find", experimentCommand, addFindOptions,
        "Try the fixes, and find the few that help");
    add(app, "experiment", experimentCommand, addExperimentOptions,
        "Prove which change helps, by repeated trials");
    add(app, "worst-load", experimentCommand, addWorstLoadOptions,
        "Search for the load that gives the worst latency");
    CLI::App& plan =
        *app.add_subcommand("plan", "Sign targets off by a test plan")->require_subcommand(1);
    add(plan, "run", runPlanCommand, addPlanRunOptions,
        "Run a plan on one target or several, or resume it");
    add(plan, "show", showPlanCommand, addPlanShowOptions, "Print or export a stored result");
    add(plan, "accept", acceptPlanCommand, addPlanAcceptOptions,
        "Make a stored result the baseline of its plan's gate");
    add(plan, "history", planHistoryCommand, addPlanHistoryOptions,
        "List a plan's results on a target, and what changed");
    add(
        plan, "list", listPlansCommand, [](CLI::App&, Options&) {},
        "List the plans that come with the lab, and the stored results");
    add(plan, "copy", copyPlanCommand, addPlanCopyOptions,
        "Print the file of a plan that comes with the lab");
    return commands;
}

void addCommonOptions(CLI::App& command, Options& options) {
    addValue(command, "--db", options.database, "FILE", "The database of runs and targets");
    command.add_flag("--verbose", options.verbose, "Write the log to standard error");
    if (command.get_parent() == nullptr) {
        return;
    }
    command.add_flag("--json", options.json, "Print one JSON document");
    addTargetOptions(command, options);
    for (CLI::Option* option :
         command.get_options([](const CLI::Option* o) { return o->get_type_size() > 0; })) {
        // An unset variable in a script must not silently drop a deadline or a target.
        option->check([](const std::string& value) {
            return std::string(trimmed(value).empty() ? "the value is empty" : "");
        });
    }
}

/// Handles --man-page and --complete. The help omits them: they are for the build and for shells.
bool describesItself(const CLI::App& app, const std::vector<std::string>& words) {
    if (words == std::vector<std::string>{"--man-page"}) {
        std::cout << manPage(app);
    } else if (!words.empty() && words.front() == "--complete") {
        for (const std::string& word : completions(app, {words.begin() + 1, words.end()})) {
            std::cout << word << '\n';
        }
    } else {
        return false;
    }
    return true;
}

} // namespace

Options parseOptions(int argc, const char* const* argv) {
    Options options;
    options.database = defaultDatabasePath();
    CLI::App app(
        "Measures and tunes the real-time latency of Linux machines. With no subcommand, it opens "
        "the window.",
        "latlab");
    app.set_version_flag("--version", "latlab " LATLAB_VERSION);
    addValue(app, "--open", options.opened, "FILE...",
             "Import these files into the window that opens")
        ->expected(0, -1);
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 done; 1 missed the deadline or failed a check; 2 wrong usage or\n"
               "unreadable input; 3 target unreachable or refused; 4 the run or its storage\n"
               "failed; 5 no verdict on the deadline; 130 Ctrl-C.");
    const Commands commands = addCommands(app, options);
    addCommonOptions(app, options);
    for (const auto& [command, action] : commands) {
        addCommonOptions(*command, options);
    }
    const auto doNothing = [](const Options& /*options*/) { return status::done; };
    if (describesItself(app, {argv + 1, argv + argc})) {
        options.command = doNothing;
        return options;
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        options.command = doNothing;
        return options;
    } catch (const CLI::ParseError& error) {
        throw usageFailure(
            "usage", printable(error.what()),
            "See \"latlab --help\", or a subcommand's own, such as \"latlab run --help\".");
    }
    if (options.database.empty()) {
        throw usageFailure("usage", "--db needs the name of a file.",
                           "Leave it out for the default.");
    }
    for (const auto& [command, action] : commands) {
        if (command->parsed()) {
            options.command = action;
            options.targetGiven = command->count("--target") > 0;
        }
    }
    std::erase(options.opened, ""); // an empty name means no file
    if (!options.opened.empty() && options.command) {
        throw usageFailure("usage", "--open is for the window.",
                           "Use \"latlab import\" without it.");
    }
    if (options.plans.targets.size() > 1 && !options.via.empty()) {
        throw usageFailure("usage", "--via reaches one board.",
                           "Save each board as a target in the window, and name those.");
    }
    if (options.plans.targets.size() == 1) {
        options.target = options.plans.targets.front();
    }
    if (!options.via.empty()) {
        if (options.targetGiven && options.target == localTargetName) {
            throw usageFailure("usage", "--via reaches a board, which cannot be named local.",
                               "Give --target another name for it, or none.");
        }
        options.via.insert(0, viaPrefix);
        options.target = options.viaName = options.targetGiven ? options.target : options.via;
        options.targetGiven = true;
    }
    return options;
}

Target chosenTarget(const Options& options, const std::vector<Target>& saved,
                    const std::optional<Target>& own) {
    Target target;
    if (own && own->name == options.target) {
        target = *own;
        target.rootAccess =
            own->rootAccess == RootAccess::None ? RootAccess::None : RootAccess::Sudo;
    } else if (options.target != localTargetName) {
        // Scripts do not use the window's saved way of becoming root on this computer.
        const auto found = std::ranges::find(saved, options.target, &Target::name);
        const auto practice = knownPracticeAt(options.target);
        target = found != saved.end() ? *found
                 : practice           ? practice->target()
                                      : Target{options.target, options.target};
        target.name = options.target;
    }
    if (options.target == options.viaName) {
        target.address = options.via;
    }
    if (options.target != localTargetName) {
        checkAddress(target.address);
    }
    const auto replace = [](std::string& value, const std::string& given) {
        value = given.empty() ? value : given;
    };
    replace(target.identityFile, options.identity);
    replace(target.knownHostsFile, options.knownHosts);
    replace(target.sshConfigFile, options.sshConfig);
    replace(target.agentFile, options.agent);
    target.allowSshRsa = target.allowSshRsa || options.allowSshRsa;
    if (options.sudo) {
        target.rootAccess = RootAccess::Sudo;
    }
    if (!options.timeout.empty()) {
        target.timeout = parseTimeout(options.timeout);
    }
    return target;
}

} // namespace latlab::cli
