// The worst sample of each moment, with what went on then: loads, marks, the kernel's messages,
// heat and frequency.
#pragma once

#include "app/plots/condition_lanes.h"
#include "app/plots/run_plot.h"

namespace latlab::app {

class TimelinePlot : public RunPlot {
public:
    TimelinePlot();

protected:
    void arrange(const Run& run) override;
    [[nodiscard]] QStringList describe(double key) const override;

private:
    struct Band {
        QCPItemRect* area;
        QCPItemText* label;
    };

    /// Returns the range of the values.
    QCPRange fillCurves(const Run& run, std::int64_t widthNs);
    /// Returns the number of rows of labels.
    int placeLoads(const Run& run);
    /// Returns whether there are any.
    bool placeNotes(const Run& run);

    Mark m_deadline = makeMark();
    ConditionLanes m_lanes{this};
    std::vector<Band> m_bands;
    std::vector<Mark> m_notes;
    std::vector<QCPCurve*> m_lows; ///< The other side of a signed series.
    bool m_signed = false;
    std::vector<Timeline> m_shown;
};

} // namespace latlab::app
