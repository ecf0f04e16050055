#include "app/plots/time_zoom.h"

namespace latlab::app {

TimeZoom::TimeZoom(QCustomPlot* plot) : m_plot(plot) {
    plot->installEventFilter(this);
}

QCPRange TimeZoom::within(double whole, double least) {
    m_whole = whole;
    m_least = least;
    return m_view ? m_view->bounded(0, whole) : QCPRange(0, whole);
}

void TimeZoom::reset() {
    if (std::exchange(m_view, std::nullopt)) {
        emit changed();
    }
}

void TimeZoom::scale(double factor, double about) {
    const QCPRange now = m_plot->xAxis->range();
    const double size = std::max(now.size() * factor, m_least);
    if (size >= m_whole) {
        return reset();
    }
    const double lower = about - (about - now.lower) * size / now.size();
    m_view = QCPRange(lower, lower + size).bounded(0, m_whole);
    emit changed();
}

void TimeZoom::pan(double seconds) {
    if (m_view) {
        m_view = (*m_view + seconds).bounded(0, m_whole);
        emit changed();
    }
}

bool TimeZoom::takeKey(int key) {
    const QCPRange now = m_plot->xAxis->range();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        scale(key == Qt::Key_Minus ? 2 : 0.5, now.center());
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        pan(now.size() * (key == Qt::Key_PageUp ? -0.5 : 0.5));
    } else if (key == Qt::Key_Home) {
        reset();
    } else {
        return false;
    }
    return true;
}

bool TimeZoom::eventFilter(QObject* /*watched*/, QEvent* event) {
    const QCPAxis& time = *m_plot->xAxis;
    if (event->type() == QEvent::KeyPress) {
        return takeKey(static_cast<QKeyEvent*>(event)->key());
    }
    if (event->type() == QEvent::Wheel) {
        const auto* wheel = static_cast<QWheelEvent*>(event);
        const QPoint turn = wheel->angleDelta();
        if (wheel->modifiers().testFlag(Qt::ShiftModifier) ||
            std::abs(turn.x()) > std::abs(turn.y())) {
            pan(time.range().size() * (turn.x() + turn.y()) / -1200.0);
        } else {
            scale(std::pow(0.75, turn.y() / 120.0), time.pixelToCoord(wheel->position().x()));
        }
        return true;
    }
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr || (mouse->buttons() & (Qt::RightButton | Qt::MiddleButton)) == 0) {
        return false;
    }
    const int x = mouse->pos().x();
    if (const int from = std::exchange(m_draggedFrom, x); event->type() == QEvent::MouseMove) {
        pan(time.pixelToCoord(from) - time.pixelToCoord(x));
    }
    return true;
}

} // namespace latlab::app
