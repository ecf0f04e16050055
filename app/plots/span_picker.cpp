#include "app/plots/span_picker.h"

#include "app/widgets/widgets.h"
#include "core/analysis/statistics.h"

namespace latlab::app {
namespace {

/// A recording reports only once a second.
std::int64_t sliceOf(const Run& run) {
    return std::max<std::int64_t>(
        sliceWidthNs(run.elapsedNs),
        run.plan.traits().sampling == Sampling::Recorded || run.followsProgram() ? 1'000'000'000
                                                                                 : 0);
}

} // namespace

SpanPicker::SpanPicker(QCustomPlot* timeline, std::function<void(std::optional<TimeSpan>)> chosen)
    : QObject(timeline), m_plot(timeline), m_chosen(std::move(chosen)),
      m_band(new QCPItemRect(timeline)), m_label(new QCPItemText(timeline)) {
    timeline->installEventFilter(this);
    timeline->setFocusPolicy(Qt::StrongFocus);
    timeline->setCursor(Qt::IBeamCursor);
    for (QCPItemPosition* position : {m_band->topLeft, m_band->bottomRight, m_label->position}) {
        position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    }
    m_label->setFont(timeline->font());
    m_label->setPadding({4, 0, 4, 0});
    for (QCPAbstractItem* item : std::initializer_list<QCPAbstractItem*>{m_band, m_label}) {
        item->setLayer("overlay");
        item->setVisible(false);
    }
}

void SpanPicker::follow(std::shared_ptr<const Run> run) {
    const bool another = m_run && m_run->uuid != run->uuid;
    m_run = std::move(run);
    if (another) {
        show(std::nullopt);
    }
}

void SpanPicker::clear() {
    show(std::nullopt);
    m_chosen(std::nullopt);
}

void SpanPicker::show(std::optional<TimeSpan> span) {
    m_span = span;
    m_band->setVisible(span.has_value());
    m_label->setVisible(span.has_value());
    const Theme theme = Theme::current();
    const double start = span ? static_cast<double>(span->startNs) / 1e9 : 0;
    const double end = span ? static_cast<double>(span->endNs) / 1e9 : 0;
    // A notch for each slice, where they are wide enough to be told apart.
    const double width = static_cast<double>(m_run ? sliceOf(*m_run) : sliceWidthNs(0)) / 1e9;
    // During a detached run, the target may have merged slices into wider ones.
    const bool even =
        !span || std::ranges::none_of(m_run->series.front().timeline, [&](const auto& point) {
            return m_run->detached && point.startNs >= span->startNs &&
                   point.startNs < span->endNs && point.endNs - point.startNs > 2 * sliceOf(*m_run);
        });
    const bool notched =
        even && m_plot->xAxis->coordToPixel(width) - m_plot->xAxis->coordToPixel(0) >= 4;
    const auto slices = static_cast<std::size_t>(std::max(std::lround((end - start) / width), 1L));
    while (notched && m_notches.size() + 1 < std::min<std::size_t>(slices, 1000)) {
        QCPItemLine* notch = m_notches.emplace_back(new QCPItemLine(m_plot));
        notch->setLayer("overlay");
        notch->start->setTypeY(QCPItemPosition::ptAxisRectRatio);
        notch->end->setTypeY(QCPItemPosition::ptAxisRectRatio);
    }
    for (std::size_t i = 0; i < m_notches.size(); ++i) {
        const double at =
            start + (end - start) * static_cast<double>(i + 1) / static_cast<double>(slices);
        m_notches[i]->setVisible(span && notched && i + 1 < slices);
        m_notches[i]->setPen(QPen(theme.accent, 0));
        m_notches[i]->start->setCoords(at, 0.92);
        m_notches[i]->end->setCoords(at, 1);
    }
    if (span) {
        m_band->setPen(QPen(theme.accent, 0));
        m_band->setBrush(withAlpha(theme.accent, 36));
        m_band->topLeft->setCoords(start, 0);
        m_band->bottomRight->setCoords(end, 1);
        const bool before = (start + end) / 2 > m_plot->xAxis->range().center();
        m_label->setText(
            qs(lengthText(span->startNs) + " to " + lengthText(span->endNs) +
               (even ? ", in slices of " + exactTime(Nanoseconds(sliceOf(*m_run))) : "")));
        m_label->setColor(Qt::white);
        m_label->setBrush(theme.accent);
        m_label->setPositionAlignment(Qt::AlignTop | (before ? Qt::AlignRight : Qt::AlignLeft));
        m_label->position->setCoords(before ? end : start, 0);
    }
    m_plot->update();
}

bool SpanPicker::takeKey(const QKeyEvent& key) {
    if (key.key() == Qt::Key_Home) {
        clear();
        return false; // pass the key on: it also resets the zoom
    }
    if (key.key() != Qt::Key_Left && key.key() != Qt::Key_Right) {
        return false;
    }
    const std::int64_t widthNs = sliceOf(*m_run);
    const std::int64_t stepNs =
        std::max<std::int64_t>(m_run->elapsedNs / 40 / widthNs, 1) * widthNs;
    const std::int64_t shiftNs = !m_span ? 0 : key.key() == Qt::Key_Left ? -stepNs : stepNs;
    const TimeSpan now = m_span.value_or(TimeSpan{0, stepNs});
    // From the middle of the first slice to that of the last, since slices are not exactly even.
    const TimeSpan wanted{now.startNs + widthNs / 2 +
                              (key.modifiers().testFlag(Qt::ShiftModifier) ? 0 : shiftNs),
                          now.endNs - widthNs / 2 + shiftNs};
    if (const auto snapped = snappedToSlices(*m_run, wanted)) {
        show(snapped);
        m_chosen(snapped);
    }
    return true;
}

bool SpanPicker::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (m_run && event->type() == QEvent::KeyPress) {
        return takeKey(*static_cast<QKeyEvent*>(event));
    }
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (!m_run || mouse == nullptr) {
        return false;
    }
    const int x = mouse->pos().x();
    if (event->type() == QEvent::MouseButtonPress && mouse->button() == Qt::LeftButton) {
        m_pressedAt = x;
        m_dragging = false;
        return false;
    }
    if (!m_pressedAt) {
        return false;
    }
    m_dragging = m_dragging || std::abs(x - *m_pressedAt) > 2;
    const auto timeAt = [&](int pixel) {
        return std::llround(m_plot->xAxis->pixelToCoord(pixel) * 1e9);
    };
    if (m_dragging) {
        QEvent leave(QEvent::Leave); // takes the read-out away
        QCoreApplication::sendEvent(m_plot, &leave);
        show(snappedToSlices(
            *m_run, {timeAt(std::min(x, *m_pressedAt)), timeAt(std::max(x, *m_pressedAt))}));
    }
    if (event->type() == QEvent::MouseButtonRelease) {
        m_pressedAt.reset();
        m_dragging ? m_chosen(m_span) : clear();
        return false;
    }
    return m_dragging; // the read-out would cover the time range
}

} // namespace latlab::app
