// How often each latency occurred, on a logarithmic count axis so that one outlier shows.
#pragma once

#include "app/plots/latency_plot.h"

namespace latlab::app {

class HistogramPlot : public LatencyPlot {
public:
    HistogramPlot();

    /// As OSADL's farm draws it: a box from 0 to 400 µs, in bars of 1 µs.
    void useOsadlStyle();
    [[nodiscard]] Points pointsOf(std::size_t position) const override;

protected:
    void fill(double headroom) override;
    [[nodiscard]] std::vector<Landmark> landmarks(const Run& run) const override;
    [[nodiscard]] QString axisTitle(const Run& run) const override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    /// Returns the greatest height.
    double placeOverflows(double floor);

    std::vector<std::int64_t> m_edges;
    std::map<std::size_t, std::vector<std::int64_t>>
        m_coarseEdges; ///< Of curves that have their own.
    std::vector<std::vector<std::uint64_t>> m_counts;
    std::vector<QCPItemRect*> m_bands;
    bool m_osadl = false;
};

} // namespace latlab::app
