// The subcommands that only print, and the printing helpers that all subcommands use.
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/analysis/claim.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/model/check_texts.h"
#include "core/store/run_list_store.h"
#include "core/store/run_reader.h"
#include "core/text/program_text.h"
#include "core/text/recurrence_text.h"
#include "core/text/run_json.h"
#include "core/text/spike_text.h"

#include <iostream>

namespace latlab::cli {

namespace {

/// A command that only reads must not create the database file.
bool isAbsent(const std::string& path) {
    return access(path.c_str(), F_OK) != 0 && errno == ENOENT;
}

void printSpikes(const Run& run) {
    if (const std::string count = spikeCountText(run); !count.empty()) {
        std::cout << '\n' << wrapped(count, 0);
    }
    if (run.spikes.empty()) {
        return;
    }
    const std::vector<Explanation> explanations = explainAll(run.spikes);
    const std::vector<RankedCause> ranking = rankCauses(explanations);
    std::cout << '\n' << tableText(causesTable(run, ranking), 1);
    for (const RankedCause& ranked :
         std::span(ranking).first(std::min<std::size_t>(ranking.size(), 3))) {
        const Spike& spike = run.spikes[ranked.worst];
        const Explanation& explanation = explanations[ranked.worst];
        const std::string check = helpfulCheck(run, explanation);
        std::cout << '\n'
                  << wrapped(spikePlace(spike) + ", " + spikeSentence(spike, explanation) + ". " +
                                 spikeRemark(run, spike, explanation),
                             0)
                  << (check.empty() ? ""
                                    : "  See \"latlab check\": " + textOfCheck(check).title + " (" +
                                          check + ").\n");
        if (const auto [title, lines] = furtherEvidence(spike, explanation); !lines.empty()) {
            std::cout << wrapped(title + ": " + join(lines, ", "), 2);
        }
    }
}

std::string mainTable(const Run& run) {
    if (!run.threads.empty()) {
        return tableText(threadsTable(run), 1) + '\n';
    }
    return run.followsProgram() && !run.isImported() ? ""
                                                     : tableText(statisticsTable(run), 1) + '\n';
}

void printProgram(const Run& run) {
    for (const ProgramFinding& finding : findingsOfProgram(run)) {
        std::cout << "\nFinding " << nameIn(programFindingNames, finding.kind) << ":\n"
                  << wrapped(finding.summary, 2) << wrapped("Fix: " + finding.fix, 2);
    }
    std::cout << '\n' << tableText(jobSplitTable(run), 1);
    for (const auto& [label, text] : programLines(run)) {
        std::cout << '\n' << label << ":\n" << wrapped(text, 2);
    }
}

int printRunsJson(DatabaseThread& database, const std::vector<RunSummary>& list) {
    RunsJsonWriter writer(std::cout);
    std::size_t printed = 0;
    int exit = status::done;
    try {
        await(database, [&](RunReader store) {
            for (; printed < list.size(); ++printed) {
                writer.add(store.loadRun(list[printed].id));
            }
            return true;
        });
    } catch (const Failure& failure) {
        if (printed == 0) {
            throw;
        }
        exit = report(failure, false); // as text: stdout must stay one JSON array
    }
    writer.finish();
    return exit;
}

} // namespace

void printLines(const std::vector<std::pair<std::string, std::string>>& lines) {
    TextTable table;
    for (const auto& [label, value] : lines) {
        const std::size_t first = table.size();
        for (const std::string& line : split(value, '\n')) {
            table.push_back({table.size() == first ? label : "", line});
        }
    }
    std::cout << (table.empty() ? "" : '\n' + tableText(table, 2));
}

void printRun(const Run& run, bool json) {
    if (json) {
        std::cout << runJson(run) << '\n';
        return;
    }
    std::cout << (run.id > 0 ? "Run " + std::to_string(run.id) : "Not stored") << ": " << run.name
              << " (" << targetLabel(run) << ", "
              << (run.isImported() ? "imported" : stateName(run.state)) << ")\n\n"
              << mainTable(run)
              << wrapped(verdictSentence(run) + ' ' +
                             (findingsOfProgram(run).empty() ? testSentence(run) : ""),
                         0);
    if (const Claim claim = claimOf(run); !claim.evidence.empty()) {
        std::cout << wrapped(claim.evidence + ' ' + claim.supports + ' ' + claim.doesNotSupport, 0);
    }
    if (const std::string recurring = recurrenceText(run); !recurring.empty()) {
        std::cout << '\n' << wrapped(recurring, 0);
    }
    if (!run.followsProgram()) {
        printSpikes(run);
    } else if (!run.threads.empty()) {
        printProgram(run);
    }
    const Judgement judgement = judgementOf(run);
    for (const EvidenceGap& reason : judgement.reasons) {
        if (!reason.mayClose) {
            std::cout << "\nNo verdict, " << reason.id << ":\n" << wrapped(reason.message, 2);
        }
    }
    for (const Warning& warning : otherWarnings(run, judgement)) {
        std::cout << "\nWarning " << warning.id << ":\n" << wrapped(warning.message, 2);
    }
}

int report(const Failure& failure, bool json) {
    if (json) {
        std::cout << failureJson(failure) << '\n';
    }
    std::cerr << "latlab: " << failure.message << '\n';
    if (!failure.fix.empty()) {
        std::cerr << failure.fix << '\n';
    }
    return failure.kind == Failure::Kind::Usage    ? status::usage
           : failure.kind == Failure::Kind::Target ? status::target
                                                   : status::brokeOff;
}

int runsCommand(const Options& options) {
    if (isAbsent(options.database)) {
        std::cout << (options.json
                          ? "[]"
                          : "There is no database at " + printable(options.database) + " yet.")
                  << '\n';
        return status::done;
    }
    DatabaseThread database(options.database);
    auto list = await(database, [](RunListStore store) { return store.listRuns(); });
    const bool any = !list.empty();
    std::erase_if(list, [&](const RunSummary& run) { return !options.results.filter.passes(run); });
    if (options.json) {
        return printRunsJson(database, list);
    }
    TextTable table{summaryTitles()};
    std::ranges::transform(list, std::back_inserter(table), summaryRow);
    std::cout << (table.size() > 1 ? tableText(table, 6)
                  : any            ? "No run matches.\n"
                                   : "There are no runs yet. Try: latlab run --duration 10s\n");
    return status::done;
}

std::string existingDatabase(const Options& options) {
    if (isAbsent(options.database)) {
        const std::string& name =
            options.results.inputs.empty() ? options.run : options.results.inputs.front();
        throw usageFailure("no-such-run",
                           "There is no run" + (name.empty() ? "" : ' ' + inQuotes(name)) +
                               ", and no database at " + printable(options.database) + ".",
                           "Check the file's name.");
    }
    return options.database;
}

Run loadNamedRun(const std::string& databasePath, const std::string& idOrUuid) {
    DatabaseThread database(databasePath);
    return await(database, [&](RunReader store) { return store.loadRun(store.findRun(idOrUuid)); });
}

int showCommand(const Options& options) {
    const Run run = loadNamedRun(existingDatabase(options), options.run);
    printRun(run, options.json);
    if (!options.json) {
        if (run.failure) {
            std::cout << "\nThe run ended with an error:\n" << wrapped(run.failure->message, 2);
        }
        if (run.detached && run.state == RunState::Running) {
            std::cout << '\n'
                      << wrapped("These are the results received so far. \"latlab attach " +
                                     std::to_string(run.id) + "\" fetches the rest.",
                                 0);
        }
        printLines(runDetails(run));
    }
    return status::done;
}

} // namespace latlab::cli
