// The subcommands. Each returns the exit status, or throws a failure.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "app/cli/options.h"
#include "core/model/requirement.h"
#include "core/store/database_thread.h"
#include "core/store/run_reader.h"

#include <QEventLoop>

namespace latlab::cli {

namespace status {
inline constexpr int done = 0;
inline constexpr int checkFailed = 1;
inline constexpr int usage = 2;
inline constexpr int target = 3;
inline constexpr int brokeOff = static_cast<int>(RunStatus::BrokeOff);
inline constexpr int signalBase = 128;
} // namespace status

/// Thrown when a signal ends a command that has no results to save.
struct Interrupted {
    int signal = 0;
};

int requireCommand(const Options& options);
int runCommand(Options options);
/// Also handles "stop", which attaches to collect the remaining samples.
int attachCommand(Options options);
int runsCommand(const Options& options);
int showCommand(const Options& options);
int renameCommand(const Options& options);
int tagCommand(const Options& options);
int annotateCommand(const Options& options);
int deleteCommand(const Options& options);
int boardsCommand(const Options& options);
int compareCommand(const Options& options);
int importCommand(const Options& options);
/// Needs a QApplication; any Qt platform plugin will do.
int exportRunsCommand(const Options& options);
/// Also handles "worst-load", "tune find" and "tune guide". To write a file, "experiment" needs a
/// QApplication.
int experimentCommand(const Options& options);
/// These two need a QApplication for a report.
int runPlanCommand(const Options& options);
int showPlanCommand(const Options& options);
int acceptPlanCommand(const Options& options);
int planHistoryCommand(const Options& options);
int listPlansCommand(const Options& options);
int copyPlanCommand(const Options& options);
int checkCommand(const Options& options);
int applyCommand(const Options& options);
int undoCommand(const Options& options);
int exportCommand(const Options& options);

/// The requirement that the options state by themselves.
Requirement typedRequirement(const Options& options);
/// The one that is stored for the target, unless the options ignore it. It is named on standard
/// error.
/// `usedPart` selects the values that the subcommand takes.
Requirement storedRequirement(const Options& options,
                              const std::function<Requirement(const Requirement&)>& usedPart);

/// Overrides the preset with the test options. The settings stay as typed, and are not checked.
Preset withTestOptions(Preset preset, const Options& options);
/// The preset that --preset names, or else the test with its defaults.
Preset chosenPreset(const Options& options);

/// The database path, for a command that reads the runs in the options. Never creates the file.
std::string existingDatabase(const Options& options);
Run loadNamedRun(const std::string& databasePath, const std::string& idOrUuid);

std::vector<Run> loadNamedRuns(DatabaseThread& database, const std::vector<std::string>& idsOrUuids,
                               RunReader::Detail detail);

void printRun(const Run& run, bool json);
/// Prints an empty line, and then the labels and values.
void printLines(const std::vector<std::pair<std::string, std::string>>& lines);
/// Prints the failure and returns its exit status.
int report(const Failure& failure, bool json);

/// Waits for a job on the database thread, and returns its result or throws its failure.
template <typename Job> auto await(DatabaseThread& database, Job job) {
    QEventLoop loop;
    std::invoke_result_t<Job, Database&> result;
    std::optional<Failure> failure;
    database.ask(
        &loop, std::move(job),
        [&](auto value) {
            result = std::move(value);
            loop.quit();
        },
        [&](const Failure& reason) {
            failure = reason;
            loop.quit();
        });
    loop.exec();
    if (failure) {
        throw Failure(*failure);
    }
    return result;
}

} // namespace latlab::cli
