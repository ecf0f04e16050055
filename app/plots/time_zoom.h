// Lets the user zoom and pan a timeline. SpanPicker handles the left button and the arrow keys.
#pragma once

#include <qcustomplot.h>

namespace latlab::app {

class TimeZoom : public QObject {
    Q_OBJECT

public:
    explicit TimeZoom(QCustomPlot* plot);

    /// The range to show, in seconds, of a run that is `whole` seconds long.
    QCPRange within(double whole, double least);
    [[nodiscard]] bool isZoomed() const { return m_view.has_value(); }
    void show(const QCPRange& seconds) { m_view = seconds; }
    void reset();

signals:
    void changed();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void scale(double factor, double about);
    void pan(double seconds);
    bool takeKey(int key);

    QCustomPlot* m_plot;
    std::optional<QCPRange> m_view;
    double m_whole = 1;
    double m_least = 1;
    int m_draggedFrom = 0;
};

} // namespace latlab::app
