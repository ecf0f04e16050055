// The fraction of samples above each latency (CCDF), on logarithmic axes, up to the last sample.
#pragma once

#include "app/plots/latency_plot.h"
#include "core/analysis/tail.h"

namespace latlab::app {

class TailPlot : public LatencyPlot {
public:
    TailPlot();

protected:
    void fill(double headroom) override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    [[nodiscard]] QVector<QCPGraphData> pointsOf(const std::vector<TailPoint>& tail,
                                                 double samples) const;

    std::vector<std::vector<TailPoint>> m_tails;
    /// A dot for each curve's last sample, and a dotted line to it across any overflows.
    std::vector<QCPCurve*> m_ends;
};

} // namespace latlab::app
