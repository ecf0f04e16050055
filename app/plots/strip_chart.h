// The pendulums' latency or angle over time. Painted directly, because it moves in every frame.
#pragma once

#include "app/widgets/theme.h"
#include "core/pendulum/playback.h"

#include <QWidget>

namespace latlab::app {

/// What a chart shows. The frame sequences must stay valid until the chart has been painted.
struct Strip {
    struct Curve {
        const FrameSequence* sequence;
        std::size_t series;
        std::size_t colour;
        std::int64_t aheadNs = 0; ///< How far its own run's time is ahead of the chart's.
    };

    std::vector<Curve> curves{};
    std::int64_t fromNs = 0;
    std::int64_t toNs = 1;
    std::int64_t nowNs = 0; ///< Nothing after it is drawn.
    std::int64_t limitNs = 0;
    std::vector<Fall> falls{};
    bool isReplay = false; ///< True when one fall is replayed, with its stall marked.
};

class StripChart : public QWidget {
public:
    enum class Quantity { Latency, Angle };

    explicit StripChart(Quantity quantity);

    void showStrip(Strip strip);
    [[nodiscard]] const Strip& strip() const { return m_strip; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] double xOf(std::int64_t atNs) const;
    [[nodiscard]] double yOf(double value) const;
    [[nodiscard]] QPolygonF pointsOf(const Strip::Curve& curve) const;
    void fitScale();
    void paintAxes(QPainter& painter, const Theme& theme) const;
    void paintFalls(QPainter& painter, const Theme& theme) const;
    void paintLimit(QPainter& painter, const Theme& theme) const;

    Quantity m_quantity;
    Strip m_strip;
    QRectF m_area;
    double m_top = 1; ///< The value at the upper edge.
};

} // namespace latlab::app
