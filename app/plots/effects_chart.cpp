#include "app/plots/effects_chart.h"

#include "agent/common/util/text.h"
#include "app/widgets/widgets.h"

#include <QPainter>
#include <QTextDocument>

namespace latlab::app {
namespace {

int effectRowHeight(const QFontMetrics& font) {
    return font.height() * 3 / 2;
}

/// The position of a ratio in the plot, clamped to the ends of the axis.
double placeOfRatio(const QRect& plot, double reach, double ratio) {
    return plot.center().x() + std::clamp(std::log(ratio) / reach, -1.0, 1.0) * plot.width() / 2;
}

} // namespace

EffectsPicture::EffectsPicture(const Experiment& experiment)
    : m_effects(effectsOf(experiment)), m_table(effectsTable(experiment.plan, m_effects)),
      m_search(experiment.plan.isSearch()) {}

int EffectsPicture::heightWith(const QFontMetrics& font) const {
    return (rows() + 2) * effectRowHeight(font);
}

QString EffectsPicture::text() const {
    QStringList lines;
    for (const auto& row : std::span(m_table).subspan(1)) {
        lines << qs(join(row, ", "));
    }
    return lines.join('\n');
}

int EffectsPicture::widthOf(const QFontMetrics& font, std::size_t column) const {
    int width = 0;
    for (const auto& row : m_table) {
        width = std::max(width, font.horizontalAdvance(qs(row.at(column))));
    }
    return width + font.height();
}

double EffectsPicture::reach() const {
    double ratios = std::log(2.0);
    double intervals = 0;
    for (const Effect& effect : m_effects) {
        ratios = std::max(ratios, std::abs(std::log(effect.estimate.ratio)));
        if (const auto& interval = effect.estimate.interval) {
            intervals = std::max({intervals, -std::log(interval->low), std::log(interval->high)});
        }
    }
    return std::clamp(intervals, ratios, 2.5 * ratios) * 1.12;
}

void EffectsPicture::paintAxis(QPainter& painter, const QRect& plot, const Theme& theme) const {
    const QFontMetrics font = painter.fontMetrics();
    const double end = reach();
    const double step = end < std::log(5.0) ? 2 : end < std::log(12.0) ? 4 : 10;
    const int count = static_cast<int>(end / std::log(step));
    const int stride = count * font.horizontalAdvance("0.001×  ") / (plot.width() / 2 + 1) + 1;
    for (int power = -count; power <= count; ++power) {
        const double ratio = std::pow(step, power);
        const double x = placeOfRatio(plot, end, ratio);
        painter.setPen(QPen(power == 0 ? theme.muted : theme.grid, 1));
        painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()));
        if (power % stride == 0) {
            painter.setPen(theme.muted);
            painter.drawText(QRectF(x - 50, plot.bottom(), 100, effectRowHeight(font)),
                             Qt::AlignCenter, QString::number(ratio) + "×");
        }
    }
    const QRect head(plot.left(), plot.top() - effectRowHeight(font), plot.width(),
                     effectRowHeight(font));
    painter.setPen(theme.muted);
    painter.drawText(head, Qt::AlignLeft | Qt::AlignVCenter, "← better");
    painter.drawText(head, Qt::AlignRight | Qt::AlignVCenter, "worse →");
}

void EffectsPicture::paint(QPainter& painter, const QRect& area, const Theme& theme) const {
    if (m_effects.empty()) {
        return;
    }
    const QFontMetrics font = painter.fontMetrics();
    const int height = effectRowHeight(font);
    const int nameWidth = std::min(widthOf(font, 0), area.width() / 3);
    // If space is short, only the bar shows the confidence interval.
    std::array widths{nameWidth, widthOf(font, 1), widthOf(font, 2), widthOf(font, 3)};
    widths[2] = area.width() - widths[0] - widths[1] - widths[2] - widths[3] < 11 * font.height()
                    ? 0
                    : widths[2];
    const QRect plot(area.left() + nameWidth, area.top() + height,
                     area.width() - widths[0] - widths[1] - widths[2] - widths[3] - font.height(),
                     rows() * height);
    painter.setRenderHint(QPainter::Antialiasing);
    paintAxis(painter, plot, theme);
    for (int row = 0; row <= rows(); ++row) {
        const Effect* effect = row > 0 ? &m_effects[row - 1] : nullptr;
        const auto conclusion = effect ? effect->estimate.conclusion() : Conclusion();
        const QColor colour = conclusion == Conclusion::Worse ? theme.bad
                              : conclusion == Conclusion::Better && (effect->chosen || !m_search)
                                  ? theme.good
                                  : theme.muted;
        const int top = area.top() + row * height;
        for (int column = 0, left = area.left(); column < 4; ++column) {
            painter.setPen(row == 0 || column == 2 ? theme.muted
                           : column == 3           ? colour
                                                   : theme.text);
            painter.drawText(
                QRect(left, top, widths.at(column), height), Qt::AlignVCenter,
                font.elidedText(qs(m_table[row][column]), Qt::ElideMiddle, widths.at(column) - 4));
            left = column == 0 ? plot.right() + font.height() : left + widths.at(column);
        }
        if (effect == nullptr || effect->estimate.rounds == 0) {
            continue;
        }
        const auto at = [&](double ratio) {
            return QPointF(placeOfRatio(plot, reach(), ratio), top + height / 2.0);
        };
        painter.setPen(QPen(colour, height / 9.0, Qt::SolidLine, Qt::RoundCap));
        if (const auto& interval = effect->estimate.interval) {
            painter.drawLine(at(interval->low), at(interval->high));
        }
        painter.setBrush(effect->estimate.interval ? colour : theme.card);
        painter.drawEllipse(at(effect->estimate.ratio), height / 7.0, height / 7.0);
    }
}

EffectsChart::EffectsChart() {
    setObjectName("effects");
    setAccessibleName("Effects");
}

void EffectsChart::showEffects(const Experiment& experiment) {
    m_picture = EffectsPicture(experiment);
    setAccessibleDescription(m_picture.text());
    setToolTip(Qt::convertFromPlainText(m_picture.text()));
    setFixedHeight(m_picture.heightWith(fontMetrics()));
    setVisible(m_picture.rows() > 0);
    update();
}

void EffectsChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    m_picture.paint(painter, rect(), Theme::current());
}

} // namespace latlab::app
