// The editor's list of curves: which series they show, and their names, colours and order.
#pragma once

#include "app/figures/figure_content.h"
#include "app/widgets/widgets.h"

namespace latlab::app {

class CurveList : public QWidget {
public:
    /// It edits the settings in place. They and the runs must outlive it.
    CurveList(std::span<const Run> runs, TypedFigure& typed, std::function<void()> changed);

    /// Shows the curves as the figure has them.
    void follow(const FigureContent& content);

private:
    struct Row {
        QWidget* widget;
        QPushButton* colour;
        QLineEdit* name;
        QPushButton* up;
    };

    void addRow();
    void setEntry(const char* setting, std::size_t row, const std::string& value);
    void chooseSeries(const QAction* chosen);

    std::span<const Run> m_runs;
    TypedFigure& m_typed;
    std::function<void()> m_changed;
    QMenu* m_series = new QMenu(this);
    QVBoxLayout* m_column;
    std::vector<Row> m_rows;
    std::vector<std::size_t> m_order; ///< For each row, its curve's position in the settings.
    std::vector<QColor> m_colours;
};

} // namespace latlab::app
