#include "app/pages/run_view.h"

#include "app/pages/fact_list.h"
#include "app/pages/figures_table.h"
#include "app/plots/histogram_plot.h"
#include "app/plots/run_picture.h"
#include "app/plots/timeline_plot.h"
#include "core/analysis/test_figures.h"
#include "core/analysis/verdict.h"
#include "core/formats/run_text.h"

namespace latlab::app {

RunView::RunView()
    : m_histogram(new HistogramPlot), m_timeline(new TimelinePlot), m_figures(new FiguresTable),
      m_details(new FactList), m_plotsOrDetails(new QStackedWidget),
      m_splitter(new QSplitter(Qt::Vertical)) {
    QFrame* tableCard = makeCard();
    makeLayout<QVBoxLayout>(tableCard, 6, 0)->addWidget(m_figures);
    m_splitter->addWidget(buildPlots());
    m_splitter->addWidget(tableCard);
    m_splitter->setStretchFactor(0, 1);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setHandleWidth(8);

    auto* layout = makeLayout<QVBoxLayout>(this, 0, 8);
    layout->addLayout(buildHeader());
    layout->addWidget(m_failure);
    layout->addWidget(m_saveFailure);
    layout->addWidget(m_warnings);
    layout->addWidget(m_splitter, 1);

    m_redrawTimer.setSingleShot(true);
    m_redrawTimer.setInterval(10);
    connect(&m_redrawTimer, &QTimer::timeout, this, &RunView::redraw);
    connect(m_figures, &FiguresTable::hiddenChanged, this, &RunView::redraw);
}

QLayout* RunView::buildHeader() {
    m_maximum->setObjectName("maximum");
    m_maximum->setToolTip(tip("The maximum: the worst sample of all. A deadline holds only if "
                              "this is within it."));
    m_maximum->setMinimumWidth(m_maximum->fontMetrics().horizontalAdvance("8.88 ms"));
    m_verdict->setObjectName("verdict");
    QFont larger = font();
    larger.setPointSizeF(QFontInfo(larger).pointSizeF() * 1.15);
    m_verdict->setFont(larger);
    auto* grid = makeLayout<QGridLayout>(nullptr, 0, 0);
    grid->setHorizontalSpacing(20);
    grid->addWidget(m_quantity, 0, 0);
    grid->addWidget(m_maximum, 1, 0);
    grid->addWidget(m_title, 0, 1);
    grid->addWidget(m_verdict, 1, 1);
    m_findings->setObjectName("findings");
    grid->addWidget(m_findings, 2, 0, 1, 2);
    grid->setColumnStretch(1, 1);
    return grid;
}

QWidget* RunView::buildPlots() {
    auto* plots = new QWidget;
    auto* stack = makeLayout<QVBoxLayout>(plots, 0, 0);
    stack->addWidget(m_histogram, 5);
    stack->addWidget(m_timeline, 2);
    auto* details = new QScrollArea;
    details->setWidget(m_details);
    details->setWidgetResizable(true);
    details->setBackgroundRole(QPalette::Base);
    m_details->setContentsMargins(10, 6, 10, 6);
    m_plotsOrDetails->addWidget(plots);
    m_plotsOrDetails->addWidget(details);

    QFrame* card = makeCard();
    auto* layout = makeLayout<QVBoxLayout>(card, 6, 4);
    layout->addLayout(buildToolbar());
    layout->addWidget(m_plotsOrDetails, 1);
    return card;
}

QLayout* RunView::buildToolbar() {
    auto* bar = makeLayout<QHBoxLayout>(nullptr, 2, 4);
    QPushButton* logarithmic = m_logarithmic;
    QPushButton* linear = m_linear;
    logarithmic->setToolTip(
        tip("A logarithmic latency axis shows the peak and the tail together."));
    linear->setToolTip(tip("A linear latency axis is the classic cyclictest plot."));
    auto* axes = new QButtonGroup(this);
    for (QPushButton* button : {logarithmic, linear}) {
        button->setCheckable(true);
        axes->addButton(button);
        bar->addWidget(button);
    }
    logarithmic->setChecked(true);
    connect(logarithmic, &QPushButton::toggled, m_histogram, &HistogramPlot::setLogarithmic);

    QPushButton* reset = makeButton("Reset zoom", "resetZoom", "link");
    QLabel* hint = makeLabel("Scroll to zoom, drag to pan", "muted");
    hint->setToolTip(
        tip("With the histogram in focus, + and - zoom, the arrows pan and Home resets."));
    reset->hide();
    connect(reset, &QPushButton::clicked, m_histogram, &HistogramPlot::resetZoom);
    connect(m_histogram, &HistogramPlot::zoomChanged, reset, &QWidget::setVisible);
    connect(m_histogram, &HistogramPlot::zoomChanged, hint, &QWidget::setHidden);

    QPushButton* details = m_showDetails;
    details->setCheckable(true);
    details->setToolTip(tip("The target, the settings asked for and those in force, the loads' "
                            "rates and output, and the marks."));
    connect(details, &QPushButton::toggled, this, [this](bool shown) {
        m_plotsOrDetails->setCurrentIndex(shown ? 1 : 0);
        redraw();
    });
    QPushButton* save = makeButton("Save plot…", "savePlot");
    save->setToolTip(tip("Saves the histogram and the timeline as a PNG picture (Ctrl+S)."));
    save->setShortcut(QKeySequence::Save);
    connect(save, &QPushButton::clicked, this, &RunView::choosePngFile);

    bar->addSpacing(8);
    bar->addWidget(reset);
    bar->addWidget(hint);
    bar->addStretch();
    bar->addWidget(m_saved);
    bar->addWidget(details);
    bar->addWidget(save);
    return bar;
}

void RunView::showRun(std::shared_ptr<const Run> run) {
    m_run = std::move(run);
    if (!m_redrawTimer.isActive()) {
        m_redrawTimer.start();
    }
}

void RunView::showEvent(QShowEvent* /*event*/) {
    redraw();
}

void RunView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        m_redrawTimer.start();
    }
}

void RunView::redraw() {
    if (!m_run || !isVisible()) {
        return;
    }
    const Run& run = *m_run;
    const bool another = std::exchange(m_drawnUuid, run.uuid) != run.uuid;
    if (another) {
        m_figures->startOver(run);
        if (m_logarithmic->isEnabled() ==
            isSigned(run)) { // a logarithmic axis has no negative side
            m_logarithmic->setEnabled(!isSigned(run));
            (isSigned(run) ? m_linear : m_logarithmic)->setChecked(true);
        }
        m_quantity->setText("Maximum " + qs(quantityOf(run)));
        m_saved->clear();
        m_saveFailure->hide();
    }
    const Moments total = run.total().moments;
    const Verdict verdict = verdictOf(run);
    m_maximum->setText(total.samples > 0 ? qs(roundedTime(static_cast<double>(total.maxNs))) : "–");
    setRole(m_maximum, verdict == Verdict::Met ? "good" : verdict == Verdict::Missed ? "bad" : "");
    m_verdict->setText(
        qs(verdictSentence(run)).replace(" s.", "\u00a0s.")); // no lone unit on a line
    m_findings->setText(qs(testSentence(run)));
    m_findings->setVisible(!m_findings->text().isEmpty());
    m_title->setText(qs((run.id > 0 ? "Run " + std::to_string(run.id) + " · " : "") + run.name +
                        " · " + displayName(run.target) + " · " + stateName(run.state)));
    m_failure->showFailure(run.failure);
    m_warnings->showWarnings(run.warnings);
    m_figures->showRun(run);
    m_histogram->showRun(m_run, m_figures->hiddenSeries());
    m_timeline->showRun(m_run, m_figures->hiddenSeries());
    if (m_details->isVisible()) {
        m_details->showLines(runDetails(run));
    }
    if (another) {
        m_showDetails->setChecked(false);
        m_histogram->resetZoom();
        m_splitter->setSizes({1, m_figures->preferredHeight() + 14});
    }
}

void RunView::choosePngFile() {
    auto* dialog = new QFileDialog(this, "Save plot", QString("run-%1.png").arg(m_run->id),
                                   "PNG pictures (*.png)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("png");
    connect(dialog, &QFileDialog::fileSelected, this, &RunView::saveTo);
    dialog->open();
}

void RunView::saveTo(const QString& path) {
    const auto report = [view = QPointer(this), path](const std::optional<Failure>& failure) {
        if (view) {
            view->m_saveFailure->showFailure(failure);
            const QString name =
                view->fontMetrics().elidedText(QFileInfo(path).fileName(), Qt::ElideMiddle, 140);
            view->m_saved->setText(failure ? "" : "Saved " + name + ' ');
        }
    };
    QThreadPool::globalInstance()->start([image = runPicture(*m_run, *m_histogram, *m_timeline),
                                          path, report] {
        QMetaObject::invokeMethod(QCoreApplication::instance(),
                                  [report, failure = savePng(image, path)] { report(failure); });
    });
}

} // namespace latlab::app
