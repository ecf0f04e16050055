// The list of runs on screen. Its selection follows the runs through sorting, filters and changes.
#pragma once

#include "app/pages/runs/runs_model.h"

#include <QTableView>
#include <set>

namespace latlab::app {

class RunsTable : public QTableView {
public:
    RunsTable(RunsModel* model, std::function<void()> selectionChanged);

    /// Oldest first.
    [[nodiscard]] std::vector<const RunSummary*> selectedRuns() const;
    /// Selects the runs now, or as soon as the model has them.
    void selectRuns(const std::vector<std::int64_t>& ids);
    /// Opens or closes the selected row if it is an experiment's, and says whether it was.
    bool toggleSelected();
    [[nodiscard]] bool isGroupSelected() const;

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void restoreSelection();

    RunsModel* m_model;
    std::function<void()> m_changed;
    std::set<std::int64_t> m_wanted;
    int m_lastRow = 0;
    bool m_restoring = false;
};

} // namespace latlab::app
