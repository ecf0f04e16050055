// Lets the user drag over a timeline, or use its keys, to choose a stretch of whole slices.
#pragma once

#include "app/window/theme.h"
#include "core/analysis/stretch.h"

#include <qcustomplot.h>

namespace latlab::app {

class SpanPicker : public QObject {
public:
    /// `chosen` hears of each choice once it is made.
    SpanPicker(QCustomPlot* timeline, std::function<void(std::optional<TimeSpan>)> chosen);

    /// The run that the timeline shows. Another run starts with no stretch.
    void follow(std::shared_ptr<const Run> run);
    void clear();
    [[nodiscard]] const std::optional<TimeSpan>& span() const { return m_span; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool takeKey(const QKeyEvent& key);
    void show(std::optional<TimeSpan> span);

    QCustomPlot* m_plot;
    std::function<void(std::optional<TimeSpan>)> m_chosen;
    std::shared_ptr<const Run> m_run;
    std::optional<TimeSpan> m_span;
    std::optional<int> m_pressedAt;
    bool m_dragging = false;
    QCPItemRect* m_band;
    QCPItemText* m_label;
    std::vector<QCPItemLine*> m_notches;
};

} // namespace latlab::app
