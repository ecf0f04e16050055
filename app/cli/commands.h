// The subcommands. Each returns the exit status, or throws a failure.
#pragma once

#include "agent/protocol/verdict.h"
#include "app/cli/options.h"
#include "core/store/library.h"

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

/// Thrown when a signal ends a command that has nothing to keep.
struct Interrupted {
    int signal = 0;
};

int runCommand(Options options);
/// Also "stop", which attaches to collect the rest.
int attachCommand(Options options);
int runsCommand(const Options& options);
int showCommand(const Options& options);
int compareCommand(const Options& options);
int importCommand(const Options& options);
/// It needs a QApplication, on any platform.
int exportRunsCommand(const Options& options);
/// Also "tune find". To write a file, "experiment" needs a QApplication.
int experimentCommand(const Options& options);
int checkCommand(const Options& options);
int applyCommand(const Options& options);
int undoCommand(const Options& options);
int exportCommand(const Options& options);

/// The preset with the test options on top. Its settings are as typed, and unchecked.
Preset withTestOptions(Preset preset, const Options& options);
/// The one that --preset names, or else the bare test.
Preset chosenPreset(const Options& options);

/// The database, for a command that reads the runs in the options. It is never created.
std::string existingDatabase(const Options& options);

void printRun(const Run& run, bool json);
/// Labels and values, after an empty line.
void printLines(const std::vector<std::pair<std::string, std::string>>& lines);
/// Prints the failure and returns its exit status.
int report(const Failure& failure, bool json);

/// Waits for a job in the library, and returns its result or throws its failure.
template <typename Job> auto await(Library& library, Job job) {
    QEventLoop loop;
    std::invoke_result_t<Job, Store&> result;
    std::optional<Failure> failure;
    library.ask(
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
