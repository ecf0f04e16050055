// A run, live or stored: its verdict, warnings, plots and statistics.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "app/widgets/banner.h"
#include "core/model/run.h"
#include "core/model/time_range.h"
#include "core/store/database_thread.h"

#include <QElapsedTimer>
#include <QTimer>

class QStackedWidget;

namespace latlab::app {

class ExportDialog;
class FactList;
class SampleLoader;
class StatisticsTable;
class HistogramPlot;
class SpanPicker;
class SpikeMarks;
class SpikeView;
class TailPlot;
class ThreadsView;
class TimelinePlot;

class RunView : public QWidget {
    Q_OBJECT

public:
    explicit RunView(DatabaseThread& database);

    /// Call it again whenever the run has changed; calls in quick succession share one redraw.
    void showRun(std::shared_ptr<const Run> run);
    /// `explain` repeats a run with tracing, or throws. Without it, only a traced run offers
    /// "Why?".
    void offerToExplain(std::function<void(const Run&)> explain) { m_explain = std::move(explain); }
    void openSpikes() { m_showSpikes->setChecked(true); }

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QLayout* buildHeader();
    QWidget* buildPlots();
    QLayout* buildToolbar();
    void connectSpikes();
    void connectPanes();
    void drawPlots(bool another);
    void redraw();
    void drawSpikes(const Run& run);
    void drawHeader(const Run& run);
    void drawWarnings(const std::vector<Warning>& warnings);
    void showHint();
    void showRange(std::optional<TimeSpan> span);
    void drawNextStep(const Run& run, Verdict verdict);
    void askWhy();
    ExportDialog* openExport();
    [[nodiscard]] bool isCramped() const;

    DatabaseThread& m_database;
    std::shared_ptr<const Run> m_run;
    std::shared_ptr<const Run> m_range; ///< The time range shown instead of the whole run.
    std::function<void(const Run&)> m_explain;
    std::string m_drawnUuid;
    std::size_t m_drawnThreads = 0;
    QTimer m_redrawTimer;
    QElapsedTimer m_sinceDrawn;
    std::string m_recurrence;
    std::pair<std::string, std::int64_t>
        m_recurrenceAge; ///< The run and the time that it is about.
    std::pair<std::int64_t, std::size_t>
        m_drawnChanges; ///< The maximum, and the number of events and warnings.
    QLabel* m_maximum = named(makeHeading({}, 2.1), "maximum");
    QLabel* m_quantity = makeLabel({}, "muted");
    QLabel* m_title = makeElided("runTitle", "muted");
    QLabel* m_verdict = named(makeParagraph({}), "verdict");
    QLabel* m_findings = named(makeParagraph({}), "findings");
    QPushButton* m_why = makeButton("Why?", "why", "action");
    QPushButton* m_report = makeButton("Report…", "report", "action");
    QPushButton* m_unfoldWarnings = makeButton("Virtual machine", "virtualMachine", "link");
    QPushButton* m_logarithmic = makeButton("Log", "logAxis");
    QPushButton* m_linear = makeButton("Linear", "linearAxis");
    QPushButton* m_wholeRun = makeButton("Whole run", "wholeRun", "link");
    QLabel* m_hint = makeLabel({}, "muted");
    QPushButton* m_resetZoom = makeButton("Reset zoom", "resetZoom", "link");
    QPushButton* m_showDetails = makeButton("Details", "details");
    QPushButton* m_showSpikes = makeButton("Spikes", "showSpikes");
    QPushButton* m_showThreads = makeButton("Threads", "showThreads");
    QWidget* m_axisButtons = new QWidget;
    Banner* m_failure = new Banner("runFailure");
    Banner* m_reasons = new Banner("verdictReasons");
    Banner* m_warnings = new Banner("warnings");
    Banner* m_rangeFailure = new Banner("stretchFailure");
    HistogramPlot* m_histogram;
    TailPlot* m_tail;
    TimelinePlot* m_timeline;
    SpanPicker* m_picker;
    SampleLoader* m_samples = nullptr;
    SpikeView* m_spikes;
    SpikeMarks* m_timelineMarks = nullptr;
    SpikeMarks* m_tailMarks = nullptr;
    QWidget* m_distributions = new QWidget;
    QWidget* m_causes;
    StatisticsTable* m_statistics;
    FactList* m_details;
    ThreadsView* m_threads;
    QStackedWidget* m_plotsOrDetails;
    QSplitter* m_splitter;
};

} // namespace latlab::app
