#include "app/export/exporting.h"

#include "agent/protocol/text.h"
#include "app/export/report_pages.h"
#include "app/window/widgets.h"
#include "core/analysis/comparison.h"
#include "core/export/data.h"
#include "core/export/report_html.h"

#include <QSvgGenerator>

namespace latlab::app {
namespace {

/// The sheet's own units: as much room as 1200 by 675, in the picture's shape.
QSize sheetSizeFor(QSize pixels) {
    const double scale = std::sqrt(1200.0 * 675 / pixels.width() / pixels.height());
    return {qRound(pixels.width() * scale), qRound(pixels.height() * scale)};
}

void paintScaled(QPaintDevice& device, QSizeF size, std::span<const Run> runs,
                 const SheetOptions& options) {
    const QSize sheet = sheetSizeFor(size.toSize());
    QCPPainter painter(&device);
    painter.scale(size.width() / sheet.width(), size.height() / sheet.height());
    paintSheet(painter, {{}, sheet}, runs, options);
}

std::string sheetSvg(std::span<const Run> runs, const SheetOptions& options, QSize sheet,
                     const PictureSize& size) {
    QBuffer buffer;
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setTitle("Latency Lab"); // Qt does not escape these two
    svg.setDescription("A latency plot");
    svg.setResolution(72); // at which a font's size is its size in pixels
    svg.setSize(size.pixels * 72 / size.dpi);
    svg.setViewBox(QRect({}, sheet));
    {
        QCPPainter painter(&svg);
        paintSheet(painter, {{}, sheet}, runs, options);
    }
    return QByteArray(buffer.data())
        .replace("font-family=\"DejaVu Sans\"", "font-family=\"DejaVu Sans, Verdana, sans-serif\"")
        .toStdString();
}

std::string sheetPdf(std::span<const Run> runs, const SheetOptions& options,
                     const PictureSize& size) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter pdf(&buffer);
        pdf.setCreator("Latency Lab");
        pdf.setTitle(qs(options.title.empty() ? runs.front().name : options.title));
        pdf.setPageLayout(
            {QPageSize(QSizeF(size.pixels) / size.dpi, QPageSize::Inch, {}, QPageSize::ExactMatch),
             QPageLayout::Portrait,
             {}});
        paintScaled(pdf, QSizeF(pdf.width(), pdf.height()), runs, options);
    }
    return buffer.data().toStdString();
}

std::string htmlReport(std::span<const Run> runs, const SheetOptions& options) {
    std::vector<std::string> plots;
    for (const ReportPlot& plot : reportPlots(runs, options)) {
        const std::string svg = sheetSvg(runs, plot.options, plot.size, {plot.size, 96});
        plots.push_back(svg.substr(svg.find("<svg")));
    }
    return reportHtml(runs, plots);
}

std::string dataOf(std::span<const Run> runs, ExportFormat format) {
    if (format == ExportFormat::Cyclictest && runs.size() > 1) {
        throw usageFailure("cannot-export", "cyclictest's histogram holds one run.",
                           "Export each to a file of its own.");
    }
    return format == ExportFormat::Csv        ? csvOf(runs)
           : format == ExportFormat::Json     ? jsonWithHistograms(runs)
           : format == ExportFormat::Perfetto ? perfettoTraceOf(runs)
           : format == ExportFormat::Junit    ? junitOf(runs)
                                              : cyclictestHistogramOf(runs.front());
}

} // namespace

PictureSize PictureSize::parse(const std::string& size, const std::string& dpi) {
    PictureSize result;
    const std::int64_t dots =
        trimmed(dpi).empty() ? result.dpi : parseInteger(trimmed(dpi)).value_or(0);
    if (dots < 30 || dots > 1200) {
        throw usageFailure("bad-size", inQuotes(dpi) + " is not a DPI from 30 to 1,200.",
                           "Try 300 for print.");
    }
    result.pixels = result.pixels * std::min(static_cast<double>(dots) / result.dpi, 5.0);
    result.dpi = static_cast<int>(dots);
    if (!trimmed(size).empty()) {
        const auto parts =
            QRegularExpression(R"(^\s*(\d{1,5})\s*[xX×]\s*(\d{1,5})\s*$)").match(qs(size));
        result.pixels = {parts.captured(1).toInt(), parts.captured(2).toInt()};
    }
    const auto [shorter, longer] = std::minmax({result.pixels.width(), result.pixels.height()});
    if (shorter < 200 || longer > 10'000 || longer > 4 * shorter) {
        throw usageFailure("bad-size", inQuotes(size) + " is not a size that the lab can draw.",
                           "Give it as 1600x900: each side from 200 to 10,000 pixels, and at most "
                           "four times the other.");
    }
    return result;
}

QImage sheetImage(std::span<const Run> runs, const SheetOptions& options, const PictureSize& size) {
    QImage image(size.pixels, QImage::Format_RGB32);
    paintScaled(image, size.pixels, runs, options);
    image.setDotsPerMeterX(qRound(size.dpi / 0.0254));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    return image;
}

std::function<std::string()> prepareExport(std::shared_ptr<const std::vector<Run>> runs,
                                           ExportFormat format, const SheetOptions& options,
                                           const PictureSize& size) {
    if (!isPicture(format) && !isReport(format)) {
        return [runs = std::move(runs), format] { return dataOf(*runs, format); };
    }
    requireComparableCount(runs->size());
    if (format == ExportFormat::Png) {
        return [image = sheetImage(*runs, options, size)] {
            QBuffer buffer;
            if (!image.save(&buffer, "PNG")) {
                throw brokenFailure("cannot-export", "There is too little memory for the picture.",
                                    "Choose a smaller size.");
            }
            return buffer.data().toStdString();
        };
    }
    return [bytes = format == ExportFormat::Svg
                        ? sheetSvg(*runs, options, sheetSizeFor(size.pixels), size)
                    : format == ExportFormat::Pdf ? sheetPdf(*runs, options, size)
                    : format == ExportFormat::Html
                        ? htmlReport(*runs, options)
                        : ReportPages(*runs, options).pdf()] { return bytes; };
}

} // namespace latlab::app
