// A histogram for each combination, all on the same scales.
#pragma once

#include "app/plots/histogram_plot.h"
#include "core/experiment/guide.h"

#include <QLabel>

namespace latlab::app {

/// What the grid holds and how it is arranged, in the window and on a sheet alike.
class GridContent {
public:
    explicit GridContent(const Experiment& experiment);
    /// The cells go in one column.
    GridContent(std::vector<Cell> cells, std::optional<Nanoseconds> deadline);
    /// A step of the guide, before and after.
    GridContent(const Experiment& guide, const StepResult& result);

    [[nodiscard]] const std::vector<Cell>& cells() const { return m_cells; }
    [[nodiscard]] int columns() const { return m_columns; }
    [[nodiscard]] int rows() const;
    void fill(HistogramPlot& plot, std::size_t cell) const;

private:
    std::vector<Cell> m_cells;
    int m_columns = 1;
    Moments m_frame;
    std::optional<Nanoseconds> m_deadline;
};

class HistogramGrid : public QWidget {
public:
    HistogramGrid();
    void showCells(const GridContent& content);

private:
    struct Tile {
        QLabel* title;
        HistogramPlot* plot;
    };

    QGridLayout* m_layout;
    std::vector<Tile> m_tiles;
    int m_columns = 0;
};

} // namespace latlab::app
