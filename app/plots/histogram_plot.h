// How often each latency occurred, on a logarithmic count axis so that one outlier shows.
#pragma once

#include "app/plots/run_plot.h"

namespace latlab::app {

class HistogramPlot : public RunPlot {
    Q_OBJECT

public:
    HistogramPlot();

    void setLogarithmic(bool logarithmic);
    /// Goes back to following the data.
    void resetZoom();

    /// Where the maximum is out of view, this points to it.
    [[nodiscard]] QString maximumText() const { return m_maximum.label->text(); }

signals:
    void zoomChanged(bool zoomed);

protected:
    void arrange(const Run& run) override;
    [[nodiscard]] QStringList describe(double key) const override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QCPRange fullRange(const Moments& total, const Run& run) const;
    void fillBars();
    void placeMark(const Mark& mark, const QString& text, double ns, int row);
    void followUser();

    Mark m_maximum = makeMark();
    Mark m_minimum = makeMark();
    Mark m_deadline = makeMark();
    std::vector<std::int64_t> m_edges;
    std::vector<std::vector<std::uint64_t>> m_counts;
    bool m_logarithmic = true;
    bool m_zoomed = false;
    bool m_arranging = false;
};

} // namespace latlab::app
