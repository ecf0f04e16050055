// Temperature and CPU frequency as narrow lanes under a timeline, each on a scale of its own.
#pragma once

#include "app/window/theme.h"
#include "core/lab/run.h"

#include <qcustomplot.h>

namespace latlab::app {

class ConditionLanes {
public:
    /// Adds itself to the plot, which owns all its parts.
    explicit ConditionLanes(QCustomPlot* plot);

    /// Returns the height that it takes, which is none if the run has no such readings.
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
