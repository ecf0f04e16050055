// Lets the user choose a time range of whole slices on a timeline, by dragging or with keys.
#pragma once

#include "app/widgets/theme.h"
#include "core/model/time_range.h"

#include <qcustomplot.h>

namespace latlab::app {

class SpanPicker : public QObject {
public:
    /// `chosen` is called each time the user completes a choice.
    SpanPicker(QCustomPlot* timeline, std::function<void(std::optional<TimeSpan>)> chosen);

    /// Sets the run that the timeline shows. A different run clears the time range.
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
