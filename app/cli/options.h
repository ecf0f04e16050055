// The command line, parsed.
#pragma once

#include "agent/protocol/failure.h"
#include "core/lab/run_list.h"
#include "core/link/target.h"

#include <optional>
#include <vector>

namespace latlab::cli {

/// What "runs", "compare", "import" and "export" take.
struct ResultOptions {
    std::vector<std::string> inputs; ///< Runs, or files to import.
    std::vector<std::string> columns;
    RunFilter filter;
    std::string format;
    std::string unit;
    std::string decimalMark;
    std::vector<std::string> tags;
    std::string plot = "histogram";
    std::string size;
    std::string dpi;
    std::string title;
    std::string reference;
    bool linear = false;
    bool normalised = false;
    bool stacked = false;
    bool dark = false;
};

/// What "experiment" and "tune find" take.
struct ExperimentOptions {
    std::vector<std::string> factors;
    std::string rounds;
    std::string figure;
    std::string budget = "10min";
    std::string resume;
    std::string show;
    std::string plot = "histograms";
    bool list = false;
    bool dryRun = false;
    bool keep = false;
};

struct Options {
    enum class Command {
        Window,
        Run,
        Attach,
        Stop,
        Runs,
        Show,
        Compare,
        Import,
        ExportRuns,
        Check,
        Apply,
        Undo,
        Export,
        Experiment,
        Find,
        Done
    };

    Command command = Command::Window;
    std::string database;
    bool json = false;
    std::vector<std::string> opened; ///< Files for the window.

    std::string target{localTargetName};
    bool targetGiven = false;
    std::string via;     ///< As an address.
    std::string viaName; ///< The target that it is for.
    std::string identity;
    std::string knownHosts;
    std::string sshConfig;
    std::string agent;
    std::string timeout;
    std::string replaceHostKey;
    bool acceptNewHostKey = false;
    bool allowSshRsa = false;
    bool sudo = false;

    std::string test = "timer";
    std::string preset;
    std::vector<std::string> settings; ///< As key=value, from --set and from the named flags.
    std::vector<std::string> loads;
    std::string deadline;
    std::string name;
    bool detach = false;
    std::string recordFolder;
    bool giveUp = false;

    std::string run; ///< The stored one to show, repeat, check, attach to or stop.

    std::string cpus;
    std::string priority;
    std::string process;
    std::string kernelConfig;
    std::vector<std::string> keptIrqs;
    std::vector<std::string> checks;
    std::string thread;
    bool yes = false;
    std::string output;
    std::string format = "script";

    ResultOptions results;
    ExperimentOptions experiment;
};

/// Throws a usage failure. After printing the help or the version, the command is Done.
Options parseOptions(int argc, const char* const* argv);

/// The saved or typed target that the options name, with their overrides. A detached run's own
/// target stands in for a saved one of its name.
Target chosenTarget(const Options& options, const std::vector<Target>& saved,
                    const std::optional<Target>& own = {});

} // namespace latlab::cli
