#include "app/pages/learn/worksheet_file.h"

#include "app/figures/drawing.h"
#include "app/pages/learn/result_view.h"
#include "app/plots/histogram_plot.h"
#include "core/learn/worksheet.h"

#include <QAbstractTextDocumentLayout>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <cmath>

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

/// Moves a program, or a heading and its first paragraph, to the next page if a break would cut it.
void keepTogether(QTextDocument& document) {
    const auto isCode = [](const QTextBlock& block) {
        return block.isValid() && block.blockFormat().background() != Qt::NoBrush;
    };
    const auto pageAt = [&](double y) { return std::floor(y / document.pageSize().height()); };
    const QAbstractTextDocumentLayout& layout = *document.documentLayout();
    for (QTextBlock first = document.begin(); first.isValid();) {
        QTextBlock last = first;
        while (last.next().isValid() &&
               (last.blockFormat().headingLevel() > 0 || (isCode(last) && isCode(last.next())))) {
            last = last.next();
        }
        if ((last != first || isCode(first)) &&
            pageAt(layout.blockBoundingRect(first).top()) !=
                pageAt(layout.blockBoundingRect(last).bottom() - 1)) {
            QTextBlockFormat onNewPage;
            onNewPage.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
            QTextCursor(first).mergeBlockFormat(onNewPage);
        }
        first = last.next();
    }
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
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter pdf(&buffer);
        pdf.setTitle("Latency Lab worksheet");
        pdf.setPageSize(QPageSize(QPageSize::A4));
        pdf.setPageMargins({16, 16, 16, 16}, QPageLayout::Millimeter);
        pdf.setResolution(96);
        QTextDocument document;
        document.setDefaultFont(sheetFont(11));
        document.setHtml(QString::fromStdString(html));
        document.setPageSize(QSizeF(pdf.width(), pdf.height()));
        keepTogether(document);
        document.print(&pdf);
    }
    return buffer.data().toStdString();
}

} // namespace latlab::app
