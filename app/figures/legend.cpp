#include "app/figures/legend.h"

#include "agent/common/util/text.h"
#include "app/figures/drawing.h"
#include "app/figures/paragraph.h"
#include "app/widgets/widgets.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

constexpr int swatchWidth = 30;

/// The lines of a legend entry. A higher tightness (0 to 3) gives fewer lines.
std::vector<Paragraph> legendLines(const Caption::Entry& entry, int width, int tightness) {
    if (tightness == 3) {
        const auto colon =
            std::min(entry.name.find(": "), entry.name.size()); // after a compared run's letter
        return {{entry.name.substr(0, colon) + ": " +
                     entry.statistics.substr(0, entry.statistics.find(", ")) +
                     (colon < entry.name.size() ? ',' + entry.name.substr(colon + 1) : ""),
                 sheetFont(12), width, 1}};
    }
    return {{entry.name, sheetFont(tightness < 2 ? 15 : 13, true), width, tightness == 0 ? 3 : 1},
            {entry.statistics, sheetFont(13), width, tightness == 0 ? 2 : 1},
            {tightness < 2 ? entry.conditions : "", sheetFont(12), width, tightness == 0 ? 6 : 2}};
}

} // namespace

void paintFullLegend(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                     const Theme& theme) {
    const int width = area.width() - swatchWidth;
    const auto gapOf = [](int tightness) { return tightness == 3 ? 0 : 12 - 4 * tightness; };
    const auto heightOf = [&](int tightness) {
        int height = 0;
        for (const LegendItem& item : items) {
            for (const Paragraph& lines : legendLines(item.entry, width, tightness)) {
                height += lines.height();
            }
            height += gapOf(tightness);
        }
        return height;
    };
    int tightness = 0;
    for (; tightness < 3 && heightOf(tightness) > area.height(); ++tightness) {
    }
    int top = area.top();
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (top + 32 > area.bottom() && i + 1 < items.size()) {
            Paragraph("and " + std::to_string(items.size() - i) + " more", sheetFont(12), width, 1)
                .paint(painter, area.left() + swatchWidth, top, theme.muted);
            break;
        }
        QPen pen = items[i].pen;
        pen.setWidthF(pen.style() == Qt::SolidLine ? 4 : 2);
        pen.setCapStyle(Qt::FlatCap);
        painter.setPen(pen);
        painter.drawLine(area.left(), top + 9, area.left() + swatchWidth - 8, top + 9);
        int position = 0;
        for (const Paragraph& lines : legendLines(items[i].entry, width, tightness)) {
            top += lines.paint(painter, area.left() + swatchWidth, top,
                               position++ < 2 ? theme.text : theme.muted);
        }
        top += gapOf(tightness);
    }
}

int paintLegendRow(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                   const Theme& theme) {
    const int width = std::min(area.width() / static_cast<int>(items.size()), 340);
    for (std::size_t i = 0; i < items.size(); ++i) {
        paintFullLegend(painter,
                        {area.left() + static_cast<int>(i) * width, area.top(), width - 6, 50},
                        {items[i]}, theme);
    }
    return 44;
}

ShortLegend::ShortLegend(const std::vector<LegendItem>& items, const QFont& font, int maxWidth,
                         bool isColumn)
    : m_font(font) {
    const QFontMetrics metrics(font);
    QPoint at;
    for (const auto& [entry, pen] : items) {
        const int swatch = pen.style() == Qt::NoPen ? 0 : swatchWidth + 6;
        const QString rest = qs(entry.statistics.empty() ? "" : ": " + entry.statistics);
        const QString text =
            metrics.elidedText(qs(entry.name), Qt::ElideMiddle,
                               maxWidth - swatch - metrics.horizontalAdvance(rest)) +
            rest;
        m_cutsNames = m_cutsNames || text != qs(entry.name) + rest;
        const int width = swatch + metrics.horizontalAdvance(text);
        if (at.x() > 0 && (isColumn || at.x() + width > maxWidth)) {
            at = {0, at.y() + metrics.height() + 2};
        }
        m_placed.push_back({text, pen, at});
        m_size = m_size.expandedTo({at.x() + width, at.y() + metrics.height() + 2});
        at.rx() += width + metrics.height();
    }
}

void ShortLegend::paint(QPainter& painter, const QPoint& topLeft, const Theme& theme) const {
    const QFontMetrics metrics(m_font);
    painter.setFont(m_font);
    for (auto [text, pen, at] : m_placed) {
        at += topLeft;
        if (pen.style() != Qt::NoPen) {
            pen.setWidthF(1.8);
            painter.setPen(pen);
            painter.drawLine(at + QPoint(1, metrics.height() / 2),
                             at + QPoint(swatchWidth, metrics.height() / 2));
            at.rx() += swatchWidth + 6;
        }
        painter.setPen(theme.text);
        painter.drawText(at + QPoint(0, metrics.ascent()), text);
    }
}

void LegendView::showItems(std::vector<LegendItem> items) {
    m_items = std::move(items);
    setAccessibleName(qs(
        join(transformed(m_items, [](const LegendItem& item) { return item.entry.name; }), ", ")));
    updateGeometry();
    update();
}

int LegendView::heightForWidth(int width) const {
    return ShortLegend(m_items, font(), width, false).size().height();
}

void LegendView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    ShortLegend(m_items, font(), width(), false).paint(painter, {}, Theme::current());
}

} // namespace latlab::app
