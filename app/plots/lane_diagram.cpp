#include "app/plots/lane_diagram.h"

#include "app/plots/run_plot.h"
#include "app/widgets/widgets.h"
#include "core/text/spike_text.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace latlab::app {
namespace {

QColor laneColour(Lane::Kind kind, const Theme& theme) {
    switch (kind) {
    case Lane::Kind::Irqs:
        return blameColour(Blame::Irq, theme);
    case Lane::Kind::Softirqs:
        return blameColour(Blame::Softirq, theme);
    case Lane::Kind::Task:
        return blameColour(Blame::Task, theme);
    case Lane::Kind::Waiter:
        return blameColour(Blame::Own, theme);
    default:
        return theme.line;
    }
}

QString laneTitle(const Lane& lane) {
    const std::string priority = lane.task.priorityText();
    return qs(lane.title + (priority.empty() ? "" : " · " + priority));
}

/// A step of 1, 2 or 5 times a power of ten that divides the length into at most `steps` parts.
std::int64_t stepFor(std::int64_t lengthNs, int steps) {
    for (std::int64_t decade = 1;; decade *= 10) {
        for (const int factor : {1, 2, 5}) {
            if (lengthNs / (decade * factor) < steps) {
                return decade * factor;
            }
        }
    }
}

} // namespace

QColor blameColour(Blame blame, const Theme& theme) {
    constexpr std::array<std::size_t, 7> pens{1, 5, 3, 4, 5, 2, 6};
    return blame == Blame::IrqsOff ? theme.bad
           : blame < Blame::TimerLate
               ? theme.seriesPen(pens.at(static_cast<std::size_t>(blame))).color()
           : blame == Blame::Own ? theme.seriesPen(0).color()
                                 : QColor(0x98a0ab);
}

LanePicture::LanePicture(const Spike& spike, Explanation explanation)
    : m_startNs(spike.startNs()), m_endNs(spike.atNs),
      m_fromNs(m_startNs - spike.latencyNs / 8 - 1), m_toNs(m_endNs + spike.latencyNs / 12 + 1),
      m_explanation(std::move(explanation)),
      m_lanes(spike.task != 0 ? lanesOf(spike, m_fromNs, m_toNs) : std::vector<Lane>()) {
    // Events that were lost before the spike began do not matter, so hide their lane.
    std::erase_if(m_lanes, [this](const Lane& lane) {
        return lane.kind == Lane::Kind::Lost && !m_explanation.lostEvents;
    });
    for (const TraceEvent& event : spike.events) {
        if (event.kind == TraceEvent::Kind::Waking && event.id == spike.task && !m_wokenNs &&
            event.atNs >= m_startNs - spike.latencyNs / 50 && event.atNs <= m_endNs) {
            m_wokenNs = event.atNs;
        }
    }
}

double LanePicture::xOf(std::int64_t ns) const {
    return m_plot.left() + m_plot.width() * static_cast<double>(ns - m_fromNs) /
                               static_cast<double>(m_toNs - m_fromNs);
}

/// The tasks that ran least share a lane.
std::vector<Lane> LanePicture::lanesThatFit(int rows) const {
    std::vector<Lane> lanes = m_lanes;
    const auto tasks = std::ranges::equal_range(lanes, Lane::Kind::Task, {}, &Lane::kind);
    const std::ptrdiff_t shared = std::min(std::ssize(lanes) - rows + 1, std::ssize(tasks) - 1);
    if (shared > 1) {
        Lane others{Lane::Kind::Task, std::to_string(shared) + " other tasks"};
        for (auto lane = tasks.end() - shared; lane != tasks.end(); ++lane) {
            std::ranges::copy(lane->bars, std::back_inserter(others.bars));
        }
        lanes.insert(lanes.erase(tasks.end() - shared, tasks.end()), std::move(others));
    }
    return lanes;
}

void LanePicture::paintBar(QPainter& painter, const QRectF& row, const LaneBar& bar,
                           const QColor& colour, bool labelled) {
    const double left = xOf(bar.startNs);
    const QRectF box(left, row.top(), std::max(xOf(bar.endNs) - left, 1.5), row.height());
    const QString name = qs(bar.name);
    const QString length = qs(roundedTime(static_cast<double>(bar.endNs - bar.startNs)));
    painter.fillRect(box, colour);
    m_painted.emplace_back(box.adjusted(-2, 0, 2, 0), name + ": " + length);
    for (const QString& text : {QString(name + " · " + length), name}) {
        if (labelled && painter.fontMetrics().horizontalAdvance(text) + 8 < box.width()) {
            painter.setPen(qGray(colour.rgb()) > 140 ? QColor(0x14171c) : Qt::white);
            painter.drawText(box, Qt::AlignCenter, text);
            break;
        }
    }
}

void LanePicture::paintLane(QPainter& painter, const QRectF& row, const Lane& lane,
                            const Theme& theme) {
    const QColor colour = laneColour(lane.kind, theme);
    painter.fillRect(row, withAlpha(theme.muted, 14));
    if (lane.kind == Lane::Kind::Waiter && m_wokenNs) {
        const QPointF woken(xOf(*m_wokenNs), row.center().y());
        const QRectF wait(woken.x(), row.top(), xOf(m_endNs) - woken.x(), row.height());
        painter.setPen(QPen(colour, 1.5, Qt::DotLine));
        painter.drawLine(woken, QPointF(wait.right(), woken.y()));
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawPolygon(
            QPolygonF({woken + QPointF(0, -5), woken + QPointF(8, 0), woken + QPointF(0, 5)}));
        m_painted.emplace_back(wait, "Woken, and waiting for the CPU");
        if (const QString text = " woken, and waiting ";
            painter.fontMetrics().horizontalAdvance(text) + 40 < wait.width()) {
            painter.setPen(theme.muted);
            painter.fillRect(painter.boundingRect(wait, Qt::AlignCenter, text), theme.card);
            painter.drawText(wait, Qt::AlignCenter, text);
        }
    }
    for (const LaneBar& bar : lane.bars) {
        paintBar(painter, row, bar, colour, bar.name != lane.title);
    }
}

void LanePicture::paintScale(QPainter& painter, const QRectF& rows, const Theme& theme) const {
    const int line = painter.fontMetrics().height();
    const auto label = [&](double x, double y, const QString& text) {
        x = std::min(x, rows.right() + 4 - painter.fontMetrics().horizontalAdvance(text) / 2.0);
        painter.drawText(QRectF(x - 60, y, 120, line), Qt::AlignCenter, text);
    };
    const std::int64_t stepNs =
        stepFor(m_toNs - m_startNs, std::max(static_cast<int>(rows.width()) / line / 5, 2));
    painter.setPen(QPen(theme.muted, 1));
    for (std::int64_t ns = 0; m_startNs + ns < m_toNs; ns += stepNs) {
        const double x = xOf(m_startNs + ns);
        painter.drawLine(QPointF(x, rows.bottom()), QPointF(x, rows.bottom() + 4));
        label(x, rows.bottom() + 5, latencyLabel(static_cast<double>(ns)));
    }
    for (const auto& [ns, text] : {std::pair(m_startNs, "start"), {m_endNs, "end"}}) {
        painter.setPen(QPen(theme.text, 1, Qt::DashLine));
        painter.drawLine(QPointF(xOf(ns), rows.top() - 2), QPointF(xOf(ns), rows.bottom()));
        label(xOf(ns), rows.top() - line - 2, text);
    }
}

void LanePicture::paint(QPainter& painter, const QRect& area, const Theme& theme) {
    const QFontMetrics metrics = painter.fontMetrics();
    const int line = metrics.height();
    const int room = area.height() - 2 * line - 16;
    const std::vector<Lane> lanes = lanesThatFit(std::max(room / (line + 3) - 1, 1));
    int titleWidth = metrics.horizontalAdvance("The spike");
    for (const Lane& lane : lanes) {
        titleWidth = std::max(titleWidth, metrics.horizontalAdvance(laneTitle(lane)));
    }
    titleWidth = std::min(titleWidth + 2, area.width() / 3);
    const double pitch = std::min(room / static_cast<double>(lanes.size() + 1), line * 3.4);
    const double gap = std::max(pitch / 6, 2.0);
    m_plot = QRectF(area).adjusted(titleWidth + 10, line + 4, -6, 0);
    m_painted.clear();
    QRectF row(m_plot.topLeft(), QSizeF(m_plot.width(), pitch - gap));
    const auto paintTitle = [&](const QString& title, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(QRectF(area.left(), row.top() - 4, titleWidth, row.height() + 8),
                         Qt::AlignRight | Qt::AlignVCenter,
                         metrics.elidedText(title, Qt::ElideMiddle, titleWidth));
    };
    painter.setRenderHint(QPainter::Antialiasing);
    paintTitle("The spike", theme.text);
    std::int64_t atNs = m_startNs;
    for (const SpikePart& part : m_explanation.course) {
        paintBar(painter, row, {atNs, atNs + part.ns, partText(part)},
                 blameColour(part.blame, theme), true);
        atNs += part.ns;
    }
    row.translate(0, 5);
    for (const Lane& lane : lanes) {
        row.translate(0, pitch);
        paintTitle(laneTitle(lane), lane.kind == Lane::Kind::Waiter ? theme.text : theme.muted);
        paintLane(painter, row, lane, theme);
    }
    paintScale(painter, {m_plot.topLeft(), row.bottomRight() + QPointF(0, 2)}, theme);
}

QString LanePicture::textAt(const QPoint& point) const {
    const auto found = std::find_if(m_painted.rbegin(), m_painted.rend(),
                                    [&](const auto& bar) { return bar.first.contains(point); });
    return found == m_painted.rend() ? QString() : found->second;
}

LaneDiagram::LaneDiagram() {
    setObjectName("lanes");
    setAccessibleName("What the CPU did during the spike");
    setMinimumSize(240, 110);
}

void LaneDiagram::showSpike(const Spike& spike, const Explanation& explanation) {
    QStringList titles;
    std::ranges::transform(m_picture.emplace(spike, explanation).lanes(),
                           std::back_inserter(titles), laneTitle);
    setAccessibleDescription(titles.join('\n'));
    update();
}

bool LaneDiagram::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && m_picture) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = m_picture->textAt(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : tip(text.toStdString()),
                           this);
        return true;
    }
    return QWidget::event(event);
}

void LaneDiagram::paintEvent(QPaintEvent* /*event*/) {
    if (m_picture) {
        QPainter painter(this);
        m_picture->paint(painter, rect(), Theme::current());
    }
}

} // namespace latlab::app
