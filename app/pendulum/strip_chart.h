// The pendulums' latency or angle over a stretch of time. It is painted directly, since it moves
// with every picture.
#pragma once

#include "app/window/theme.h"
#include "core/pendulum/show.h"

#include <QWidget>

namespace latlab::app {

/// What a chart shows. The film and the falls must outlive the next painting.
struct Strip {
    const Film* film = nullptr;
    std::int64_t fromNs = 0;
    std::int64_t toNs = 1;
    std::int64_t nowNs = 0; ///< Nothing after it is drawn.
    std::int64_t limitNs = 0;
    std::vector<Fall> falls{};
    bool isReplay = false; ///< Of the one fall, with its stall marked.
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
