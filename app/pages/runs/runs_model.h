// The stored runs as a table, filtered and sorted. Only the rows on screen are ever formatted.
#pragma once

#include "core/model/run_list.h"
#include "core/model/target.h"

#include <QAbstractTableModel>

namespace latlab::app {

class RunsModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    enum Column { Id, Name, Target, Started, State, Test, Length, Max, Deadline, ColumnCount };
    /// A cell's smaller second line.
    static constexpr int secondLineRole = Qt::UserRole;

    void setRuns(std::vector<RunSummary> runs);
    void setFilter(RunFilter filter);
    void sort(int column, Qt::SortOrder order) override;

    /// Includes the runs that the filter hides.
    [[nodiscard]] const std::vector<RunSummary>& allRuns() const { return m_runs; }
    [[nodiscard]] const RunSummary& runAt(int row) const { return m_runs.at(m_rows.at(row)); }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    [[nodiscard]] std::vector<std::size_t> rowsOf(const std::vector<RunSummary>& runs) const;
    void rearrange();

    std::vector<RunSummary> m_runs;
    std::vector<std::size_t> m_rows;
    RunFilter m_filter;
    int m_sortColumn = Id;
    Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace latlab::app
