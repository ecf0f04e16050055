// latlab compare and latlab export
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "app/figures/exporting.h"
#include "core/analysis/claim.h"
#include "core/analysis/verdict.h"
#include "core/export/archive.h"
#include "core/store/run_reader.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"
#include "core/util/save_file.h"

#include <iostream>

namespace latlab::cli {
namespace {

std::vector<std::int64_t> namedIds(DatabaseThread& database, const Options& options) {
    return await(database, [&](RunReader store) {
        return transformed(options.results.inputs,
                           [&](const std::string& reference) { return store.findRun(reference); });
    });
}

template <typename Load>
auto loadEach(DatabaseThread& database, const std::vector<std::int64_t>& ids, Load load) {
    return await(database, [&](Database& database) {
        return transformed(ids, [&](std::int64_t id) { return load(database, id); });
    });
}

app::SheetOptions sheetOptionsFrom(const ResultOptions& results) {
    using Plot = app::SheetOptions::Plot;
    return {.plot = results.plot == "tail"       ? Plot::Tail
                    : results.plot == "timeline" ? Plot::Timeline
                    : results.plot == "spike"    ? Plot::Spike
                    : results.plot == "osadl"    ? Plot::Osadl
                                                 : Plot::Histogram,
            .linear = results.linear,
            .normalised = results.normalised,
            .stacked = results.stacked,
            .dark = results.dark,
            .title = printable(results.title, 200),
            .reference = results.reference.empty() ? nullptr : &findReference(results.reference)};
}

} // namespace

int compareCommand(const Options& options) {
    if (options.results.inputs.size() < 2) {
        throw usageFailure("usage", "A comparison takes at least two runs.",
                           "Try: latlab compare 1 2");
    }
    requireComparableCount(options.results.inputs.size());
    DatabaseThread database(existingDatabase(options));
    const std::vector<Run> runs =
        loadEach(database, namedIds(database, options), [](RunReader store, std::int64_t id) {
            return store.loadRun(id, RunReader::Detail::Totals);
        });
    if (options.json) {
        std::cout << comparisonJson(runs) << '\n';
        return status::done;
    }
    std::cout << tableText(comparisonTable(runs).cells, 1) << '\n'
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
                  << letterOf(i) << ": " << runTitle(runs[i]) << '\n'
                  << wrapped(join({verdictSentence(runs[i]), claim.evidence, claim.supports,
                                   claim.doesNotSupport},
                                  " "),
                             3);
    }
    return status::done;
}

int exportRunsCommand(const Options& options) {
    const ResultOptions& results = options.results;
    const ExportFormatInfo& format = exportFormatFor(results.format, options.output);
    const app::SheetOptions sheet = sheetOptionsFrom(results);
    const auto size = app::PictureSize::parse(results.size, results.dpi);
    if (options.output == "-" && options.json) {
        throw usageFailure("usage", "Standard output cannot hold both the export and --json.",
                           "Use only one of them.");
    }
    DatabaseThread database(existingDatabase(options));
    std::vector<std::int64_t> ids = namedIds(database, options);
    std::erase_if(ids, [seen = std::make_shared<std::set<std::int64_t>>()](std::int64_t id) {
        return !seen->insert(id).second;
    });
    const auto detail = isPicture(format.format) || isReport(format.format)
                            ? RunReader::Detail::WithTimeline
                            : RunReader::Detail::Totals;
    const std::string bytes =
        format.format == ExportFormat::Archive
            ? archiveOf(
                  loadEach(database, ids,
                           [](RunReader store, std::int64_t id) { return store.loadWhole(id); }))
            : app::prepareExport(
                  std::make_shared<std::vector<Run>>(loadEach(
                      database, ids,
                      [&](RunReader store, std::int64_t id) { return store.loadRun(id, detail); })),
                  format, sheet, size)();
    if (options.output == "-") {
        std::cout << bytes;
        return status::done;
    }
    saveFile(options.output, bytes);
    if (options.json) {
        std::cout << dumped({{"file", options.output},
                             {"format", format.name},
                             {"bytes", bytes.size()},
                             {"runs", ids}},
                            2)
                  << '\n';
    }
    return status::done;
}

} // namespace latlab::cli
