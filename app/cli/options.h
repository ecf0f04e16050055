#pragma once

#include "agent/common/catalog/catalog.h"
#include "app/figures/figure_settings.h"
#include "core/model/run.h"
#include "core/model/run_list.h"
#include "core/model/target.h"
#include "core/text/tuning_export.h"

#include <functional>
#include <optional>
#include <vector>

namespace latlab::cli {

/// The options of "runs", "compare", "import" and "export".
struct ResultOptions {
    std::vector<std::string> inputs; ///< Runs, or files to import.
    std::vector<std::string> columns;
    RunFilter filter;
    std::string format;
    std::string unit;
    std::string decimalMark;
    std::vector<std::string> tags;
    std::string figureFile;
    std::string fall;
    std::string size;
    bool gate = false;
    std::string tolerance;
    std::string statistic;
    app::TypedFigure figure; ///< Also has the labels and the series of a comparison.
};

/// The options of "experiment", "worst-load", "tune find" and "tune guide".
struct ExperimentOptions {
    std::vector<std::string> factors;
    std::string rounds;
    std::string statistic;
    std::string budget = "10min";
    std::string resume;
    std::string show;
    std::string plot = "histograms";
    std::string trialLength;
    std::string report;
    std::string testPlan;
    std::string rebootCommand;
    std::string bootTimeout;
    std::string settling;
    std::vector<std::string> appliedFixes;
    std::vector<std::string> withoutLoads;
    bool reboot = false;
    bool seeksLoad = false;
    bool search = false; ///< For "tune find" and "tune guide".
    bool guide = false;
    bool list = false;
    bool dryRun = false;
    bool keep = false;
};

/// The options of the subcommands of "plan".
struct PlanOptions {
    std::string plan; ///< A file, the name of a plan that comes with the lab, or a result's id.
    std::vector<std::string> targets;
    std::string junit;
};

struct Options {
    /// Returns the exit status.
    using Command = std::function<int(const Options&)>;

    Command command;    ///< Empty for the window.
    bool draws = false; ///< The command draws plots, and so needs a QApplication.
    std::string database;
    bool json = false;
    bool verbose = false;
    std::vector<std::string> opened; ///< Files for the window.

    std::string target{localTargetName};
    bool targetGiven = false;
    std::string via;     ///< As an address.
    std::string viaName; ///< The name of the target that `via` applies to.
    std::string identity;
    std::string knownHosts;
    std::string sshConfig;
    std::string agent;
    std::string timeout;
    std::string replaceHostKey;
    bool acceptNewHostKey = false;
    bool allowSshRsa = false;
    bool sudo = false;

    std::string test = defaultTest().name;
    std::string preset;
    std::vector<std::string> settings; ///< As key=value, from --set and from the named flags.
    std::vector<std::string> loads;
    std::string deadline;
    std::string name;
    bool detach = false;
    std::string recordFolder;
    bool stops = false; ///< For "stop", and not for "attach".
    bool giveUp = false;

    std::string run; ///< The stored run to show, repeat, check, attach to or stop.

    bool ignoresRequirement = false;
    bool clears = false; ///< For "require", "tag" and "annotate".
    std::string interval;
    std::string cpus;
    std::string priority;
    std::string process;
    std::string kernelConfig;
    std::vector<std::string> keptIrqs;
    std::vector<std::string> devices;
    std::string allowedMisses;
    std::vector<std::string> checks;
    std::string thread;
    bool yes = false;
    std::string output;
    std::string format = "script";

    ResultOptions results;
    ExperimentOptions experiment;
    PlanOptions plans;

    [[nodiscard]] TuningFormat tuningFormat() const {
        return format == "tuned" ? TuningFormat::Tuned : TuningFormat::Script;
    }
};

/// Throws a usage failure. After printing the help or the version, the command does nothing.
Options parseOptions(int argc, const char* const* argv);

/// The saved or typed target that the options name, with their overrides. `own` is the target of a
/// detached run, and replaces a saved target of the same name.
Target chosenTarget(const Options& options, const std::vector<Target>& saved,
                    const std::optional<Target>& own = {});

} // namespace latlab::cli
