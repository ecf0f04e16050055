// Temperature and CPU frequency as narrow traces under a timeline, each with its own scale.
#pragma once

#include "app/widgets/theme.h"
#include "core/model/run.h"

#include <qcustomplot.h>

namespace latlab::app {

class ConditionLanes {
public:
    /// Adds itself to the plot, which owns all its parts.
    explicit ConditionLanes(QCustomPlot* plot);

    /// Returns the height that it needs, which is zero if the run has no such readings.
    int arrange(const Run& run, const Theme& theme);

private:
    struct Lane {
        const char* name;
        QCPCurve* curve;
        QCPItemText* title;
        QCPItemText* range;
    };

    QCustomPlot* m_plot;
    QCPAxisRect* m_area;
    std::vector<Lane> m_lanes;
};

} // namespace latlab::app
