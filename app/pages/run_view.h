// A run, live or stored: its verdict, warnings, plots and figures.
#pragma once

#include "app/window/banner.h"
#include "core/lab/run.h"

#include <QTimer>

class QSplitter;
class QStackedWidget;

namespace latlab::app {

class FactList;
class FiguresTable;
class HistogramPlot;
class TimelinePlot;

class RunView : public QWidget {
public:
    RunView();

    /// Call it again whenever the run has changed; calls in quick succession share one redraw.
    void showRun(std::shared_ptr<const Run> run);

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QLayout* buildHeader();
    QWidget* buildPlots();
    QLayout* buildToolbar();
    void redraw();
    void choosePngFile();
    void saveTo(const QString& path);

    std::shared_ptr<const Run> m_run;
    std::string m_drawnUuid;
    QTimer m_redrawTimer;
    QLabel* m_maximum = makeHeading({}, 2.7);
    QLabel* m_quantity = makeLabel({}, "muted");
    QLabel* m_title = makeParagraph({}, "muted");
    QLabel* m_verdict = makeParagraph({});
    QLabel* m_findings = makeParagraph({});
    QPushButton* m_logarithmic = makeButton("Log", "logAxis");
    QPushButton* m_linear = makeButton("Linear", "linearAxis");
    QLabel* m_saved = makeLabel({}, "muted");
    QPushButton* m_showDetails = makeButton("Details", "details");
    Banner* m_failure = new Banner("runFailure");
    Banner* m_warnings = new Banner("warnings");
    Banner* m_saveFailure = new Banner("saveFailure");
    HistogramPlot* m_histogram;
    TimelinePlot* m_timeline;
    FiguresTable* m_figures;
    FactList* m_details;
    QStackedWidget* m_plotsOrDetails;
    QSplitter* m_splitter;
};

} // namespace latlab::app
