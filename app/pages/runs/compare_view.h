// Runs side by side: their plots, their statistics, what differed, and the evidence of each.
#pragma once

#include "app/figures/figure.h"
#include "app/figures/legend.h"
#include "app/widgets/banner.h"
#include "core/store/database_thread.h"

namespace latlab::app {

class FactList;
class HistogramPlot;
class TailPlot;
class TextTableView;

class CompareView : public QWidget {
public:
    explicit CompareView(DatabaseThread& database);

    void compare(std::vector<Run> runs);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QWidget* buildPlots();
    QLayout* buildToolbar();
    QWidget* buildTables();
    void addHistogram();
    void showRuns();
    void askGate();
    void drawPlots();
    void showStatistics();
    void askForNames();
    void takeThreshold(const QString& text);
    void allowDragging(QCustomPlot* plot);
    [[nodiscard]] TypedFigure figure() const;

    DatabaseThread& m_database;
    std::vector<Run> m_runs; ///< The baseline first.
    std::shared_ptr<const Run> m_overlay;
    std::map<std::string, std::string> m_typedNames; ///< By UUID, for the next comparison.
    QLabel* m_summary = named(makeParagraph({}), "comparisonSummary");
    QLabel* m_credit = named(makeParagraph({}, "muted"), "credit");
    LegendView* m_legend = named(new LegendView, "comparedRuns"); ///< While the tables are folded.
    Banner* m_warnings = new Banner("comparisonWarnings");
    QPushButton* m_stacked = makeButton("Stacked", "stacked");
    QPushButton* m_fractions = makeButton("Fractions", "shares");
    QPushButton* m_linear = makeButton("Linear", "compareLinear");
    QComboBox* m_reference;
    QComboBox* m_baseline = named(makeComboBox(), "baseline", "Baseline");
    QComboBox* m_series = named(makeComboBox(), "comparedSeries", "Series");
    QLineEdit* m_thresholdText =
        named(makeLine("threshold", "Threshold"), "threshold", "Threshold");
    std::optional<Nanoseconds> m_threshold;
    QVBoxLayout* m_stack = nullptr;
    std::vector<HistogramPlot*> m_histograms;
    bool m_following = false;
    int m_gateRequests = 0;
    TailPlot* m_tail;
    QTabBar* m_tabs = new QTabBar;
    TextTableView* m_statistics;
    TextTableView* m_differences;
    FactList* m_evidence;
    QWidget* m_tables = buildTables();
    QPushButton* m_fold = makeFold("Tables", "showTables", m_tables);
    QSplitter* m_splitter = nullptr;
};

} // namespace latlab::app
