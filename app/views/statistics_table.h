// The statistics of each series. It is also the plots' legend, with a box to show or hide each.
#pragma once

#include "core/model/run.h"

#include <QTableWidget>
#include <set>

namespace latlab::app {

class StatisticsTable : public QTableWidget {
    Q_OBJECT

public:
    StatisticsTable();

    void showRun(const Run& run);
    /// Resets the table for another run.
    void startOver(const Run& run);
    [[nodiscard]] const std::set<std::size_t>& hiddenSeries() const { return m_hidden; }
    /// Enough for the first few rows.
    [[nodiscard]] int preferredHeight(int mostRows) const;

signals:
    void hiddenChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Hides the least important columns for as long as the others lack room.
    void fitColumns();
    void buildRows(const Run& run, int rows);
    void toggle(QTableWidgetItem* item);
    void isolate(int row);
    /// The position of a row's curve in the plots.
    [[nodiscard]] std::size_t curveOf(int row) const;

    std::set<std::size_t> m_hidden;
    int m_firstSeriesRow = 0;
    bool m_dark = false;
    bool m_filling = false;
};

} // namespace latlab::app
