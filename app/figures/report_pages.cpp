#include "app/figures/report_pages.h"

#include "app/widgets/widgets.h"

#include <QAbstractTextDocumentLayout>

namespace latlab::app {
namespace {

// A4, in units that make the style sheet's text a little over 8 points.
constexpr int pageWidth = 930;
constexpr int pageHeight = 1315;
constexpr int pageMargin = 64;
constexpr QSize textArea(pageWidth - 2 * pageMargin, pageHeight - 2 * pageMargin);
/// A placeholder for a plot. A run's text cannot contain it, because printable() removes it.
constexpr std::string_view plotMarker = "\xe2\x81\xa6plot";

double scaleOf(const Drawing& plot) {
    return static_cast<double>(textArea.width()) / plot.size.width();
}

} // namespace

ReportPages::ReportPages(std::vector<Drawing> plots,
                         const std::function<std::string(const std::vector<std::string>&)>& html,
                         FirstPage first)
    : m_plots(std::move(plots)) {
    m_document.setDefaultFont(sheetFont(13));
    m_document.setUseDesignMetrics(true);
    m_document.setDocumentMargin(0);
    m_document.setHtml(qs(html(std::vector(m_plots.size(), std::string(plotMarker)))));
    for (const Drawing& plot : m_plots) {
        QTextCursor cursor = m_document.find(qs(std::string(plotMarker)));
        cursor.insertText(" ");
        QTextBlockFormat tall = cursor.blockFormat();
        tall.setLineHeight(plot.size.height() * scaleOf(plot), QTextBlockFormat::MinimumHeight);
        tall.setTopMargin(14);
        cursor.setBlockFormat(tall);
        m_places.push_back(cursor.block());
    }
    m_document.setTextWidth(textArea.width());
    m_pages = pagesOf(m_document, textArea.height(), first);
}

void ReportPages::paintPage(QCPPainter& painter, int page) {
    painter.setFont(sheetFont(11));
    painter.setPen(Qt::gray);
    painter.drawText(QRect(0, pageHeight - pageMargin, pageWidth, pageMargin), Qt::AlignCenter,
                     QString("%1 of %2").arg(page + 1).arg(pageCount()));
    const auto& [titles, body] = m_pages.at(page);
    if (titles.height() > 0) {
        paintSpan(painter, titles, pageMargin);
    }
    paintSpan(painter, body, pageMargin + titles.height());
}

void ReportPages::paintSpan(QCPPainter& painter, const PageSpan& span, double top) {
    const QRectF shown(0, span.top, textArea.width(), span.height());
    painter.save();
    const double scale = std::min(textArea.height() / span.height(), 1.0); // for a full first page
    painter.translate(pageWidth / 2.0, top);
    painter.scale(scale, scale);
    painter.translate(-textArea.width() / 2.0, -span.top);
    painter.save();
    painter.setClipRect(shown);
    QAbstractTextDocumentLayout::PaintContext context;
    context.clip =
        shown.adjusted(0, 2, 0, -2); // or the hidden neighbours would be text in the file
    context.palette.setColor(QPalette::Text, Qt::black);
    m_document.documentLayout()->draw(&painter, context);
    painter.restore();
    for (std::size_t i = 0; i < m_plots.size(); ++i) {
        const QTextLayout& layout = *m_places[i].layout();
        const double bottom = layout.position().y() + layout.lineAt(0).rect().bottom();
        const double height = m_plots[i].size.height() * scaleOf(m_plots[i]);
        if (shown.contains(1, bottom - height / 2)) {
            painter.save();
            painter.translate(0, bottom - height);
            painter.scale(scaleOf(m_plots[i]), scaleOf(m_plots[i]));
            m_plots[i].paint(painter, {{}, m_plots[i].size});
            painter.restore();
        }
    }
    painter.restore();
}

std::string ReportPages::pdf() {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    {
        QPdfWriter pdf(&buffer);
        pdf.setCreator("Latency Lab");
        pdf.setTitle(m_document.metaInformation(QTextDocument::DocumentTitle));
        pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
        QCPPainter painter(&pdf);
        const double scale = static_cast<double>(pdf.width()) / pageWidth;
        painter.scale(scale, scale);
        for (int page = 0; page < pageCount() && (page == 0 || pdf.newPage()); ++page) {
            paintPage(painter, page);
        }
    }
    return buffer.data().toStdString();
}

QImage ReportPages::preview(int width) {
    constexpr int gap = 16;
    const int pages = std::min(pageCount(), maxPreviewed);
    const double scale = static_cast<double>(width) / pageWidth;
    QImage image(width, qRound((pages * (pageHeight + gap) - gap) * scale),
                 QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QCPPainter painter(&image);
    painter.scale(scale, scale);
    for (int page = 0; page < pages; ++page) {
        painter.fillRect(0, 0, pageWidth, pageHeight, Qt::white);
        paintPage(painter, page);
        painter.translate(0, pageHeight + gap);
    }
    painter.end();
    return image;
}

} // namespace latlab::app
