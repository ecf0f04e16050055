// A schedule that the user can zoom and pan.
#pragma once

#include "app/plots/schedule_picture.h"
#include <QWidget>

namespace latlab::app {

class ScheduleView : public QWidget {
    Q_OBJECT

public:
    ScheduleView();

    /// It keeps its zoom while the spike is the same.
    void showSpike(const Run& run, const Spike& spike, const Explanation& explanation);
    /// Nothing unless the user has zoomed or panned.
    [[nodiscard]] std::optional<SchedulePicture::Range> zoom() const;
    void resetZoom();

signals:
    void zoomChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Scales the range about this time, and then moves it by a fraction of its size.
    void change(double factor, double about, double shift);

    std::optional<SchedulePicture> m_picture;
    std::pair<std::size_t, std::int64_t> m_shown; ///< The spike's series and time.
    double m_draggedFrom = 0;
};

} // namespace latlab::app
