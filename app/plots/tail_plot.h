// The fraction of samples above each latency (CCDF), on logarithmic axes, up to the last sample.
#pragma once

#include "app/plots/latency_plot.h"
#include "core/analysis/tail.h"

namespace latlab::app {

class TailPlot : public LatencyPlot {
public:
    /// A CDF shows the fraction at or below each latency instead, on a linear scale.
    explicit TailPlot(bool isCdf = false);

    [[nodiscard]] Points pointsOf(std::size_t position) const override;

protected:
    void fill(double headroom) override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    [[nodiscard]] QVector<QCPGraphData> stepsOf(const std::vector<TailPoint>& tail,
                                                double samples) const;

    void turnIntoCdf(double headroom);

    bool m_isCdf;
    std::vector<std::vector<TailPoint>> m_tails;
    /// A dot for each curve's last sample, and a dotted line to it across any overflows.
    std::vector<QCPCurve*> m_ends;
};

} // namespace latlab::app
