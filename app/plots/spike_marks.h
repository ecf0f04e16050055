// Clickable rings on a plot, which mark the run's stored spikes.
#pragma once

#include "app/plots/run_plot.h"

namespace latlab::app {

class SpikeMarks : public QObject {
public:
    /// Where a spike is, in the plot's coordinates.
    using Placing = QPointF (*)(const Spike& spike, const Tally& shownWith);

    static QPointF onTimeline(const Spike& spike, const Tally& shownWith);
    static QPointF inTail(const Spike& spike, const Tally& shownWith);

    SpikeMarks(RunPlot* plot, Placing placing, std::function<void(const Spike&)> clicked);

    /// Call it before the plot is redrawn. Spikes of hidden curves are left out.
    void show(const Run& run, const std::set<std::size_t>& hidden, const Spike* chosen);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void placeRings();
    [[nodiscard]] const Spike* spikeNear(const QPoint& pixel) const;

    RunPlot* m_plot;
    Placing m_placing;
    std::function<void(const Spike&)> m_clicked;
    QCPCurve* m_rings;
    QCPCurve* m_chosen;
    QCursor m_usualCursor;
    std::vector<std::pair<QPointF, Spike>> m_marks; ///< The spikes are copied without events.
    std::vector<std::pair<QPointF, std::size_t>>
        m_shown; ///< Pixels, and positions among the marks.
    std::optional<QPoint> m_pressedAt;
};

} // namespace latlab::app
