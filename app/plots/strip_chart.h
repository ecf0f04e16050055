// The pendulums' latency or angle over time. Painted directly, because it moves in every frame.
#pragma once

#include "app/widgets/theme.h"
#include "core/pendulum/playback.h"

#include <QWidget>

namespace latlab::app {

/// What a chart shows. The frame sequence must stay valid until the chart has been painted.
struct Strip {
    const FrameSequence* sequence = nullptr;
    std::int64_t fromNs = 0;
    std::int64_t toNs = 1;
    std::int64_t nowNs = 0; ///< Nothing after it is drawn.
    std::int64_t limitNs = 0;
    std::vector<Fall> falls{};
    bool isReplay = false; ///< True when one fall is replayed, with its stall marked.
    std::size_t firstColour = 0;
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
    [[nodiscard]] QPolygonF curve(std::size_t series) const;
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
