// latlab import
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/interrupts.h"
#include "app/cli/terminal.h"
#include "core/analysis/verdict.h"
#include "core/import/fields.h"
#include "core/import/import_request.h"
#include "core/store/run_reader.h"
#include "core/store/run_writer.h"
#include "core/text/run_json.h"

#include <QElapsedTimer>
#include <iostream>

namespace latlab::cli {
namespace {

ImportRequest importRequestFrom(const Options& options) {
    using Layout = ImportOptions::Layout;
    const ResultOptions& results = options.results;
    if (results.inputs.empty() && isatty(STDIN_FILENO) != 0) {
        throw usageFailure("usage", "There is nothing to import.",
                           "Name a file, pipe a tool's output in, or give - to paste it.");
    }
    if (!results.unit.empty() && !unitNamed(results.unit)) {
        throw usageFailure("usage", inQuotes(results.unit) + " is not a unit of time.",
                           "Give ns, us, ms or s.");
    }
    return {results.inputs.empty() ? std::vector<std::string>{"-"} : results.inputs,
            {},
            {unitNamed(results.unit),
             results.format.empty()        ? Layout::Automatic
             : results.format == "samples" ? Layout::Samples
             : results.format == "bins"    ? Layout::Bins
                                           : Layout::LatencyBox,
             checkedName(options.name), parseTags(join(results.tags, ",")),
             parseDeadline(options.deadline), results.columns,
             results.decimalMark.empty() ? std::nullopt
                                         : std::optional(results.decimalMark == "comma")}};
}

std::vector<WholeRun> readWithProgress(const ImportRequest& request, Interrupts& interrupts) {
    LiveBlock live;
    QElapsedTimer sinceShown;
    sinceShown.start();
    const auto clear = qScopeGuard([&] { live.clear(); });
    return request.read([&](std::size_t path, std::uint64_t done, std::uint64_t size) {
        if (const int signal = interrupts.take(); signal != 0) {
            throw Interrupted{signal};
        }
        if (done < 1'000'000 || sinceShown.elapsed() < (live.active() ? 200 : 2000)) {
            return;
        }
        sinceShown.restart();
        const std::string line = "Reading " + printable(request.paths[path]) + ": " +
                                 grouped(done / 1'000'000) +
                                 (size > 0 ? " of " + grouped(size / 1'000'000) : "") + " MB\n";
        live.show(line);
        std::cerr << (live.active() ? "" : line);
    });
}

/// A deadline miss in any run decides the status. Runs without a deadline are ignored.
RunStatus statusOfAll(const std::vector<Run>& runs) {
    RunStatus status = RunStatus::Done;
    for (const Run& run : runs) {
        const Judgement judgement = judgementOf(run);
        if (judgement.verdict == Verdict::Missed) {
            return RunStatus::Missed;
        }
        if (!judgement.reasons.empty() && status != RunStatus::BrokeOff) {
            status = statusOf(judgement, run.state);
        }
    }
    return status;
}

} // namespace

int importCommand(const Options& options) {
    Interrupts interrupts;
    const ImportRequest request = importRequestFrom(options);
    DatabaseThread database(options.database);
    // Fail before reading the input, which may take long or be readable only once.
    if (access(options.database.c_str(), F_OK) == 0) {
        await(database, [](Database& database) {
            database.requireWritable();
            return true;
        });
    }
    const std::vector<WholeRun> whole = readWithProgress(request, interrupts);
    std::vector<Run> runs;
    for (const auto& [id, wasHere] :
         await(database, [&](RunWriter store) { return store.addRuns(whole); })) {
        runs.push_back(await(database, [id = id](RunReader store) {
            return store.loadRun(id, RunReader::Detail::Totals);
        }));
        if (wasHere) {
            runs.back().deadline =
                request.options.deadline ? request.options.deadline : runs.back().deadline;
            std::cerr << "Run " << id << " was already here, and is left as it was.\n";
        }
    }
    if (options.json) {
        RunsJsonWriter writer(std::cout);
        for (const Run& run : runs) {
            writer.add(run);
        }
        writer.finish();
    }
    for (std::size_t i = 0; !options.json && i < runs.size(); ++i) {
        std::cout << (i > 0 ? "\n" : "");
        printRun(runs[i], false);
    }
    return static_cast<int>(statusOfAll(runs));
}

} // namespace latlab::cli
