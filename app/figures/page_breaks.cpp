#include "app/figures/page_breaks.h"

#include <QAbstractTextDocumentLayout>
#include <QTextTable>

namespace latlab::app {
namespace {

struct BreakPoint {
    double top = 0;
    PageSpan titles{};
    bool isForced = false;
};

double topOfRow(const QTextTable& table, int row) {
    const QTextTableCell cell = table.cellAt(row, 0);
    return table.document()
               ->documentLayout()
               ->blockBoundingRect(cell.firstCursorPosition().block())
               .top() -
           cell.format().toTableCellFormat().topPadding();
}

/// Each line of a listing is a block of its own.
bool isListing(const QTextBlock& block) {
    return block.isValid() && block.blockFormat().background() != Qt::NoBrush;
}

/// No page begins after a heading, after a table's titles or inside a listing. The last point is
/// the end.
std::vector<BreakPoint> breakPointsOf(const QTextDocument& document) {
    const QAbstractTextDocumentLayout& layout = *document.documentLayout();
    const double end = layout.documentSize().height(); // this finishes the layout
    std::vector<BreakPoint> points{{}};
    bool followsHeading = true;
    for (auto part = document.rootFrame()->begin(); !part.atEnd(); ++part) {
        if (const auto* table = qobject_cast<QTextTable*>(part.currentFrame())) {
            const int titleRows = table->rows() > 1 ? table->format().headerRowCount() : 0;
            if (!std::exchange(followsHeading, false)) {
                points.push_back({topOfRow(*table, 0)});
            }
            for (int row = titleRows + 1; row < table->rows(); ++row) {
                points.push_back(
                    {topOfRow(*table, row), {topOfRow(*table, 0), topOfRow(*table, titleRows)}});
            }
        } else if (const QTextBlock block = part.currentBlock();
                   block.length() > 1 && !(isListing(block) && isListing(block.previous()))) {
            const QTextBlockFormat format = block.blockFormat();
            const bool isForced =
                format.pageBreakPolicy().testFlag(QTextFormat::PageBreak_AlwaysBefore);
            if (!std::exchange(followsHeading, format.headingLevel() > 0) || isForced) {
                points.push_back({layout.blockBoundingRect(block).top(), {}, isForced});
            }
        }
    }
    points.push_back({end});
    return points;
}

/// The top of the line of text at this height, if that is below `start`.
double lineTopAbove(const QTextDocument& document, double height, double start) {
    const QAbstractTextDocumentLayout& layout = *document.documentLayout();
    const int position = layout.hitTest({document.textWidth() * 0.6, height}, Qt::FuzzyHit);
    const QTextBlock block = document.findBlock(position);
    const QTextLine line = block.isValid()
                               ? block.layout()->lineForTextPosition(position - block.position())
                               : QTextLine();
    const double top = line.isValid() ? layout.blockBoundingRect(block).top() + line.y() : height;
    return top > start && top < height ? top : height;
}

} // namespace

std::vector<Page> pagesOf(const QTextDocument& document, double pageHeight, FirstPage first) {
    const std::vector<BreakPoint> points = breakPointsOf(document);
    std::vector<Page> pages{{}};
    const auto forced = first == FirstPage::Whole
                            ? std::ranges::find_if(points, &BreakPoint::isForced)
                            : points.end();
    for (std::size_t i = forced == points.end() ? 1 : forced - points.begin() + 1;
         i < points.size(); ++i) {
        const BreakPoint& last = points[i - 1];
        const auto room = [&] { return pageHeight - pages.back().titles.height(); };
        const auto breakAt = [&](double top, const PageSpan& titles) {
            pages.back().body.bottom = top;
            pages.push_back({titles, {top, top}});
        };
        if (last.top > pages.back().body.top &&
            (last.isForced || points[i].top - pages.back().body.top > room())) {
            breakAt(last.top, last.titles);
        }
        while (points[i].top - pages.back().body.top > room()) {
            breakAt(lineTopAbove(document, pages.back().body.top + room(), pages.back().body.top),
                    {});
        }
    }
    pages.back().body.bottom = points.back().top;
    return pages;
}

} // namespace latlab::app
