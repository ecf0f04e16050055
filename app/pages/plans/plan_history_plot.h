// One step's results by date and kernel, with a ring where they changed.
#pragma once

#include "app/plots/run_plot.h"
#include "core/plans/plan_text.h"

namespace latlab::app {

class PlanHistoryPlot : public RunPlot {
public:
    /// `chosen` gets the position of the result that the user clicks, or reaches with the arrows.
    explicit PlanHistoryPlot(std::function<void(std::size_t)> chosen);

    void showPoints(std::vector<HistoryPoint> points, std::size_t chosen);

protected:
    void arrange(const Run& run) override;
    [[nodiscard]] QStringList describe(double key) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void choose(double key);
    void arrangeAxes();
    void markKernels();
    void markChanges();
    QCPItemText* addLabel(const std::string& text, const QColor& colour, Qt::Alignment alignment);
    void addLine(double key, const QPen& pen);

    std::function<void(std::size_t)> m_onChosen;
    std::vector<HistoryPoint> m_points;
    std::size_t m_chosen = 0;
    std::vector<QCPAbstractItem*> m_marks;
};

} // namespace latlab::app
