#include "app/plots/pendulum_stage.h"

#include <QPainter>
#include <numbers>

namespace latlab::app {
namespace {

// In the units of the model, with the pivot at the origin and y growing downwards.
constexpr double cartHalfWidth = 0.36;
constexpr double railY = 0.36;
constexpr double sceneHalfWidth = CartPole::trackEnd + cartHalfWidth + 0.2;
constexpr double sceneTop = -CartPole::poleLength - 0.14;
constexpr double sceneBottom = railY + 0.14;

QColor faded(QColor colour, double opacity) {
    colour.setAlphaF(static_cast<float>(opacity));
    return colour;
}

void paintTrack(QPainter& painter, const Theme& theme) {
    constexpr double end = CartPole::trackEnd + cartHalfWidth;
    painter.setBrush(faded(theme.text, 0.2));
    painter.drawRoundedRect(QRectF(-end - 0.14, railY, 2 * end + 0.28, 0.06), 0.03, 0.03);
    for (int mark = -8; mark <= 8; ++mark) {
        painter.drawRect(
            QRectF(mark * 0.25 - 0.005, railY + 0.085, 0.01, mark % 4 == 0 ? 0.07 : 0.035));
    }
    painter.setBrush(faded(theme.text, 0.35));
    for (const double left : {-end - 0.1, end}) {
        painter.drawRoundedRect(QRectF(left, 0.04, 0.1, railY - 0.04), 0.03, 0.03);
    }
}

void paintPole(QPainter& painter, const PoleState& state, const QColor& colour) {
    painter.save();
    painter.translate(state.position, 0);
    painter.rotate(state.angle * 180 / std::numbers::pi);
    painter.setBrush(colour);
    painter.drawRoundedRect(
        QRectF(-0.045, -CartPole::poleLength, 0.09, CartPole::poleLength + 0.045), 0.045, 0.045);
    painter.restore();
}

void paintCart(QPainter& painter, const Theme& theme, double position) {
    constexpr double wheel = 0.095;
    QLinearGradient body(0, 0, 0, 0.25);
    body.setColorAt(0, theme.dark ? QColor(0xaab3c0) : QColor(0x5b6675));
    body.setColorAt(1, theme.dark ? QColor(0x7d8795) : QColor(0x39424e));
    painter.setBrush(body);
    painter.drawRoundedRect(QRectF(position - cartHalfWidth, 0.03, 2 * cartHalfWidth, 0.23), 0.06,
                            0.06);
    for (const double side : {-0.21, 0.21}) {
        const QPointF hub(position + side, railY - wheel);
        painter.setBrush(theme.card);
        painter.drawEllipse(hub, wheel + 0.012, wheel);
        painter.setBrush(theme.text);
        painter.drawEllipse(hub, wheel - 0.008, wheel - 0.008);
        painter.setBrush(theme.card);
        painter.drawEllipse(hub + QPointF(std::sin(position / wheel), -std::cos(position / wheel)) *
                                      0.045,
                            0.018, 0.018);
    }
}

/// Draws the last motor command, which stays in effect during a stall.
void paintPush(QPainter& painter, const PoleState& state, const QColor& colour) {
    const double way = state.command < 0 ? -1 : 1;
    const auto at = [&](double along, double y) {
        return QPointF(state.position + way * (cartHalfWidth + 0.05 + along), 0.145 + y);
    };
    painter.setBrush(colour);
    painter.drawPolygon(QPolygonF({at(0, -0.03), at(0.25, -0.03), at(0.25, -0.09), at(0.4, 0),
                                   at(0.25, 0.09), at(0.25, 0.03), at(0, 0.03)}));
}

} // namespace

Stage::Stage(std::size_t series) {
    setObjectName(series == 0 ? "stageA" : "stageB");
    setMinimumSize(240, 170);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Stage::showScene(Scene scene) {
    m_scene = std::move(scene);
    setAccessibleName(m_scene.title + ", " + m_scene.detail);
    update();
}

double Stage::unit() const {
    return std::clamp(std::min(width() / 38.0, height() / 21.0), 11.0, 60.0);
}

QFont Stage::sized(double scale, bool bold) const {
    QFont scaled = font();
    scaled.setPixelSize(qRound(unit() * scale));
    scaled.setBold(bold);
    return scaled;
}

void Stage::paintTexts(QPainter& painter, const Theme& theme) const {
    const double u = unit();
    const auto write = [&](const QRectF& box, int align, const QString& text, const QFont& font,
                           const QColor& colour) {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(box, align | Qt::AlignVCenter,
                         QFontMetricsF(font).elidedText(text, Qt::ElideRight, box.width()));
    };
    const double left = u * 0.5;
    const double room = width() - u;
    write({left, 0, room - 5 * u, 2 * u}, Qt::AlignLeft, m_scene.title, sized(1.45, true),
          theme.seriesPen(m_scene.colour).color());
    write({left, 1.9 * u, room - 3 * u, 1.3 * u}, Qt::AlignLeft, m_scene.detail, sized(1.05),
          theme.muted);
    if (m_scene.statistics.empty()) {
        return;
    }
    const auto& [lastName, lastValue] = m_scene.statistics.back();
    write({left, 0, room, 2.9 * u}, Qt::AlignRight, lastValue, sized(2.7, true),
          m_scene.hasFallen ? theme.bad : theme.text);
    write({left, 3 * u, room, 1.3 * u}, Qt::AlignRight, lastName, sized(1.05), theme.muted);
    const double cell =
        room / static_cast<double>(std::max<std::size_t>(m_scene.statistics.size() - 1, 1));
    for (std::size_t i = 0; i + 1 < m_scene.statistics.size(); ++i) {
        const QRectF box(left + cell * static_cast<double>(i), height() - 3 * u, cell, 1.7 * u);
        write(box, Qt::AlignHCenter, m_scene.statistics[i].second, sized(1.35, true), theme.text);
        write({box.bottomLeft(), QSizeF(cell, 1.3 * u)}, Qt::AlignHCenter,
              m_scene.statistics[i].first, sized(1.05), theme.muted);
    }
}

void Stage::paintAlarm(QPainter& painter, const Theme& theme, const QRectF& area) const {
    painter.setFont(sized(1, true));
    QRectF pill(0, 0, painter.fontMetrics().horizontalAdvance(m_scene.alarm) + unit() * 1.6,
                unit() * 1.8);
    pill.moveCenter({area.center().x(), area.top() + unit() * 2.1});
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.bad);
    painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2);
    painter.setPen(theme.card);
    painter.drawText(pill, Qt::AlignCenter, m_scene.alarm);
}

void Stage::paintRig(QPainter& painter, const Theme& theme, const QRectF& area) const {
    const double scale =
        std::min(area.width() / (2 * sceneHalfWidth), area.height() / (sceneBottom - sceneTop));
    const PoleState& state = m_scene.pose.state;
    const QColor colour = state.isDown() ? theme.bad : theme.seriesPen(m_scene.colour).color();
    painter.save();
    painter.translate(area.center().x(), area.center().y() - scale * (sceneTop + sceneBottom) / 2);
    painter.scale(scale, scale);
    // The view follows a pole that falls beyond the end of the track.
    const double tip = state.position + (CartPole::poleLength + 0.1) * std::sin(state.angle);
    const double inView = area.width() / scale / 2;
    painter.translate(std::clamp(tip, -inView, inView) - tip, 0);
    painter.setPen(QPen(theme.line, 0, Qt::DashLine));
    painter.drawLine(QLineF(state.position, 0, state.position, sceneTop));
    painter.setPen(Qt::NoPen);
    paintTrack(painter, theme);
    double opacity = 0;
    for (const PoleState& earlier : m_scene.trail) {
        opacity += 0.05;
        if (std::abs(earlier.angle - state.angle) > 0.04 && earlier.isDown() == state.isDown()) {
            paintPole(painter, earlier, faded(colour, opacity));
        }
    }
    paintCart(painter, theme, state.position);
    if (!m_scene.alarm.isEmpty() && !state.isDown()) {
        paintPush(painter, state, theme.bad);
    }
    paintPole(painter, state, colour);

    painter.setBrush(colour);
    painter.drawEllipse(QPointF(state.position, 0), 0.085, 0.085);
    painter.setBrush(theme.card);
    painter.drawEllipse(QPointF(state.position, 0), 0.032, 0.032);
    painter.restore();
}

void Stage::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(rect(), theme.card);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF area = QRectF(rect()).adjusted(0, 3.2 * unit(), 0, -3.2 * unit());
    paintRig(painter, theme, area);
    paintTexts(painter, theme);
    if (!m_scene.alarm.isEmpty()) {
        paintAlarm(painter, theme, area);
    }
}

} // namespace latlab::app
