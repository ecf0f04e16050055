// Runs side by side: their plots, their figures, what differed, and the evidence of each.
#pragma once

#include "app/export/sheet.h"
#include "app/window/banner.h"
#include "core/store/library.h"

namespace latlab::app {

class FactList;
class HistogramPlot;
class TailPlot;
class TextTableView;

class CompareView : public QWidget {
public:
    explicit CompareView(Library& library);

    void compare(std::vector<Run> runs);

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* buildPlots();
    QLayout* buildToolbar();
    QWidget* buildTables();
    void addHistogram();
    void showRuns();
    void drawPlots();
    [[nodiscard]] SheetOptions sheetOptions() const;

    Library& m_library;
    std::vector<Run> m_runs; ///< The baseline first.
    std::shared_ptr<const Run> m_overlay;
    QLabel* m_summary = makeParagraph({});
    QLabel* m_credit = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("comparisonWarnings");
    QPushButton* m_stacked = makeButton("Stacked", "stacked");
    QPushButton* m_shares = makeButton("Shares", "shares");
    QPushButton* m_linear = makeButton("Linear", "compareLinear");
    QComboBox* m_reference;
    QComboBox* m_baseline = makeComboBox();
    QVBoxLayout* m_stack = nullptr;
    std::vector<HistogramPlot*> m_histograms;
    bool m_following = false;
    TailPlot* m_tail;
    QTabBar* m_tabs = new QTabBar;
    TextTableView* m_figures;
    TextTableView* m_differences;
    FactList* m_evidence;
};

} // namespace latlab::app
