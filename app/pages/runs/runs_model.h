// The stored runs as a table, filtered and sorted. Only the rows on screen are ever formatted.
#pragma once

#include "core/model/run_list.h"
#include "core/model/target.h"

#include <QAbstractTableModel>
#include <map>
#include <set>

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
    /// For the row of a whole experiment, this is a summary of its trials, with a negative id.
    [[nodiscard]] const RunSummary& runAt(int row) const { return *m_rows.at(row); }
    /// The row's run, or all trials of its experiment.
    [[nodiscard]] std::vector<const RunSummary*> runsAt(int row) const;
    [[nodiscard]] bool isGroup(int row) const { return runAt(row).id < 0; }
    /// Shows or hides the trials of the row's experiment.
    void toggle(int row);
    /// The number of runs that pass the filter.
    [[nodiscard]] std::size_t matchCount() const {
        return m_filter == RunFilter() ? m_runs.size() : m_rows.size();
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                      int role) const override;

private:
    using Rows = std::vector<const RunSummary*>;
    struct Group {
        RunSummary summary;
        Rows trials;
    };
    using Groups = std::map<std::int64_t, Group>; ///< By the experiment's id.

    static Groups groupsIn(const std::vector<RunSummary>& runs);
    [[nodiscard]] Rows sorted(const Rows& rows) const;
    [[nodiscard]] Rows rowsOf(const std::vector<RunSummary>& runs, const Groups& groups) const;
    [[nodiscard]] std::pair<std::string, std::string> linesAt(const QModelIndex& index) const;
    void rearrange();

    std::vector<RunSummary> m_runs;
    Groups m_groups;
    std::set<std::int64_t> m_opened;
    Rows m_rows;
    RunFilter m_filter;
    int m_sortColumn = Id;
    Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace latlab::app
