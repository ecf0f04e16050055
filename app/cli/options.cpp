#include "app/cli/options.h"

#include "agent/protocol/text.h"
#include "app/cli/result_options.h"
#include "app/cli/run_options.h"
#include "app/cli/self_description.h"
#include "core/practice/practice_spec.h"
#include "core/store/library.h"

#include <CLI/CLI.hpp>

namespace latlab::cli {
namespace {

void addTargetOptions(CLI::App& app, Options& options) {
    const auto text = [&](const char* flag, std::string& value, const char* type,
                          const char* help) {
        app.add_option(flag, value, help)->type_name(type)->group("Target");
    };
    const auto flag = [&](const char* name, bool& value, const char* help) {
        app.add_flag(name, value, help)->group("Target");
    };
    text("--target", options.target, "TARGET",
         "local (default), a saved name or [user@]host[:port]");
    text("--via", options.via, "COMMAND",
         "In place of SSH: one that gives a shell, such as 'adb shell -T'");
    flag("--sudo", options.sudo, "Run the agent as root");
    text("--identity", options.identity, "FILE", "The private key to try first");
    text("--known-hosts", options.knownHosts, "FILE", "In place of ~/.ssh/known_hosts");
    text("--ssh-config", options.sshConfig, "FILE", "In place of ~/.ssh/config");
    flag("--accept-new-host-key", options.acceptNewHostKey, "Trust a host that is not known yet");
    text("--replace-host-key", options.replaceHostKey, "FINGERPRINT",
         "Trust this key in place of a reflashed board's old one");
    flag("--allow-ssh-rsa", options.allowSshRsa, "Accept an old server's SHA-1 signatures");
    text("--agent", options.agent, "FILE", "An agent built for the target");
    text("--timeout", options.timeout, "TIME", "Give up a silent link after this (default: 10 s)");
}

void addIntentOptions(CLI::App& app, Options& options) {
    app.add_option("--cpus", options.cpus, "The CPUs for real-time work (default: a suggestion)")
        ->type_name("LIST");
    app.add_option("--priority", options.priority, "That work's priority (default: 80)")
        ->type_name("N");
    app.add_option("--process", options.process, "Judge your own program too")
        ->type_name("NAME|PID");
    app.add_option("--keep-irq", options.keptIrqs,
                   "An interrupt that the work needs; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
}

void addCheckOptions(CLI::App& check, Options& options) {
    addIntentOptions(check, options);
    CLI::Option* config = check
                              .add_option("--kernel-config", options.kernelConfig,
                                          "Judge a .config or config.gz, with no target")
                              ->type_name("FILE")
                              ->excludes("--process");
    check.add_option("--run", options.run, "Judge the target as a stored run found it")
        ->type_name("RUN")
        ->excludes("--process", "--priority")
        ->excludes(config);
}

void addTuneOptions(CLI::App& action, Options& options) {
    addIntentOptions(action, options);
    action
        .add_option("CHECK", options.checks,
                    action.get_name() == "undo"
                        ? "Ids from \"latlab check\" (default: all)"
                        : "Ids from \"latlab check\" (default: all but rt-throttling, watchdogs "
                          "and cpuset, which have a risk)")
        ->type_name("");
    action.add_flag("--yes", options.yes, "Do not ask first");
    if (action.get_name() == "undo") {
        return;
    }
    CLI::Option* thread =
        action
            .add_option("--thread", options.thread, "Change one thread, and only the checks named")
            ->type_name("NAME|TID");
    thread->needs(
        addSetOption(action, options, "policy, priority or cpus of that thread; may be repeated")
            ->needs(thread));
    if (action.get_name() == "export") {
        action
            .add_option("-o,--output", options.output,
                        "Write separate files here, not one to standard output")
            ->type_name("FOLDER");
        action
            .add_option("--format", options.format,
                        "A shell script with a systemd unit (default), or a tuned profile")
            ->check(CLI::IsMember({"script", "tuned"}));
    }
}

CLI::App* addDetachedCommand(CLI::App& app, const char* name, const char* help, Options& options) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("RUN", options.run, "Its id or UUID")->required();
    command
        ->add_option("--record-in", options.recordFolder,
                     "Its folder on the target, for a run that is not in this database")
        ->type_name("FOLDER");
    return command;
}

using Commands = std::vector<std::pair<CLI::App*, Options::Command>>;

Commands addCommands(CLI::App& app, Options& options) {
    using Command = Options::Command;
    CLI::App* run = app.add_subcommand("run", "Measure, store the run and print it");
    CLI::App* attach = addDetachedCommand(
        app, "attach", "Follow a detached run to its end, or collect it afterwards", options);
    CLI::App* stop = addDetachedCommand(app, "stop", "End a detached run, and collect it", options);
    stop->add_flag("--give-up", options.giveUp,
                   "If its target is out of reach, close it with what has arrived");
    CLI::App* runs = app.add_subcommand("runs", "List the stored runs, newest first");
    CLI::App* show = app.add_subcommand("show", "Print a stored run");
    CLI::App* compare = app.add_subcommand("compare", "Set runs side by side, with what differed");
    CLI::App* imports =
        app.add_subcommand("import", "Store other tools' results, or a .latlab file, as runs");
    CLI::App* exports = app.add_subcommand("export", "Write runs as a plot, a report or data");
    CLI::App* check = app.add_subcommand("check", "Find what keeps a target from being real-time");
    CLI::App* tune =
        app.add_subcommand("tune", "Find, apply, undo or export the fixes")->require_subcommand(1);
    addRunOptions(*run, options);
    show->add_option("RUN", options.run, "Its id or UUID")->required();
    addListOptions(*runs, options);
    addCompareOptions(*compare, options);
    addImportOptions(*imports, options);
    addExportOptions(*exports, options);
    addCheckOptions(*check, options);
    Commands commands{
        {run, Command::Run},         {runs, Command::Runs},      {show, Command::Show},
        {compare, Command::Compare}, {imports, Command::Import}, {exports, Command::ExportRuns},
        {check, Command::Check},     {attach, Command::Attach},  {stop, Command::Stop}};
    for (const auto& [name, help, command] :
         {std::tuple("apply", "Make the fixes, until \"tune undo\" or a reboot", Command::Apply),
          {"undo", "Put back what the lab changed", Command::Undo},
          {"export", "Write the fixes as files that make them permanent", Command::Export}}) {
        commands.emplace_back(tune->add_subcommand(name, help), command);
        addTuneOptions(*commands.back().first, options);
    }
    commands.emplace_back(tune->add_subcommand("find", "Try the fixes, and find the few that help"),
                          Command::Find);
    addFindOptions(*commands.back().first, options);
    commands.emplace_back(
        app.add_subcommand("experiment", "Prove which change helps, by repeated trials"),
        Command::Experiment);
    addExperimentOptions(*commands.back().first, options);
    return commands;
}

void addCommonOptions(CLI::App& command, Options& options) {
    command.add_option("--db", options.database, "The database of runs and targets")
        ->type_name("FILE");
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

/// These two are for the build and for shells, and so are not in the help.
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
    app.add_option("--open", options.opened, "Import these files into the window that opens")
        ->type_name("FILE...")
        ->expected(0, -1);
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 done; 1 missed the deadline or failed a check; 2 wrong usage or\n"
               "unreadable input; 3 target unreachable or refused; 4 the run or its storage\nbroke "
               "off; 5 no verdict on the deadline; 130 Ctrl-C.");
    const Commands commands = addCommands(app, options);
    addCommonOptions(app, options);
    for (const auto& [command, kind] : commands) {
        addCommonOptions(*command, options);
    }
    if (describesItself(app, {argv + 1, argv + argc})) {
        options.command = Options::Command::Done;
        return options;
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        options.command = Options::Command::Done;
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
    for (const auto& [command, kind] : commands) {
        if (command->parsed()) {
            options.command = kind;
            options.targetGiven = command->count("--target") > 0;
        }
    }
    std::erase(options.opened, ""); // which stands for none
    if (!options.opened.empty() && options.command != Options::Command::Window) {
        throw usageFailure("usage", "--open is for the window.",
                           "Use \"latlab import\" without it.");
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
    } else if (options.target !=
               localTargetName) { // how the window becomes root is not for scripts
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
        target.patience = parsePatience(options.timeout);
    }
    return target;
}

} // namespace latlab::cli
