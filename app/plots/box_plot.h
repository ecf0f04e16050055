// Many distributions side by side: a row for each, with a box or a violin and its maximum.
#pragma once

#include "app/plots/latency_plot.h"

namespace latlab::app {

class BoxPlot : public LatencyPlot {
public:
    /// `rows` has the positions of the curves, from the top down.
    BoxPlot(bool violins, std::vector<std::size_t> rows);

    [[nodiscard]] Points pointsOf(std::size_t position) const override;

protected:
    void fill(double headroom) override;
    [[nodiscard]] std::vector<Landmark> landmarks(const Run& run) const override;
    [[nodiscard]] QStringList describe(double /*key*/) const override { return {}; }

private:
    QCPCurve* addShape(const QPen& pen,
                       const std::vector<std::pair<std::int64_t, double>>& corners);
    [[nodiscard]] QString fitted(const QString& name) const;
    void addBox(std::size_t position, double row);
    void addViolin(std::size_t position, double row);
    void addMaximum(std::size_t position, double row);

    bool m_violins;
    std::vector<std::size_t> m_rows;
    std::vector<QCPCurve*> m_shapes;
    std::vector<QCPItemText*> m_values;
};

} // namespace latlab::app
