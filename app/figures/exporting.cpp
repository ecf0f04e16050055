#include "app/figures/exporting.h"

#include "core/analysis/comparison.h"
#include "core/export/report_html.h"

namespace latlab::app {
namespace {

Drawing sheetOf(std::span<const Run> runs, const SheetOptions& options, QSize size) {
    return {size, [runs, options](QCPPainter& painter, const QRect& area) {
                paintSheet(painter, area, runs, options);
            }};
}

/// The size in sheet units: the same area as 1200 by 675, with the picture's aspect ratio.
QSize sheetSizeFor(QSize pixels) {
    const double scale = std::sqrt(1200.0 * 675 / pixels.width() / pixels.height());
    return {qRound(pixels.width() * scale), qRound(pixels.height() * scale)};
}

/// The histogram, the tail and, where the run has them, the timeline and the worst spike.
std::vector<Drawing> reportPlots(std::span<const Run> runs, SheetOptions options) {
    options.bare = true;
    options.dark = false;
    options.zoom.reset();
    options.range.reset();
    options.plot =
        options.plot == SheetOptions::Plot::Osadl ? options.plot : SheetOptions::Plot::Histogram;
    std::vector plots{
        sheetOf(runs, options, {1100, options.stacked && runs.size() > 2 ? 640 : 420})};
    options.plot = SheetOptions::Plot::Tail;
    plots.push_back(sheetOf(runs, options, {1100, 360}));
    if (std::ranges::all_of(runs, &Run::hasTimeline)) {
        options.plot = SheetOptions::Plot::Timeline;
        plots.push_back(sheetOf(runs, options, {1100, 270}));
    }
    if (runs.size() == 1 && !runs.front().spikes.empty() && runs.front().spikes.front().task != 0) {
        options.plot = SheetOptions::Plot::Spike;
        options.spike.reset();
        options.spikeRange.reset();
        plots.push_back(sheetOf(runs, options, {1100, 300}));
    }
    return plots;
}

} // namespace

QImage sheetImage(std::span<const Run> runs, const SheetOptions& options, const PictureSize& size) {
    return imageOf(sheetOf(runs, options, sheetSizeFor(size.pixels)), size);
}

ReportPages reportPages(std::span<const Run> runs, const SheetOptions& options) {
    return {reportPlots(runs, options),
            [runs](const std::vector<std::string>& plots) { return reportHtml(runs, plots); }};
}

std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           const ExportFormatInfo& info,
                                           const SheetOptions& options, const PictureSize& size) {
    if (info.dataOf != nullptr) {
        return [runs = std::move(runs), dataOf = info.dataOf] { return dataOf(*runs); };
    }
    const ExportFormat format = info.format;
    requireComparableCount(runs->size());
    if (isPicture(format)) {
        return preparePicture(sheetOf(*runs, options, sheetSizeFor(size.pixels)), format, size,
                              options.title.empty() ? runs->front().name : options.title);
    }
    return [bytes = format == ExportFormat::Html
                        ? reportHtml(*runs, inlineSvgs(reportPlots(*runs, options)))
                        : reportPages(*runs, options).pdf()] { return bytes; };
}

} // namespace latlab::app
