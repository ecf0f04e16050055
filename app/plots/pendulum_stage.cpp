#include "app/plots/pendulum_stage.h"

#include "app/widgets/widgets.h"
#include "core/util/wording.h"

#include <QPainter>
#include <numbers>

namespace latlab::app {
namespace {

// In the units of the model, with the pivot at the origin and y growing downwards.
constexpr double cartHalfWidth = 0.36;
constexpr double railY = 0.36;
constexpr double sceneHalfWidth = 1.5;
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

/// Always in the same unit, so that the better pendulum never shows the larger number.
QString inMilliseconds(std::int64_t ns) {
    return qs(fixedText(static_cast<double>(ns) / 1e6, ns < 1'000'000    ? 2
                                                       : ns < 10'000'000 ? 1
                                                                         : 0) +
              " ms");
}

class StagePainter {
public:
    StagePainter(QPainter& painter, const QSizeF& size, const StagePicture& picture,
                 const Theme& theme)
        : m_painter(painter), m_size(size), m_picture(picture), m_theme(theme),
          m_unit(std::clamp(std::min(size.width() / 28, size.height() / 21), 9.0, 60.0)),
          m_colour(theme.seriesPen(picture.colour).color()) {}

    void paint() {
        const double top = (m_picture.detail.isEmpty() && !m_picture.falls ? 2.4 : 4.2) * m_unit;
        const QRectF middle(0, top, m_size.width(), m_size.height() - top - 4.2 * m_unit);
        const QRectF rig = middle.adjusted(m_unit / 2, 0, -5.4 * m_unit, 0);
        paintRig(rig);
        paintGauge(middle.adjusted(middle.width() - 2.7 * m_unit, 0.5 * m_unit, -0.5 * m_unit, 0));
        paintTexts();
        if (!m_picture.alarm.isEmpty()) {
            paintAlarm(rig);
        }
    }

private:
    QFontMetricsF useFont(double scale, bool bold) {
        QFont font = m_painter.font();
        font.setPixelSize(qRound(m_unit * scale));
        font.setBold(bold);
        m_painter.setFont(font);
        return QFontMetricsF(font);
    }

    /// The top and the scale are in units, and so is the room that is left free at the right.
    void write(double top, Qt::Alignment align, const QString& text, double scale,
               const QColor& colour, double free = 0) {
        const QRectF box(m_unit / 2, top * m_unit, m_size.width() - (1 + free) * m_unit,
                         1.25 * scale * m_unit);
        const QFontMetricsF metrics = useFont(scale, colour != m_theme.muted);
        m_painter.setPen(colour);
        m_painter.drawText(box, static_cast<int>(align | Qt::AlignVCenter),
                           metrics.elidedText(text, Qt::ElideRight, box.width()));
    }

    [[nodiscard]] bool isLate() const {
        return m_picture.latencyNs.value_or(0) > m_picture.limitNs;
    }

    void paintTexts() {
        const double bottom = m_size.height() / m_unit;
        write(0.1, Qt::AlignLeft, m_picture.title, 1.55,
              m_theme.dark ? m_colour : m_colour.darker(125), m_picture.falls ? 3.6 : 0);
        write(1.9, Qt::AlignLeft, m_picture.detail, 1.1, m_theme.muted, m_picture.falls ? 3.6 : 0);
        if (const auto falls = m_picture.falls) {
            write(-0.2, Qt::AlignRight, QString::number(*falls), 2.7,
                  *falls > 0 ? m_theme.bad : m_theme.text);
            write(3.15, Qt::AlignRight, m_picture.fallsLabel, 1.1, m_theme.muted);
        }
        if (m_picture.latencyNs) {
            write(bottom - 4.3, Qt::AlignRight, inMilliseconds(*m_picture.latencyNs), 2.5,
                  isLate() ? m_theme.bad : m_theme.good);
            write(bottom - 1.4, Qt::AlignRight, m_picture.latencyLabel, 1.1, m_theme.muted);
        }
        if (m_picture.maxNs) {
            write(bottom - 3.2, Qt::AlignLeft, inMilliseconds(*m_picture.maxNs), 1.5, m_theme.text);
            write(bottom - 1.4, Qt::AlignLeft, m_picture.maxLabel, 1.1, m_theme.muted);
        }
    }

    /// The scale is linear, and ends at four times the limit.
    void paintGauge(const QRectF& tube) {
        const double fraction =
            static_cast<double>(m_picture.latencyNs.value_or(0)) /
            static_cast<double>(std::max<std::int64_t>(4 * m_picture.limitNs, 1));
        m_painter.fillRect(tube, faded(m_theme.text, 0.09));
        if (m_picture.latencyNs) {
            const double height = std::clamp(fraction * tube.height(), 0.25 * m_unit,
                                             std::max(tube.height(), m_unit));
            m_painter.fillRect(tube.adjusted(0, tube.height() - height, 0, 0),
                               isLate() ? m_theme.bad : m_theme.good);
        }
        if (m_picture.limitNs == 0) { // the settings are wrong
            return;
        }
        const double y = tube.bottom() - tube.height() / 4;
        m_painter.fillRect(QRectF(tube.left() - 0.4 * m_unit, y - 0.1 * m_unit,
                                  tube.width() + 0.7 * m_unit, 0.2 * m_unit),
                           m_theme.text);
        const double top = y / m_unit;
        write(top - 2.6, Qt::AlignRight, "limit", 1.1, m_theme.muted, 2.5);
        write(top - 1.4, Qt::AlignRight, qs(exactTime(Nanoseconds(m_picture.limitNs))), 1.1,
              m_theme.text, 2.5);
    }

    void paintAlarm(const QRectF& area) {
        double scale = 1.15;
        while (scale > 0.7 &&
               useFont(scale, true).horizontalAdvance(m_picture.alarm) + m_unit > area.width()) {
            scale -= 0.1;
        }
        QRectF pill(0, 0, useFont(scale, true).horizontalAdvance(m_picture.alarm) + m_unit * 1.4,
                    m_unit * 2);
        pill.moveCenter({area.center().x(), area.top() + m_unit * 1.2});
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(m_theme.bad);
        m_painter.drawRoundedRect(pill, pill.height() / 2, pill.height() / 2);
        m_painter.setPen(m_theme.card);
        m_painter.drawText(pill, Qt::AlignCenter, m_picture.alarm);
    }

    void paintRig(const QRectF& area) {
        const double scale = std::min(area.width() / (2 * sceneHalfWidth),
                                      (area.height() - 1.6 * m_unit) / (sceneBottom - sceneTop));
        const PoleState& state = m_picture.pose.state;
        const QColor colour = state.isDown() ? m_theme.bad : m_colour;
        m_painter.save();
        m_painter.setClipRect(area);
        m_painter.translate(area.center().x(), area.bottom() - scale * sceneBottom);
        m_painter.scale(scale, scale);
        // The view follows a cart or a pole that would leave it.
        const double tip = state.position + (CartPole::poleLength + 0.1) * std::sin(state.angle);
        const double inView = area.width() / scale / 2;
        const double least = -inView - std::min(tip, state.position - 0.8);
        const double most = inView - std::max(tip, state.position + 0.8);
        m_painter.translate(std::max(least, std::min(0.0, most)), 0);
        m_painter.setPen(QPen(m_theme.line, 0.008, Qt::DashLine));
        m_painter.drawLine(QLineF(state.position, 0, state.position, sceneTop));
        m_painter.setPen(Qt::NoPen);
        paintTrack(m_painter, m_theme);
        double opacity = 0;
        for (const PoleState& earlier : m_picture.trail) {
            opacity += 0.05;
            if (std::abs(earlier.angle - state.angle) > 0.04 &&
                earlier.isDown() == state.isDown()) {
                paintPole(m_painter, earlier, faded(colour, opacity));
            }
        }
        paintCart(m_painter, m_theme, state.position);
        if (m_picture.pose.stalledNs > 0 && !m_picture.alarm.isEmpty() && !state.isDown()) {
            paintPush(m_painter, state, m_theme.bad);
        }
        paintPole(m_painter, state, colour);
        m_painter.setBrush(colour);
        m_painter.drawEllipse(QPointF(state.position, 0), 0.085, 0.085);
        m_painter.setBrush(m_theme.card);
        m_painter.drawEllipse(QPointF(state.position, 0), 0.032, 0.032);
        m_painter.restore();
    }

    QPainter& m_painter;
    QSizeF m_size;
    const StagePicture& m_picture;
    const Theme& m_theme;
    double m_unit;
    QColor m_colour;
};

} // namespace

void paintStage(QPainter& painter, const QRectF& area, const StagePicture& picture,
                const Theme& theme) {
    painter.save();
    painter.translate(area.topLeft());
    painter.setRenderHint(QPainter::Antialiasing);
    StagePainter(painter, area.size(), picture, theme).paint();
    painter.restore();
}

Stage::Stage(std::size_t position) {
    setObjectName(position == 0 ? "stageA" : "stageB");
    setMinimumSize(240, 190);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Stage::showPicture(StagePicture picture) {
    m_picture = std::move(picture);
    setAccessibleName(m_picture.title + ", " + m_picture.detail);
    update();
}

void Stage::paintEvent(QPaintEvent* /*event*/) {
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(rect(), theme.card);
    paintStage(painter, rect(), m_picture, theme);
}

} // namespace latlab::app
