#include "app/figures/exporting.h"

#include "app/figures/figure_text.h"
#include "core/analysis/comparison.h"
#include "core/export/archive.h"
#include "core/export/report_html.h"
#include "core/export/samples_csv.h"
#include "core/export/tables.h"
#include "core/store/run_reader.h"
#include "core/store/sample_store.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

std::vector<Run> reportedRuns(std::span<const Run> runs, const Figure& figure) {
    requireComparableCount(runs.size());
    std::vector<Run> compared(runs.begin(), runs.end());
    if (runs.size() > 1) {
        prepareComparison(compared, figure.labels, figure.series);
    }
    return compared;
}

/// The histogram for the first page. Then the tail and, where the run has them, the timeline and
/// the worst spike.
std::vector<Drawing> reportPlots(std::span<const Run> runs, const Figure& asked) {
    using Plot = Figure::Plot;
    Figure figure{.unit = asked.unit,
                  .linear = asked.linear,
                  .normalised = asked.normalised,
                  .series = asked.series,
                  .labels = asked.labels,
                  .colours = asked.colours,
                  .order = asked.order,
                  .threshold = asked.threshold,
                  .reference = asked.reference,
                  .bare = true};
    std::vector<Drawing> plots;
    const auto add = [&](Plot plot, int height) {
        figure.plot = plot;
        plots.push_back(
            sheetOf(std::make_shared<FigureContent>(runs, figure), QSize(1100, height)));
    };
    add(asked.plot == Plot::Osadl ? Plot::Osadl : Plot::Histogram, 400);
    if (figure.stacked = asked.stacked && runs.size() > 1; figure.stacked) {
        add(Plot::Histogram, runs.size() > 2 ? 640 : 420);
    }
    figure.linear = false;
    add(Plot::Tail, 360);
    if (std::ranges::all_of(runs, &Run::hasTimeline)) {
        add(Plot::Timeline, 270);
    }
    if (runs.size() == 1 && !runs.front().spikes.empty() && runs.front().spikes.front().task != 0) {
        add(Plot::Spike, 300);
    }
    return plots;
}

std::string textOfFigure(const FigureContent& content, ExportFormat format,
                         const TypedFigure& typed) {
    switch (format) {
    case ExportFormat::Caption:
        return captionText(content);
    case ExportFormat::Points:
        return plottedPoints(content);
    case ExportFormat::Markdown:
        return markdownTable(statisticsOfCurves(content));
    case ExportFormat::Latex:
        return latexTable(statisticsOfCurves(content));
    case ExportFormat::Settings:
        if (content.isPartial()) {
            throw usageFailure("cannot-export",
                               "A figure file cannot hold the selected time range.",
                               "Close this window, choose Whole run, and export again.");
        }
        return figureFileOf(content.withBoundTitles(typed), content.runs);
    default:
        return spreadsheetTable(statisticsOfCurves(content),
                                format == ExportFormat::Tsv ? '\t' : ',');
    }
}

} // namespace

ReportPages reportPages(std::span<const Run> runs, const Figure& figure) {
    const std::vector<Run> compared = reportedRuns(runs, figure);
    return {reportPlots(runs, figure), [&](const std::vector<std::string>& plots) {
                return reportHtml(compared, plots, figure.cover(), figure.threshold);
            }};
}

std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           const ExportFormatInfo& info, const TypedFigure& typed,
                                           const FigureView& view) {
    if (info.dataOf != nullptr) {
        return [runs = std::move(runs), dataOf = info.dataOf] { return dataOf(*runs); };
    }
    const ExportFormat format = info.format;
    Figure figure = parseFigure(typed);
    figure.view = view;
    std::string bytes;
    if (format == ExportFormat::Html) {
        const std::vector<Run> compared = reportedRuns(*runs, figure);
        bytes = reportHtml(compared, inlineSvgs(reportPlots(*runs, figure)), figure.cover(),
                           figure.threshold);
    } else if (format == ExportFormat::ReportPdf) {
        bytes = reportPages(*runs, figure).pdf();
    } else if (const auto content = std::make_shared<FigureContent>(*runs, figure);
               isPicture(format)) {
        return preparePicture(sheetOf(content), format, content->size(),
                              figure.title.empty() ? content->caption.title : figure.title);
    } else {
        bytes = textOfFigure(*content, format, typed);
    }
    return [bytes] { return bytes; };
}

void writeStored(Database& database, std::span<const Run> runs, ExportFormat format,
                 const ByteSink& sink) {
    if (format == ExportFormat::Archive) {
        return sink(archiveOf(transformed(
            runs, [&](const Run& run) { return RunReader(database).loadWhole(run.id); })));
    }
    requireRawSamples(runs);
    SamplesCsv csv(runs.front(), sink);
    SampleStore(database).forEachSample(
        runs.front(),
        [&csv](std::size_t series, const RawSample& sample) { csv.add(series, sample); });
    csv.flush();
}

} // namespace latlab::app
