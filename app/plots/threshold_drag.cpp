#include "app/plots/threshold_drag.h"

namespace latlab::app {

ThresholdDrag::ThresholdDrag(QCustomPlot* plot, std::function<std::vector<Nanoseconds>()> handles,
                             std::function<void(Nanoseconds)> moved)
    : QObject(plot), m_plot(plot), m_handles(std::move(handles)), m_moved(std::move(moved)) {
    plot->installEventFilter(this);
}

bool ThresholdDrag::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr) {
        return false;
    }
    const QCPAxis& axis = *m_plot->xAxis;
    const bool isOnLine = std::ranges::any_of(m_handles(), [&](Nanoseconds handle) {
        return std::abs(axis.coordToPixel(static_cast<double>(handle.count())) -
                        mouse->position().x()) < 6;
    });
    m_plot->setCursor(isOnLine || m_isDragging ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (event->type() == QEvent::MouseButtonPress) {
        m_isDragging = isOnLine || mouse->button() == Qt::RightButton;
    }
    if (!m_isDragging) {
        return false;
    }
    m_isDragging = event->type() != QEvent::MouseButtonRelease;
    const double ns =
        std::clamp(axis.pixelToCoord(mouse->position().x()), std::max(axis.range().lower, 1.0),
                   std::max(axis.range().upper, 1.0));
    QEvent leave(QEvent::Leave); // or the read-out's line would stay beside this one
    QCoreApplication::sendEvent(m_plot, &leave);
    m_moved(parseTime(roundedTime(ns)));
    return true;
}

} // namespace latlab::app
