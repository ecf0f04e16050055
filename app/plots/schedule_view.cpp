#include "app/plots/schedule_view.h"

#include "app/widgets/widgets.h"
#include <QHelpEvent>
#include <QToolTip>
#include <cmath>

namespace latlab::app {

ScheduleView::ScheduleView() {
    setObjectName("schedule");
    setAccessibleName("The schedule: what each CPU and thread did");
    setMinimumSize(240, 110);
    setFocusPolicy(Qt::StrongFocus);
    setCursor(Qt::OpenHandCursor);
}

void ScheduleView::showSpike(const Run& run, const Spike& spike, const Explanation& explanation) {
    const std::pair key(spike.series, spike.atNs);
    const auto kept = std::exchange(m_shown, key) == key ? zoom() : std::nullopt;
    m_picture.emplace(run, spike, explanation);
    m_picture->range = kept.value_or(m_picture->range);
    update();
    emit zoomChanged();
}

std::optional<SchedulePicture::Range> ScheduleView::zoom() const {
    return m_picture && m_picture->range != m_picture->usualRange()
               ? std::optional(m_picture->range)
               : std::nullopt;
}

void ScheduleView::resetZoom() {
    if (m_picture) {
        m_picture->range = m_picture->usualRange();
        update();
        emit zoomChanged();
    }
}

void ScheduleView::change(double factor, double about, double shift) {
    constexpr double leastNs = 1000;
    SchedulePicture::Range& range = m_picture.value().range;
    const SchedulePicture::Range whole = m_picture->wholeRange();
    const double size = std::min(std::max(range.size() * factor, leastNs), whole.size());
    const double from = about - (about - range.from) * size / range.size() + shift * size;
    range.from = std::max(std::min(from, whole.to - size), whole.from);
    range.to = range.from + size;
    update();
    emit zoomChanged();
}

void ScheduleView::wheelEvent(QWheelEvent* event) {
    const QPoint turn = event->angleDelta();
    const bool pans =
        event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y());
    if (m_picture) {
        change(pans ? 1 : std::pow(0.75, turn.y() / 120.0),
               m_picture->timeAt(event->position().x()),
               pans ? (turn.x() + turn.y()) / -1200.0 : 0);
    }
}

void ScheduleView::mousePressEvent(QMouseEvent* event) {
    m_draggedFrom = event->position().x();
}

void ScheduleView::mouseMoveEvent(QMouseEvent* event) {
    const double from = std::exchange(m_draggedFrom, event->position().x());
    if (m_picture) {
        change(1, 0,
               (m_picture->timeAt(from) - m_picture->timeAt(m_draggedFrom)) /
                   m_picture->range.size());
    }
}

void ScheduleView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Home) {
        resetZoom();
    } else if (m_picture && (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)) {
        change(key == Qt::Key_Minus ? 2 : 0.5, (m_picture->range.from + m_picture->range.to) / 2,
               0);
    } else if (m_picture && (key == Qt::Key_Left || key == Qt::Key_Right)) {
        change(1, 0, key == Qt::Key_Left ? -0.2 : 0.2);
    } else {
        QWidget::keyPressEvent(event);
    }
}

bool ScheduleView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && m_picture) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = m_picture->textAt(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : tip(text.toStdString()),
                           this);
        return true;
    }
    return QWidget::event(event);
}

void ScheduleView::paintEvent(QPaintEvent* /*event*/) {
    if (m_picture) {
        QPainter painter(this);
        m_picture->paint(painter, rect(), Theme::current());
        setAccessibleDescription(m_picture->titles().join('\n'));
    }
}

} // namespace latlab::app
