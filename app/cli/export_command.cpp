// latlab export
#include "agent/common/util/text.h"
#include "agent/common/wire/json.h"
#include "app/cli/commands.h"
#include "app/figures/exporting.h"
#include "app/figures/fall_export.h"
#include "core/store/run_reader.h"
#include "core/text/sample_text.h"
#include "core/util/lists.h"
#include "core/util/save_file.h"

#include <iostream>
#include <set>

namespace latlab::cli {
namespace {

/// The figure file's settings, with the options in place of those that they name.
app::FigureFile figureFrom(const Options& options) {
    const ResultOptions& results = options.results;
    app::FigureFile file =
        results.figureFile.empty() ? app::FigureFile() : app::readFigureFile(results.figureFile);
    for (const auto& [name, values] : results.figure) {
        file.typed[name] = values;
    }
    if (!results.size.empty()) {
        const auto sides = QRegularExpression(R"(^\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*$)")
                               .match(QString::fromStdString(results.size));
        if (!sides.hasMatch()) {
            throw usageFailure("bad-size", inQuotes(results.size) + " is not a size in pixels.",
                               "Give it as 1600x900, or use --width and --height.");
        }
        file.typed["width"] = {sides.captured(1).toStdString() + "px"};
        file.typed["height"] = {sides.captured(2).toStdString() + "px"};
    }
    file.runs = results.inputs.empty() ? file.runs : results.inputs;
    if (file.runs.empty()) {
        throw usageFailure("usage", "No run is named.", "Try: latlab export 1 -o plot.png");
    }
    app::parseFigure(file.typed);
    return file;
}

void requireSafeOutput(const Options& options, ExportFormat format, const app::Figure& figure) {
    if (options.output == "-" && options.json) {
        throw usageFailure("usage", "Standard output cannot hold both the export and --json.",
                           "Use only one of them.");
    }
    const QFileInfo output(QString::fromStdString(options.output));
    for (const std::string& input :
         {figure.logo, format == ExportFormat::Settings ? "" : options.results.figureFile}) {
        if (output.exists() && !input.empty() &&
            output == QFileInfo(QString::fromStdString(input))) {
            throw usageFailure("cannot-save",
                               "The export would replace its own input, " + inQuotes(input) + '.',
                               "Give -o another name.");
        }
    }
}

void printExported(const Options& options, const std::string& format, std::size_t bytes,
                   const std::vector<std::int64_t>& runs) {
    if (options.json) {
        std::cout << dumped({{"file", options.output},
                             {"format", format},
                             {"bytes", bytes},
                             {"runs", runs}},
                            2)
                  << '\n';
    }
}

int exportFall(const Options& options, const QString& format) {
    const ResultOptions& results = options.results;
    if (results.inputs.size() != 1) {
        throw usageFailure("usage", "A fall is exported from one run.",
                           "Try: latlab export 1 --fall 1 -o fall.gif");
    }
    const app::Figure figure = app::parseFigure(results.figure);
    requireSafeOutput(options, ExportFormat::Png, figure);
    const auto playback = PendulumPlayback::ofStored(
        std::make_shared<Run>(loadNamedRun(existingDatabase(options), results.inputs.front())));
    const std::vector<const Fall*> falls = playback.replays();
    const std::int64_t number =
        results.fall.empty() ? 1 : parseInteger(trimmed(results.fall)).value_or(0);
    if (number < 1 || number > std::ssize(falls)) {
        throw usageFailure("no-falls", "There is no fall " + inQuotes(results.fall) + '.',
                           "The run has " + counted(falls.size(), "fall") + " to replay.");
    }
    const std::string bytes = app::prepareFallExport(
        playback, *falls[static_cast<std::size_t>(number - 1)], format, figure.dark)();
    if (options.output == "-") {
        std::cout << bytes;
    } else {
        saveFile(options.output, bytes);
    }
    printExported(options, format.toStdString(), bytes.size(), {playback.run().id});
    return status::done;
}

} // namespace

std::vector<Run> loadNamedRuns(DatabaseThread& database, const std::vector<std::string>& idsOrUuids,
                               RunReader::Detail detail) {
    return await(database, [&](RunReader store) {
        return transformed(idsOrUuids, [&](const std::string& name) {
            return store.loadRun(store.findRun(name), detail);
        });
    });
}

int exportRunsCommand(const Options& options) {
    if (const QString typed =
            options.results.format.empty()
                ? QFileInfo(QString::fromStdString(options.output)).suffix().toLower()
                : QString::fromStdString(options.results.format);
        typed == "gif" || !options.results.fall.empty()) {
        return exportFall(options, typed);
    }
    const ExportFormatInfo& info = exportFormatFor(options.results.format, options.output);
    const ExportFormat format = info.format;
    const app::FigureFile file = figureFrom(options);
    const app::Figure figure = app::parseFigure(file.typed);
    requireSafeOutput(options, format, figure);
    DatabaseThread database(existingDatabase(options));
    const auto runs = std::make_shared<std::vector<Run>>(
        loadNamedRuns(database, file.runs,
                      isOfFigure(format) || isReport(format) || format == ExportFormat::Json
                          ? RunReader::Detail::WithTimeline
                          : RunReader::Detail::Totals));
    if (std::set<std::int64_t> seen; figure.series.size() != runs->size() ||
                                     !isOfFigure(format)) { // one run can give two series
        std::erase_if(*runs, [&](const Run& run) { return !seen.insert(run.id).second; });
    }
    std::size_t size = 0;
    const auto save = [&](const std::function<void(const ByteSink&)>& write) {
        const auto counting = [&](const ByteSink& sink) {
            write([&](std::string_view bytes) {
                size += bytes.size();
                sink(bytes);
            });
        };
        options.output == "-" ? counting([](std::string_view bytes) { std::cout << bytes; })
                              : saveInParts(options.output, counting);
        return size;
    };
    if (app::needsDatabase(format)) {
        await(database, [&](Database& stored) {
            return save(
                [&](const ByteSink& sink) { app::writeStored(stored, *runs, format, sink); });
        });
    } else {
        save([bytes = app::prepareExport(runs, info, file.typed)()](const ByteSink& sink) {
            sink(bytes);
        });
    }
    if (format == ExportFormat::Samples && runs->front().missingSamples() > 0) {
        std::cerr << "Warning: The run lacks some of its raw samples: "
                  << keptSamplesText(runs->front()) << ".\n";
    }
    printExported(options, info.name, size, transformed(*runs, &Run::id));
    return status::done;
}

} // namespace latlab::cli
