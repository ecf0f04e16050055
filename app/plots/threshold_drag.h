// Lets the user drag a threshold along a plot's latency axis: by its line or the deadline's with
// the left button, and from anywhere with the right one.
#pragma once

#include "agent/common/util/units.h"
#include <qcustomplot.h>

namespace latlab::app {

class ThresholdDrag : public QObject {
public:
    /// `handles` gives the latencies of the lines that can be grabbed.
    ThresholdDrag(QCustomPlot* plot, std::function<std::vector<Nanoseconds>()> handles,
                  std::function<void(Nanoseconds)> moved);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QCustomPlot* m_plot;
    std::function<std::vector<Nanoseconds>()> m_handles;
    std::function<void(Nanoseconds)> m_moved;
    bool m_isDragging = false;
};

} // namespace latlab::app
