// A figure's plots: one, or a grid of them on the same axes.
#pragma once

#include "app/figures/figure_content.h"
#include "app/plots/latency_plot.h"

namespace latlab::app {

class Panels {
public:
    /// The content must outlive this. Throws if the area is too small, or a range does not suit its
    /// axis.
    Panels(const FigureContent& content, const QRect& area, const QFont& font,
           LatencyPlot::Style::Maxima maxima);

    void paint(QCPPainter& painter);
    /// The room within the outer axes.
    [[nodiscard]] QRect inside() const { return m_inside; }
    /// The height from which no label of a maximum or a deadline is in the way.
    [[nodiscard]] int belowLabels() const;
    [[nodiscard]] RunPlot::Points pointsOf(const Curve& curve) const;

private:
    struct Panel {
        std::size_t row = 0;
        std::size_t column = 0;
        std::unique_ptr<RunPlot> plot{};
        QRect area{};
    };

    [[nodiscard]] std::unique_ptr<RunPlot> makePlot(const std::vector<const Curve*>& curves,
                                                    LatencyPlot::Style::Maxima maxima) const;
    void takeTitles(RunPlot& plot);
    void layOut();
    void shareAxes();

    const FigureContent& m_content;
    const Figure& m_figure;
    QRect m_area;
    QFont m_font;
    Theme m_theme;
    FigureLook m_look;
    std::vector<Panel> m_panels;
    QString m_xTitle;
    QString m_yTitle;
    QSize m_titleRoom; ///< For the titles of the rows, and of the columns.
    int m_tickWidth = 40;
    QRect m_inside;
};

} // namespace latlab::app
