// All targets' worst samples in each five minutes, over the time of day.
#pragma once

#include "app/plots/run_plot.h"
#include "core/model/history.h"

namespace latlab::app {

class HistoryPlot : public RunPlot {
public:
    HistoryPlot();

    struct Curve {
        std::string name;
        std::vector<PeakSpan> peaks;
    };
    /// A curve's position decides its pen. The curve at `chosen`, if any, is highlighted.
    void showCurves(const std::vector<Curve>& curves, std::int64_t fromMs, std::int64_t toMs,
                    int chosen);

protected:
    void arrange(const Run& run) override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    void fillCurve(int position, const Timeline& points);

    std::int64_t m_fromMs = 0;
    int m_chosen = -1;
    QCPItemText* m_worst = makeText();
    QCPItemText* m_nothing = makeText();
};

} // namespace latlab::app
