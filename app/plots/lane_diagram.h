// The trace of a spike's CPU, drawn as rows (lanes) under a bar of the spike's parts.
#pragma once

#include "app/widgets/theme.h"
#include "core/spikes/explanation.h"
#include "core/spikes/lanes.h"

#include <QWidget>

namespace latlab::app {

QColor blameColour(Blame blame, const Theme& theme);

/// Paints the diagram, for a widget or an exported sheet.
class LanePicture {
public:
    LanePicture(const Spike& spike, Explanation explanation);

    /// Uses the painter's font.
    void paint(QPainter& painter, const QRect& area, const Theme& theme);
    /// What was last painted at this point; empty if nothing.
    [[nodiscard]] QString textAt(const QPoint& point) const;
    [[nodiscard]] const std::vector<Lane>& lanes() const { return m_lanes; }

private:
    [[nodiscard]] double xOf(std::int64_t ns) const;
    [[nodiscard]] std::vector<Lane> lanesThatFit(int rows) const;
    void paintBar(QPainter& painter, const QRectF& row, const LaneBar& bar, const QColor& colour,
                  bool labelled);
    void paintLane(QPainter& painter, const QRectF& row, const Lane& lane, const Theme& theme);
    void paintScale(QPainter& painter, const QRectF& rows, const Theme& theme) const;

    std::int64_t m_startNs;
    std::int64_t m_endNs;
    std::int64_t m_fromNs;
    std::int64_t m_toNs;
    std::optional<std::int64_t> m_wokenNs;
    Explanation m_explanation;
    std::vector<Lane> m_lanes;
    QRectF m_plot;
    std::vector<std::pair<QRectF, QString>> m_painted;
};

class LaneDiagram : public QWidget {
public:
    LaneDiagram();

    void showSpike(const Spike& spike, const Explanation& explanation);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<LanePicture> m_picture;
};

} // namespace latlab::app
