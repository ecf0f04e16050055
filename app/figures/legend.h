// A figure's legend: in full on a slide, or with one short line for each curve.
#pragma once

#include "app/widgets/theme.h"
#include "core/text/caption.h"
#include <QPainter>
#include <QWidget>

namespace latlab::app {

struct LegendItem {
    Caption::Entry entry;
    QPen pen;
};

/// With each entry's statistics and conditions, as far as the area has room for them.
void paintFullLegend(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                     const Theme& theme);
/// A few series fit in one row, and leave the plot its full width. Returns the height.
int paintLegendRow(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                   const Theme& theme);

class ShortLegend {
public:
    /// An entry is its name and then its statistics. Entries share lines unless `isColumn` is set.
    ShortLegend(const std::vector<LegendItem>& items, const QFont& font, int maxWidth,
                bool isColumn);

    [[nodiscard]] QSize size() const { return m_size; }
    [[nodiscard]] bool cutsNames() const { return m_cutsNames; }
    void paint(QPainter& painter, const QPoint& topLeft, const Theme& theme) const;

private:
    struct Placed {
        QString text;
        QPen pen;
        QPoint at;
    };

    QFont m_font;
    std::vector<Placed> m_placed;
    QSize m_size{0, 0};
    bool m_cutsNames = false;
};

/// The short legend in the window.
class LegendView : public QWidget {
public:
    void showItems(std::vector<LegendItem> items);

    [[nodiscard]] bool hasHeightForWidth() const override { return true; }
    [[nodiscard]] int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<LegendItem> m_items;
};

} // namespace latlab::app
