// A run, live or stored: its verdict, warnings, plots and figures.
#pragma once

#include "app/window/banner.h"
#include "core/store/library.h"

#include <QElapsedTimer>
#include <QTimer>

class QSplitter;
class QStackedWidget;

namespace latlab::app {

class FactList;
class FiguresTable;
class HistogramPlot;
class SpanPicker;
class SpikeMarks;
class SpikeView;
class TailPlot;
class TimelinePlot;

class RunView : public QWidget {
public:
    explicit RunView(Library& library);

    /// Call it again whenever the run has changed; calls in quick succession share one redraw.
    void showRun(std::shared_ptr<const Run> run);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QLayout* buildHeader();
    QWidget* buildPlots();
    QLayout* buildToolbar();
    void connectSpikes();
    void redraw();
    void drawSpikes(const Run& run);
    void drawHeader(const Run& run);
    void showHint();
    void showStretch(std::optional<TimeSpan> span);
    void openExport();

    Library& m_library;
    std::shared_ptr<const Run> m_run;
    std::shared_ptr<const Run>
        m_stretch; ///< What the plots and the figures show in place of the whole.
    std::string m_drawnUuid;
    QTimer m_redrawTimer;
    QElapsedTimer m_sinceDrawn;
    std::pair<std::int64_t, std::size_t>
        m_drawnNews; ///< The maximum, and how many events and warnings.
    QLabel* m_maximum = makeHeading({}, 2.7);
    QLabel* m_quantity = makeLabel({}, "muted");
    QLabel* m_title = makeParagraph({}, "muted");
    QLabel* m_verdict = makeParagraph({});
    QLabel* m_findings = makeParagraph({});
    QPushButton* m_logarithmic = makeButton("Log", "logAxis");
    QPushButton* m_linear = makeButton("Linear", "linearAxis");
    QPushButton* m_wholeRun = makeButton("Whole run", "wholeRun", "link");
    QLabel* m_hint = makeLabel({}, "muted");
    QPushButton* m_resetZoom = makeButton("Reset zoom", "resetZoom", "link");
    QPushButton* m_showDetails = makeButton("Details", "details");
    QPushButton* m_showSpikes = makeButton("Spikes", "showSpikes");
    QWidget* m_axisButtons = new QWidget;
    Banner* m_failure = new Banner("runFailure");
    Banner* m_reasons = new Banner("verdictReasons");
    Banner* m_warnings = new Banner("warnings");
    Banner* m_stretchFailure = new Banner("stretchFailure");
    HistogramPlot* m_histogram;
    TailPlot* m_tail;
    TimelinePlot* m_timeline;
    SpanPicker* m_picker;
    SpikeView* m_spikes;
    SpikeMarks* m_timelineMarks = nullptr;
    SpikeMarks* m_tailMarks = nullptr;
    QWidget* m_distributions = new QWidget;
    QWidget* m_causes;
    FiguresTable* m_figures;
    FactList* m_details;
    QStackedWidget* m_plotsOrDetails;
    QSplitter* m_splitter;
};

} // namespace latlab::app
