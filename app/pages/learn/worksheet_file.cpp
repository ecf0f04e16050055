#include "app/pages/learn/worksheet_file.h"

#include "app/figures/drawing.h"
#include "app/figures/report_pages.h"
#include "app/pages/learn/result_view.h"
#include "app/plots/histogram_plot.h"
#include "core/learn/worksheet.h"

#include <QBuffer>

namespace latlab::app {
namespace {

std::string plotPicture(std::span<const Run> views) {
    const QRect area(0, 0, 800, 240);
    QImage image(area.size() * 2, QImage::Format_RGB32);
    image.fill(Qt::white);
    {
        QCPPainter painter(&image);
        painter.scale(2, 2);
        painter.setFont(sheetFont(13));
        HistogramPlot plot;
        plotTogether(plot, views);
        plot.paintForExport(painter, area, Theme::forExport(false));
    }
    QBuffer buffer;
    image.save(&buffer, "PNG");
    return buffer.data().toStdString();
}

} // namespace

std::string filledWorksheet(const Tutor& tutor, const LessonRuns& runs) {
    WorksheetPlots plots;
    for (const auto& [key, views] : runs) {
        if (!views.empty()) {
            plots[key] = plotPicture(views);
        }
    }
    return worksheetHtml(tutor.course(), tutor.progress(), plots);
}

std::string pdfOfWorksheet(const std::string& html) {
    return ReportPages(
               {}, [&](const auto& /*plots*/) { return html; }, FirstPage::Flows)
        .pdf();
}

} // namespace latlab::app
