#include "app/plots/strip_chart.h"

#include "app/widgets/widgets.h"

#include <QPainter>
#include <numbers>

namespace latlab::app {
namespace {

constexpr double floorNs = 1000;

QString latencyText(double ns) {
    return ns == 0 ? "0" : qs(exactTime(Nanoseconds(std::llround(ns))));
}

} // namespace

StripChart::StripChart(Quantity quantity) : m_quantity(quantity) {
    const bool latency = quantity == Quantity::Latency;
    setObjectName(latency ? "latencyStrip" : "angleStrip");
    setAccessibleName(latency ? "Latency over time" : "Angle over time");
    setToolTip(tip(
        latency ? "How late each controller woke. A balanced pole survives any one stall below the "
                  "line, by the model's worst case. Shorter stalls can make it fall if they come "
                  "in a row, or after a nudge."
                : "The angle of each pole. At 90° it lies on the track, and counts as a fall."));
    setMinimumSize(120, 100);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void StripChart::showStrip(Strip strip) {
    m_strip = std::move(strip);
    update();
}

double StripChart::xOf(std::int64_t atNs) const {
    return m_area.left() +
           m_area.width() * static_cast<double>(atNs - m_strip.fromNs) /
               static_cast<double>(std::max<std::int64_t>(m_strip.toNs - m_strip.fromNs, 1));
}

double StripChart::yOf(double value) const {
    const double fraction = m_quantity == Quantity::Angle ? 0.5 + value / m_top / 2
                            : m_strip.isReplay            ? value / m_top
                                               : std::log(std::max(value, floorNs) / floorNs) /
                                                     std::log(m_top / floorNs);
    return m_area.bottom() - m_area.height() * fraction;
}

/// Scales the latency axis to include the worst stall in view.
void StripChart::fitScale() {
    if (m_quantity == Quantity::Angle) {
        m_top = 95;
        return;
    }
    std::int64_t worstNs = std::max<std::int64_t>(m_strip.limitNs, 1'000'000);
    for (const Strip::Curve& curve : m_strip.curves) {
        for (const PoleFrame& frame : curve.sequence->frames(curve.series)) {
            worstNs =
                std::max(worstNs, frame.atNs - curve.aheadNs >= m_strip.fromNs ? frame.lateNs : 0);
        }
    }
    const auto worst = static_cast<double>(worstNs);
    m_top =
        m_strip.isReplay ? worst * 1.15 : std::pow(10, std::ceil(std::log10(std::max(worst, 2e8))));
}

QPolygonF StripChart::pointsOf(const Strip::Curve& curve) const {
    const FrameSequence& sequence = *curve.sequence;
    const bool angle = m_quantity == Quantity::Angle;
    QPolygonF points;
    if (angle || m_strip.isReplay) { // these values also change between frames
        // Sample on a fixed grid, so that the line does not flicker as it scrolls.
        const std::int64_t stepNs =
            std::max<std::int64_t>((m_strip.toNs - m_strip.fromNs) / 600, 1);
        for (std::int64_t atNs = std::max<std::int64_t>(m_strip.fromNs / stepNs + 1, 0) * stepNs;
             atNs <= m_strip.nowNs; atNs += stepNs) {
            const Pose pose = sequence.poseAt(curve.series, atNs + curve.aheadNs);
            points.append({xOf(atNs), yOf(angle ? pose.state.angle * 180 / std::numbers::pi
                                                : static_cast<double>(pose.stalledNs))});
        }
        return points;
    }
    const std::int64_t cellNs = std::max<std::int64_t>((m_strip.toNs - m_strip.fromNs) / 300, 1);
    std::int64_t cell = -1;
    for (const PoleFrame& frame : sequence.frames(curve.series)) {
        const std::int64_t atNs = frame.atNs - curve.aheadNs;
        if (atNs < m_strip.fromNs || atNs > m_strip.nowNs) {
            continue;
        }
        const QPointF point(xOf(atNs), yOf(static_cast<double>(frame.lateNs)));
        if (std::exchange(cell, frame.atNs / cellNs) != frame.atNs / cellNs) {
            points.append(point);
        } else if (point.y() < points.back().y()) { // each cell keeps its worst
            points.back() = point;
        }
    }
    return points;
}

void StripChart::paintAxes(QPainter& painter, const Theme& theme) const {
    const double line = painter.fontMetrics().height();
    std::vector<double> ticks{-90, 0, 90};
    if (m_quantity == Quantity::Latency && m_strip.isReplay) {
        const double decade = std::pow(10, std::floor(std::log10(m_top)));
        ticks = {0, std::floor(m_top / decade) * decade};
    } else if (m_quantity == Quantity::Latency) {
        const int decades = qRound(std::log10(m_top / floorNs));
        ticks.clear();
        for (int i = 0; i <= decades; i += m_area.height() / decades < line * 1.2 ? 3 : 1) {
            ticks.push_back(floorNs * std::pow(10, i));
        }
    }
    for (const double tick : ticks) {
        painter.setPen(theme.grid);
        painter.drawLine(QLineF(m_area.left(), yOf(tick), m_area.right(), yOf(tick)));
        painter.setPen(theme.muted);
        painter.drawText(QRectF(0, yOf(tick) - line / 2, m_area.left() - 6, line),
                         Qt::AlignRight | Qt::AlignVCenter,
                         m_quantity == Quantity::Angle ? QString("%1°").arg(tick)
                                                       : latencyText(tick));
    }
    const QRectF head(m_area.left(), 0, m_area.width(), line * 1.2);
    const auto lengthNs = static_cast<double>(m_strip.toNs - m_strip.fromNs);
    painter.drawText(head, Qt::AlignRight | Qt::AlignVCenter,
                     m_strip.isReplay ? qs(roundedTime(lengthNs)) + " shown"
                                      : "last " + latencyText(lengthNs));
    painter.setPen(theme.text);
    painter.drawText(head, Qt::AlignLeft | Qt::AlignVCenter,
                     m_quantity == Quantity::Angle ? "Angle" : "Latency");
}

void StripChart::paintFalls(QPainter& painter, const Theme& theme) const {
    for (const Fall& fall : m_strip.falls) {
        if (m_strip.isReplay) {
            painter.fillRect(QRectF(QPointF(xOf(fall.stallEndNs - fall.stallNs), m_area.top()),
                                    QPointF(xOf(fall.stallEndNs), m_area.bottom())) &
                                 m_area,
                             withAlpha(theme.bad, 36));
        }
        if (fall.atNs >= m_strip.fromNs && fall.atNs <= m_strip.nowNs) {
            const double x = xOf(fall.atNs);
            const double size = painter.fontMetrics().height() * 0.33;
            painter.setPen(Qt::NoPen);
            painter.setBrush(m_strip.isReplay ? theme.bad : theme.seriesPen(fall.series).color());
            painter.drawPolygon(QPolygonF({{x - size, m_area.top()},
                                           {x + size, m_area.top()},
                                           {x, m_area.top() + 1.6 * size}}));
        }
    }
    if (m_strip.isReplay) {
        painter.setPen(theme.muted);
        painter.drawLine(
            QLineF(xOf(m_strip.nowNs), m_area.top(), xOf(m_strip.nowNs), m_area.bottom()));
    }
}

void StripChart::paintLimit(QPainter& painter, const Theme& theme) const {
    const double y = yOf(static_cast<double>(m_strip.limitNs));
    painter.setPen(QPen(theme.bad, 1.5, Qt::DashLine));
    painter.drawLine(QLineF(m_area.left(), y, m_area.right(), y));
    painter.drawText(QRectF(m_area.left(), 0, m_area.width(), painter.fontMetrics().height() * 1.2),
                     Qt::AlignCenter,
                     (m_area.width() > painter.fontMetrics().height() * 30
                          ? "╌ The longest stall that a pole always survives: "
                          : "╌ Limit: ") +
                         latencyText(static_cast<double>(m_strip.limitNs)));
}

void StripChart::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(rect(), theme.card);
    const QFontMetricsF metrics(font());
    m_area = QRectF(rect()).adjusted(
        metrics.horizontalAdvance(m_quantity == Quantity::Angle ? "-90°" : "100 ms") + 10,
        metrics.height() * 1.6, -8, -metrics.height() * 0.6);
    fitScale();
    paintAxes(painter, theme);
    painter.setRenderHint(QPainter::Antialiasing);
    paintFalls(painter, theme);
    for (std::size_t i = m_strip.curves.size(); i-- > 0;) {
        // Several thin lines side by side are much faster to draw than one wide line.
        const QPolygonF points = pointsOf(m_strip.curves[i]);
        painter.setPen(theme.seriesPen(m_strip.curves[i].colour));
        const double pixel = 1 / devicePixelRatioF();
        for (int pass = 0; pass * pixel < metrics.height() / 9; ++pass) {
            painter.drawPolyline(points.translated(pass * pixel * 0.6, pass * pixel * 0.8));
        }
    }
    if (m_quantity == Quantity::Latency && m_strip.limitNs > 0) {
        paintLimit(painter, theme);
    }
}

} // namespace latlab::app
