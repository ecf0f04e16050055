// A test plan's result: the verdict, a row for each step, and the histograms or a step's history.
#pragma once

#include "app/widgets/banner.h"
#include "app/widgets/parts.h"
#include "core/plans/plan_text.h"
#include "core/store/database_thread.h"

#include <QStackedWidget>
#include <QTabBar>

namespace latlab::app {

class HistogramGrid;
class PlanHistoryPlot;

class PlanView : public QWidget {
public:
    PlanView(DatabaseThread& database, const std::function<void(std::int64_t)>& openRun);

    void showRun(PlanRun run);
    /// Adds the step that is being measured to the histograms, if its target's are shown.
    void showLive(std::size_t result, const std::string& step, const Run& run);

private:
    void showRow();
    void showHistory();
    void showPoint(std::size_t position);

    DatabaseThread& m_database;
    PlanRun m_run;
    std::vector<ResultRow> m_rows; ///< They point into the run.
    std::vector<HistoryPoint> m_points;
    std::size_t m_row = 0;
    bool m_isRowChosen = false;
    int m_requests = 0;
    std::int64_t m_runToOpen = 0;
    QLabel* m_conclusion = named(makeParagraph({}), "planConclusion");
    QLabel* m_details = named(makeParagraph({}, "muted"), "stepDetails");
    QLabel* m_subject = makeElided("planSubject", "muted");
    QLabel* m_change = named(makeParagraph({}), "historyChange");
    QPushButton* m_open = makeButton("Open the run", "openStepRun");
    Banner* m_failure = new Banner("planViewFailure");
    TextTableView* m_table = new TextTableView("planResults", 1);
    TextTableView* m_differences = new TextTableView("historyDifferences", 0);
    QTabBar* m_tabs = new QTabBar;
    QStackedWidget* m_plots = new QStackedWidget;
    HistogramGrid* m_grid;
    PlanHistoryPlot* m_history;
};

} // namespace latlab::app
