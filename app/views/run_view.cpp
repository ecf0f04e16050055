#include "app/views/run_view.h"

#include "app/plots/histogram_plot.h"
#include "app/plots/schedule_view.h"
#include "app/plots/span_picker.h"
#include "app/plots/spike_marks.h"
#include "app/plots/tail_plot.h"
#include "app/plots/timeline_plot.h"
#include "app/views/export_dialog.h"
#include "app/views/sample_loader.h"
#include "app/views/spike_view.h"
#include "app/views/statistics_table.h"
#include "app/views/threads_view.h"
#include "app/widgets/fact_list.h"
#include "app/widgets/parts.h"
#include "app/widgets/view_stack.h"
#include "core/analysis/claim.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/store/run_reader.h"
#include "core/text/recurrence_text.h"
#include "core/text/run_text.h"
#include "core/text/spike_text.h"

namespace latlab::app {
namespace {

std::pair<std::int64_t, std::size_t> changesOf(const Run& run) {
    return {judgementOf(run).maxNs.value_or(0), run.events.size() + run.warnings.size()};
}

} // namespace

RunView::RunView(DatabaseThread& database)
    : m_database(database), m_histogram(new HistogramPlot), m_tail(new TailPlot),
      m_timeline(new TimelinePlot),
      m_picker(
          new SpanPicker(m_timeline, [this](std::optional<TimeSpan> span) { showRange(span); })),
      m_spikes(new SpikeView), m_causes(m_spikes->makeCausesTable()),
      m_statistics(new StatisticsTable), m_details(new FactList), m_threads(new ThreadsView),
      m_plotsOrDetails(new ViewStack),
      m_splitter(
          makeSplitter(buildPlots(), makeCard({6, 2, 6, 2}, 0, {m_statistics, m_causes}), 0)) {
    makeColumn(this, 0, 4,
               {buildHeader(), m_failure, m_rangeFailure, m_reasons, m_warnings, {m_splitter, 1}});

    m_samples = new SampleLoader(m_timeline, database, m_rangeFailure->onFailure());
    m_redrawTimer.setSingleShot(true);
    connect(&m_redrawTimer, &QTimer::timeout, this, &RunView::redraw);
    connect(m_statistics, &StatisticsTable::hiddenChanged, this, &RunView::redraw);
    connectSpikes();
    connectPanes();
    for (QPushButton* button :
         {m_why, m_report, m_unfoldWarnings, m_wholeRun, m_showSpikes, m_showThreads}) {
        button->hide(); // or they would all count towards the window's least width
    }
}

void RunView::connectSpikes() {
    const auto open = [this](const Spike& clicked) {
        const auto found = std::ranges::find_if(m_run->spikes, [&](const Spike& spike) {
            return spike.series == clicked.series && spike.atNs == clicked.atNs;
        });
        m_showSpikes->setChecked(true);
        m_spikes->choose(static_cast<std::size_t>(found - m_run->spikes.begin()));
    };
    m_timelineMarks = new SpikeMarks(m_timeline, SpikeMarks::onTimeline, open);
    m_tailMarks = new SpikeMarks(m_tail, SpikeMarks::inTail, open);
    m_spikes->hide();
    m_causes->hide();
    connect(m_spikes, &SpikeView::changed, this, &RunView::redraw);
    connect(m_resetZoom, &QPushButton::clicked, &m_spikes->schedule(), &ScheduleView::resetZoom);
    connect(&m_spikes->schedule(), &ScheduleView::zoomChanged, this, &RunView::showHint);
}

/// The details and the threads each cover the plots, and the spikes uncover them again.
void RunView::connectPanes() {
    m_showSpikes->setToolTip(tip("What delayed each of the worst samples. A click on a ring in the "
                                 "timeline or the tail opens that one."));
    m_showThreads->setToolTip(tip("Each thread's period, deadline and misses, where its time went, "
                                  "and its estimated worst case."));
    m_showDetails->setToolTip(tip("The target, the requested settings and those in effect, the "
                                  "loads' rates and output, and the marks."));
    for (QPushButton* button : {m_showSpikes, m_showThreads, m_showDetails}) {
        button->setCheckable(true);
        connect(button, &QPushButton::toggled, this, [this, button](bool on) {
            for (QPushButton* other : {m_showSpikes, m_showThreads, m_showDetails}) {
                const QSignalBlocker once(other);
                other->setChecked(other->isChecked() && (other == button || !on));
            }
            m_plotsOrDetails->setCurrentIndex(m_showDetails->isChecked()   ? 1
                                              : m_showThreads->isChecked() ? 2
                                                                           : 0);
            redraw();
        });
    }
}

/// The spike view replaces the histogram and the statistics. The timeline stays.
void RunView::drawSpikes(const Run& run) {
    const bool explains =
        (run.plan.settings.valueOr(key::explain, false) || run.followsProgram()) &&
        !run.isImported();
    const bool shown = explains && m_showSpikes->isChecked();
    m_showSpikes->setVisible(explains);
    const std::size_t findings = findingsOfProgram(run).size();
    m_showSpikes->setText(findings > 0           ? qs(counted(findings, "finding"))
                          : run.followsProgram() ? "Worst jobs"
                                                 : "Spikes");
    m_showThreads->setVisible(!run.threads.empty());
    for (QWidget* usual : std::initializer_list<QWidget*>{m_distributions, m_statistics}) {
        usual->setVisible(!shown);
    }
    m_axisButtons->setVisible(!shown && m_plotsOrDetails->currentIndex() == 0);
    m_spikes->setVisible(shown);
    if (shown) {
        m_spikes->showRun(m_run);
    }
    m_spikes->setCramped(isCramped());
    m_causes->setVisible(shown);
    m_splitter->widget(1)->setVisible(shown ? m_spikes->showsParts() : !m_showThreads->isChecked());
    m_timelineMarks->show(run, m_statistics->hiddenSeries(),
                          shown && !run.spikes.empty() ? &run.spikes[m_spikes->position()]
                                                       : nullptr);
    m_tailMarks->show(m_range ? *m_range : run, m_statistics->hiddenSeries(), nullptr);
}

QLayout* RunView::buildHeader() {
    m_maximum->setToolTip(tip("The maximum: the worst sample of all. A deadline is met only if the "
                              "maximum does not exceed it."));
    m_maximum->setMinimumWidth(m_maximum->fontMetrics().horizontalAdvance("8.88 ms"));
    m_verdict->setFont(scaledFont(font(), 1.05));
    auto* grid = makeLayout<QGridLayout>(nullptr, 0, 0);
    grid->setHorizontalSpacing(20);
    grid->addWidget(m_quantity, 0, 0);
    grid->addWidget(m_maximum, 1, 0);
    grid->addLayout(makeRow(nullptr, 0, 6, {{m_title, 1}, m_unfoldWarnings}), 0, 1);
    grid->addWidget(m_verdict, 1, 1);
    grid->addLayout(makeRow(nullptr, 0, 6, {m_why, m_report}), 0, 2, 2, 1);
    grid->addWidget(m_findings, 2, 0, 1, 3);
    m_report->setToolTip(tip("Saves a report on this run, as PDF or HTML."));
    connect(m_why, &QPushButton::clicked, this, &RunView::askWhy);
    connect(m_report, &QPushButton::clicked, this,
            [this] { openExport()->setFormat(ExportFormat::ReportPdf); });
    grid->setColumnStretch(1, 1);
    return grid;
}

QWidget* RunView::buildPlots() {
    auto* plots = new QWidget;
    makeRow(m_distributions, 0, 0, {{m_histogram, 5}, {m_tail, 3}});
    makeColumn(plots, 0, 0, {{m_distributions, 5}, {m_spikes, 6}, {m_timeline, 2}});
    auto* details = new QScrollArea;
    details->setWidget(m_details);
    details->setWidgetResizable(true);
    details->setBackgroundRole(QPalette::Base);
    m_details->setContentsMargins(10, 6, 10, 6);
    m_plotsOrDetails->addWidget(plots);
    m_plotsOrDetails->addWidget(details);
    m_plotsOrDetails->addWidget(m_threads);

    return makeCard(4, 0, {buildToolbar(), {m_plotsOrDetails, 1}});
}

QLayout* RunView::buildToolbar() {
    m_logarithmic->setToolTip(
        tip("A logarithmic latency axis shows the peak and the tail together."));
    m_linear->setToolTip(tip("A linear latency axis is the classic cyclictest plot."));
    auto* axisBar = makeLayout<QHBoxLayout>(m_axisButtons, 0, 4);
    auto* axes = new QButtonGroup(this);
    for (QPushButton* button : {m_logarithmic, m_linear}) {
        button->setCheckable(true);
        axes->addButton(button);
        axisBar->addWidget(button);
    }
    m_logarithmic->setChecked(true);
    connect(m_logarithmic, &QPushButton::toggled, m_histogram, &HistogramPlot::setLogarithmic);

    QPushButton* tail = makeButton("Tail", "showTail");
    tail->setToolTip(
        tip("The fraction of samples above each latency (CCDF): how rare a delay is."));
    tail->setCheckable(true);
    tail->setChecked(true);
    connect(tail, &QPushButton::toggled, this, [this](bool shown) {
        m_tail->setVisible(shown);
        redraw();
    });
    m_hint->setToolTip(tip(
        "With a plot in focus, + and - zoom, the arrows pan and Home resets. On the timeline the "
        "arrows move the selected time range, and with Shift its end; Page Up and Page Down pan."));
    m_hint->setMinimumWidth(1);
    m_resetZoom->hide();
    for (LatencyPlot* plot : std::initializer_list<LatencyPlot*>{m_histogram, m_tail}) {
        connect(m_resetZoom, &QPushButton::clicked, plot, &LatencyPlot::resetZoom);
        connect(plot, &LatencyPlot::zoomChanged, this, &RunView::showHint);
    }
    connect(m_resetZoom, &QPushButton::clicked, &m_timeline->zoom(), &TimeZoom::reset);
    connect(&m_timeline->zoom(), &TimeZoom::changed, this, &RunView::showHint);
    connect(m_wholeRun, &QPushButton::clicked, m_picker, &SpanPicker::clear);

    m_unfoldWarnings->setCheckable(true);
    connect(m_unfoldWarnings, &QPushButton::toggled, this, &RunView::redraw);
    QPushButton* save = makeButton("Export…", "export");
    save->setToolTip(tip("A plot, a report or the data, to a file or the clipboard (Ctrl+S)."));
    bindKey(save, QKeySequence::Save);
    connect(save, &QPushButton::clicked, this, &RunView::openExport);

    addItems(axisBar, {Gap{8}, tail});
    return makeRow(nullptr, 2, 4,
                   {m_showSpikes, m_showThreads, m_axisButtons, m_resetZoom, m_wholeRun, m_hint,
                    Stretch{}, m_showDetails, save});
}

void RunView::showRun(std::shared_ptr<const Run> run) {
    m_run = std::move(run);
    // Redraw at most four times a second, unless there is a new maximum, event or warning.
    constexpr qint64 restMs = 250;
    const bool isRoutine = m_run->state == RunState::Running && m_run->uuid == m_drawnUuid &&
                           m_drawnChanges == changesOf(*m_run);
    const int waitMs =
        static_cast<int>(std::max<qint64>(isRoutine ? restMs - m_sinceDrawn.elapsed() : 0, 10));
    if (!m_redrawTimer.isActive() || m_redrawTimer.remainingTime() > waitMs) {
        m_redrawTimer.start(waitMs);
    }
}

void RunView::showEvent(QShowEvent* /*event*/) {
    redraw();
}

void RunView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        m_redrawTimer.start(10);
    }
}

void RunView::drawHeader(const Run& run) {
    const Judgement judgement = judgementOf(run);
    // Omit gaps that the run may still fill, and "broke-off" if the failure is shown anyway.
    std::vector<std::string> reasons;
    for (const EvidenceGap& reason : judgement.reasons) {
        if (!reason.mayClose && (reason.id != "broke-off" || !run.failure)) {
            reasons.push_back(reason.message);
        }
    }
    const bool isUndecided =
        !judgement.reasons.empty() && (run.state != RunState::Running || !reasons.empty());
    m_quantity->setText(
        "Maximum " + qs(run.series.empty() || judgement.quantity == run.series.front().info.quantity
                            ? quantityOf(run)
                            : quantityName(judgement.quantity, run.plan.test)));
    if (run.followsProgram() && judgement.worstSeries) {
        const QString thread = qs(run.series[*judgement.worstSeries].info.name);
        m_quantity->setText("Maximum of " + thread);
    }
    m_maximum->setText(qs(maximumText(judgement.maxNs, run.maxIsLowerBound())));
    setRole(m_maximum, judgement.verdict == Verdict::Missed                          ? "bad"
                       : judgement.verdict == Verdict::Met || judgement.isMetSoFar() ? "good"
                       : isUndecided                                                 ? "undecided"
                                                                                     : "");
    m_reasons->showReasons(reasons);
    m_verdict->setText(
        qs(verdictSentence(run)).replace(" s.", "\u00a0s.")); // keeps the unit with its number
    const Claim claim = claimOf(run);
    const bool ended = run.state != RunState::Running;
    const bool isSaidBelow = isCramped() && !findingsOfProgram(run).empty();
    // The search for a period is too slow for each redraw.
    if (const std::pair age(run.uuid, ended ? -1 : run.elapsedNs / 10'000'000'000);
        !run.series.empty() && !run.series.front().timeline.empty() &&
        std::exchange(m_recurrenceAge, age) != age) {
        m_recurrence = recurrenceText(run);
    }
    const std::string recurring =
        m_recurrenceAge.first == run.uuid && !m_recurrence.empty() ? m_recurrence + ' ' : "";
    m_findings->setText(qs(recurring + (isSaidBelow ? "" : testSentence(run)) + ' ' +
                           (ended && !isCramped() ? claim.evidence : ""))
                            .trimmed());
    m_findings->setToolTip(
        claim.evidence.empty() ? "" : tip(claim.supports + ' ' + claim.doesNotSupport));
    m_findings->setVisible(!m_findings->text().isEmpty());
    m_title->setText(qs(runTitle(run)));
    m_failure->showFailure(run.failure);
    drawWarnings(otherWarnings(run, judgement));
    drawNextStep(run, judgement.verdict);
}

/// Where room is short, the warnings shrink to a link, which shows how the first of them begins.
void RunView::drawWarnings(const std::vector<Warning>& warnings) {
    const bool isFolded = isCramped() && !warnings.empty();
    m_unfoldWarnings->setVisible(isFolded);
    m_warnings->showWarnings(isFolded && !m_unfoldWarnings->isChecked() ? std::vector<Warning>()
                                                                        : warnings);
    if (isFolded) {
        const Warning& first = *std::ranges::min_element(warnings, {}, Banner::rankOf);
        const QString start =
            fontMetrics().elidedText("⚠ " + qs(first.message), Qt::ElideRight, width() * 2 / 5);
        m_unfoldWarnings->setText(
            first.id == "virtual-machine" ? "Virtual machine" : QString(start).replace('&', "&&"));
        m_unfoldWarnings->setToolTip(tip(first.message));
    }
}

bool RunView::isCramped() const {
    return height() < 42 * fontMetrics().height();
}

void RunView::resizeEvent(QResizeEvent* /*event*/) {
    m_redrawTimer.start(10);
}

void RunView::drawNextStep(const Run& run, Verdict verdict) {
    const bool canRepeat = m_explain && run.state != RunState::Running && !run.isImported() &&
                           run.plan.traits().canBeExplained;
    const bool hasFindings = !findingsOfProgram(run).empty();
    m_why->setText(hasFindings && verdict != Verdict::Missed ? "Findings" : "Why?");
    m_why->setVisible((verdict == Verdict::Missed || hasFindings) &&
                      (run.spikes.empty() ? canRepeat : !m_showSpikes->isChecked()));
    m_why->setToolTip(
        tip(run.spikes.empty()
                ? "Repeats the run with kernel tracing, which shows what delays each spike."
                : "Shows what delayed each spike."));
    m_report->setVisible(verdict == Verdict::Met);
}

void RunView::askWhy() {
    m_showSpikes->setChecked(true);
    try {
        if (m_run->spikes.empty()) {
            m_explain(Run(*m_run)); // a copy, since the new run replaces this one
        }
    } catch (const Failure& failure) {
        m_rangeFailure->showFailure(failure);
    }
}

void RunView::redraw() {
    if (!m_run || !isVisible()) {
        return;
    }
    m_redrawTimer.stop();
    const Run& run = *m_run;
    m_sinceDrawn.start();
    m_drawnChanges = changesOf(run);
    const bool another = std::exchange(m_drawnUuid, run.uuid) != run.uuid;
    const bool hasGrown = std::exchange(m_drawnThreads, run.threads.size()) != run.threads.size();
    if (another || hasGrown) {
        m_statistics->startOver(run);
    }
    if (another) {
        if (m_logarithmic->isEnabled() ==
            isSigned(run)) { // a logarithmic axis has no negative side
            m_logarithmic->setEnabled(!isSigned(run));
            (isSigned(run) ? m_linear : m_logarithmic)->setChecked(true);
        }
        m_range.reset();
        m_timeline->zoom().reset();
        m_rangeFailure->hide();
        m_timeline->setVisible(run.hasTimeline());
    }
    drawHeader(run);
    m_picker->follow(m_run);
    m_wholeRun->setVisible(m_range != nullptr);
    drawSpikes(run);
    showHint();
    m_statistics->showRun(m_range ? *m_range : run);
    drawPlots(another);
    if (m_threads->isVisible()) {
        m_threads->showRun(run);
    }
    if (m_details->isVisible()) {
        FactList::Lines lines = claimLines(run);
        std::ranges::copy(runDetails(run), std::back_inserter(lines));
        m_details->showLines(lines);
    }
    if (another) {
        m_showDetails->setChecked(false);
        m_showThreads->setChecked(false);
    }
    if (another || hasGrown) {
        m_splitter->setSizes({1, m_statistics->preferredHeight(isCramped() ? 1 : 5) + 8});
    }
}

void RunView::drawPlots(bool another) {
    const Run& run = *m_run;
    for (LatencyPlot* plot : std::initializer_list<LatencyPlot*>{m_histogram, m_tail}) {
        // A time range keeps the whole run's axis, so that their difference is easy to see.
        plot->setPlotStyle({.frame = m_range ? run.totalMoments() : Moments()});
        if (plot->isVisibleTo(m_distributions) && !m_distributions->isHidden()) {
            plot->showRun(m_range ? m_range : m_run, m_statistics->hiddenSeries());
        }
        if (another && plot->zoom()) {
            plot->resetZoom();
        }
    }
    std::set<std::size_t> hidden = m_statistics->hiddenSeries();
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        // It has no spikes, and the legend is hidden now. A job's parts would only crowd the plot.
        if (!run.isPrimary(run.series[i]) && (m_spikes->isVisible() || run.followsProgram())) {
            hidden.insert(i);
        }
    }
    m_samples->follow(m_run);
    m_timeline->showRun(m_run, hidden);
}

void RunView::showHint() {
    const bool zoomedInTime = m_timeline->zoom().isZoomed();
    const bool zoomed = m_spikes->isHidden() ? m_histogram->zoom() || m_tail->zoom()
                                             : m_spikes->schedule().zoom().has_value();
    m_resetZoom->setVisible((zoomed || zoomedInTime) && m_plotsOrDetails->currentIndex() == 0);
    if (!m_run) {
        return;
    }
    m_hint->setText(
        m_plotsOrDetails->currentIndex() != 0              ? ""
        : !m_spikes->isHidden() && m_run->followsProgram() ? "Scroll to zoom, drag to pan"
        : !m_spikes->isHidden()                            ? qs(spikeCountText(*m_run))
        : m_range
            ? qs("Showing " + lengthText(m_range->fromNs) + " to " + lengthText(m_range->elapsedNs))
        : zoomedInTime           ? "Right-drag pans the timeline"
        : !m_run->spikes.empty() ? "Click a ring to see its cause"
        : m_run->hasTimeline()   ? "Scroll to zoom; drag over the timeline"
                                 : "Scroll to zoom, drag to pan");
}

void RunView::showRange(std::optional<TimeSpan> span) {
    m_rangeFailure->hide();
    if (!span) {
        m_range.reset();
        redraw();
        return;
    }
    const auto show = [this, run = m_run, span](const std::vector<Tally>& tallies) {
        if (m_run->uuid == run->uuid && m_picker->span() == span) {
            m_range = std::make_shared<Run>(runInRange(*run, *span, tallies));
            redraw();
        }
    };
    m_database.ask(
        this, [id = m_run->id, span](RunReader store) { return store.loadTallies(id, *span); },
        show, m_rangeFailure->onFailure());
}

ExportDialog* RunView::openExport() {
    const auto zoom = m_spikes->isVisible() ? m_spikes->schedule().zoom() : std::nullopt;
    const bool showsSpike = m_spikes->isVisible() && !m_run->spikes.empty();
    TypedFigure typed = figureOfView(m_linear->isChecked(), m_histogram->zoom());
    typed["plot"].assign(showsSpike ? 1 : 0, "spike");
    const std::set<std::size_t> hidden = m_statistics->hiddenSeries();
    for (std::size_t i = 0; hidden != hiddenAtFirst(*m_run) && i <= m_run->series.size(); ++i) {
        if (!hidden.contains(i)) {
            typed["series"].push_back(i < m_run->series.size() ? m_run->series[i].info.name
                                                               : "All");
        }
    }
    return new ExportDialog(this, m_database, {*m_run}, typed,
                            {m_range,
                             showsSpike ? std::optional(m_spikes->position()) : std::nullopt,
                             zoom ? std::optional(std::pair(zoom->from, zoom->to)) : std::nullopt});
}

} // namespace latlab::app
