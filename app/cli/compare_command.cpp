// latlab compare
#include "agent/common/util/text.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "app/figures/figure.h"
#include "core/analysis/claim.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/verdict.h"
#include "core/experiment/regression.h"
#include "core/store/run_list_store.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"

#include <iostream>

namespace latlab::cli {
namespace {

constexpr std::size_t maxGated = 200;

/// The runs of "7", "3,4,5" or "tag:NAME", oldest first for a tag.
std::vector<std::int64_t> runsOfSide(Database& database, const std::string& typed) {
    constexpr std::string_view prefix = "tag:";
    if (!typed.starts_with(prefix)) {
        return transformed(split(typed, ','), [&](const std::string& one) {
            return RunReader(database).findRun(std::string(trimmed(one)));
        });
    }
    RunFilter filter;
    filter.tag = typed.substr(prefix.size());
    std::vector<std::int64_t> ids;
    for (const RunSummary& run : RunListStore(database).listRuns()) {
        ids.insert(ids.begin(), !filter.tag.empty() && filter.passes(run) ? 1 : 0, run.id);
    }
    if (ids.empty()) {
        throw usageFailure("no-such-run", "No run has the tag " + inQuotes(filter.tag) + '.',
                           "\"latlab tag RUN NAME\" gives a run a tag.");
    }
    return ids;
}

/// A run that is named twice on one side would count as two observations.
void separateSides(std::vector<std::vector<std::int64_t>>& sides) {
    for (std::vector<std::int64_t>& side : sides) {
        std::ranges::sort(side);
        side.erase(std::unique(side.begin(), side.end()), side.end());
    }
    if (sides[0] != sides[1] &&
        !std::ranges::includes(sides[1], sides[0])) { // a tag may hold the new run too
        std::erase_if(sides[0],
                      [&](std::int64_t id) { return std::ranges::count(sides[1], id) > 0; });
    } else if (sides[0] != sides[1]) {
        std::erase_if(sides[1],
                      [&](std::int64_t id) { return std::ranges::count(sides[0], id) > 0; });
    }
    if (sides[0].size() + sides[1].size() > maxGated) {
        throw usageFailure("too-many-runs", "The gate takes at most 200 runs.", "Tag fewer.");
    }
}

void printComparison(std::span<const Run> runs, std::optional<Nanoseconds> threshold) {
    std::cout << tableText(comparisonTable(runs, threshold).cells, 1) << '\n'
              << wrapped(comparisonSentence(runs), 0);
    for (const Warning& warning : comparisonWarnings(runs)) {
        std::cout << "\nWarning " << warning.id << ":\n" << wrapped(warning.message, 2);
    }
    if (const TextTable differences = differencesTable(runs); differences.size() > 1) {
        std::cout << '\n' << tableText(differences, SIZE_MAX);
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Claim claim = claimOf(runs[i]);
        std::cout << '\n'
                  << labelOf(runs, i) << ": " << runTitle(runs[i]) << '\n'
                  << wrapped(join({verdictSentence(runs[i]), claim.evidence, claim.supports,
                                   claim.doesNotSupport},
                                  " "),
                             3);
    }
}

} // namespace

int compareCommand(const Options& options) {
    const ResultOptions& typed = options.results;
    if (typed.gate && typed.inputs.size() != 2) {
        throw usageFailure("usage", "The gate takes a baseline and a new side.",
                           "For several runs on a side, write 3,4,5 or tag:NAME.");
    }
    const GateOptions gate{
        typed.tolerance.empty() ? defaultTolerance : parseTolerance(typed.tolerance),
        typed.statistic.empty() ? std::nullopt
                                : std::optional(tailStatisticNamed(typed.statistic))};
    const app::Figure choices = app::parseFigure(typed.figure);
    requireComparableCount(typed.inputs.size());
    DatabaseThread database(existingDatabase(options));
    std::optional<Regression> regression;
    const std::vector<Run> runs = await(database, [&](Database& stored) {
        auto sides = transformed(typed.inputs,
                                 [&](const std::string& side) { return runsOfSide(stored, side); });
        std::vector<std::int64_t> ids;
        if (typed.gate) {
            separateSides(sides);
        }
        for (const std::vector<std::int64_t>& side : sides) {
            ids.insert(ids.end(), side.begin(), side.end());
        }
        if (ids.size() < 2) {
            throw usageFailure("usage", "A comparison takes at least two runs.",
                               "Try: latlab compare 1 2");
        }
        requireComparableCount(typed.gate ? 0 : ids.size());
        auto loaded =
            transformed(ids, [&](std::int64_t id) { return RunReader(stored).loadRun(id); });
        prepareComparison(loaded, choices.labels, choices.series);
        if (typed.gate) {
            regression = regressionOf(loaded, sides[0].size(), gate, RunReader(stored));
        }
        return loaded;
    });

    const bool fits = runs.size() <= maxCompared;
    if (options.json) {
        Json json = fits ? Json::parse(comparisonJson(runs, choices.threshold)) : Json::object();
        json["regression"] = regression ? toJson(*regression) : Json();
        std::cout << dumped(json, 2) << '\n';
    } else {
        if (fits) {
            printComparison(runs, choices.threshold);
        }
        std::cout << (regression ? "\nThe gate:\n" + wrapped(regression->sentence(), 2) : "");
    }
    const Verdict verdict = regression ? regression->verdict() : Verdict::Met;
    return static_cast<int>(verdict == Verdict::Met      ? RunStatus::Done
                            : verdict == Verdict::Missed ? RunStatus::Missed
                                                         : RunStatus::NoVerdict);
}

} // namespace latlab::cli
