#include "app/plots/spike_marks.h"

#include "core/analysis/statistics.h"

namespace latlab::app {

QPointF SpikeMarks::onTimeline(const Spike& spike, const Tally& /*shownWith*/) {
    return {static_cast<double>(spike.atNs) / 1e9, static_cast<double>(spike.latencyNs)};
}

QPointF SpikeMarks::inTail(const Spike& spike, const Tally& shownWith) {
    const auto atLeastOne = [](std::uint64_t count) {
        return std::max(static_cast<double>(count), 1.0);
    };
    return {static_cast<double>(spike.latencyNs),
            atLeastOne(countAbove(shownWith, spike.latencyNs).count) /
                atLeastOne(shownWith.moments.samples)};
}

SpikeMarks::SpikeMarks(RunPlot* plot, Placing placing, std::function<void(const Spike&)> clicked)
    : QObject(plot), m_plot(plot), m_placing(placing), m_clicked(std::move(clicked)),
      m_rings(new QCPCurve(plot->xAxis, plot->yAxis)),
      m_chosen(new QCPCurve(plot->xAxis, plot->yAxis)), m_usualCursor(plot->cursor()) {
    plot->installEventFilter(this);
    connect(plot, &QCustomPlot::afterLayout, this, &SpikeMarks::placeRings);
    m_rings->setName("spikes");
    for (QCPCurve* curve : {m_rings, m_chosen}) {
        curve->setLineStyle(QCPCurve::lsNone);
        curve->setLayer("axes");
    }
}

void SpikeMarks::show(const Run& run, const std::set<std::size_t>& hidden, const Spike* chosen) {
    const Theme theme = Theme::current();
    m_rings->setScatterStyle(
        {QCPScatterStyle::ssCircle, QPen(theme.text, 1), QBrush(theme.card), 7});
    m_chosen->setScatterStyle(
        {QCPScatterStyle::ssCircle, QPen(theme.card, 1), QBrush(theme.bad), 12});
    m_chosen->data()->clear();
    m_marks.clear();
    m_shown.clear();
    m_plot->setAntialiasedElement(QCP::aeScatters, !run.spikes.empty());
    const bool withTotal = !hidden.contains(run.series.size());
    const Tally total = withTotal && !run.spikes.empty() ? run.total() : Tally();
    for (const Spike& spike : run.spikes) {
        const bool withOwn = !hidden.contains(spike.series);
        if (withOwn || withTotal) {
            const QPointF place =
                m_placing(spike, withOwn ? run.series[spike.series].tally : total);
            m_marks.emplace_back(place,
                                 Spike{spike.series, spike.cpu, spike.atNs, spike.latencyNs});
            if (&spike == chosen) {
                m_chosen->addData(place.x(), place.y());
            }
        }
    }
}

/// Omits a ring if the ring of a worse spike would cover it.
void SpikeMarks::placeRings() {
    m_rings->data()->clear();
    m_shown.clear();
    for (std::size_t i = 0; i < m_marks.size(); ++i) {
        const QPointF& place = m_marks[i].first;
        const QPointF pixel = m_rings->coordsToPixels(place.x(), place.y());
        if (std::ranges::none_of(m_shown, [&](const auto& shown) {
                return QLineF(shown.first, pixel).length() < 8;
            })) {
            m_shown.emplace_back(pixel, i);
            m_rings->addData(place.x(), place.y());
        }
    }
}

const Spike* SpikeMarks::spikeNear(const QPoint& pixel) const {
    const Spike* nearest = nullptr;
    double reach = 12;
    for (const auto& [ring, position] : m_shown) {
        if (const double distance = QLineF(ring, pixel).length(); distance < reach) {
            nearest = &m_marks[position].second;
            reach = distance;
        }
    }
    return nearest;
}

bool SpikeMarks::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr) {
        return false;
    }
    const Spike* spike = spikeNear(mouse->pos());
    m_plot->setCursor(spike != nullptr ? QCursor(Qt::PointingHandCursor) : m_usualCursor);
    if (event->type() == QEvent::MouseButtonPress && mouse->button() == Qt::LeftButton) {
        m_pressedAt = mouse->pos();
    } else if (event->type() == QEvent::MouseButtonRelease) {
        const auto pressedAt = std::exchange(m_pressedAt, std::nullopt);
        if (spike != nullptr && pressedAt && (mouse->pos() - *pressedAt).manhattanLength() <= 2) {
            // Queued, because the call may hide the plot that is still handling the click.
            QMetaObject::invokeMethod(
                this, [this, clicked = *spike] { m_clicked(clicked); }, Qt::QueuedConnection);
        }
    }
    return false;
}

} // namespace latlab::app
