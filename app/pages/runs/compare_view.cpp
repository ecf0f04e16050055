#include "app/pages/runs/compare_view.h"

#include "agent/common/util/text.h"
#include "app/forms/parameter_form.h"
#include "app/plots/histogram_plot.h"
#include "app/plots/tail_plot.h"
#include "app/plots/threshold_drag.h"
#include "app/views/export_dialog.h"
#include "app/widgets/fact_list.h"
#include "app/widgets/parts.h"
#include "core/analysis/claim.h"
#include "core/analysis/comparison_summary.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/experiment/regression.h"
#include "core/model/target_facts.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"

namespace latlab::app {

CompareView::CompareView(DatabaseThread& database)
    : m_database(database), m_reference(makeReferenceBox()), m_tail(new TailPlot),
      m_statistics(new TextTableView("comparedFigures", 0)),
      m_differences(new TextTableView("differences", 1)), m_evidence(new FactList) {
    m_summary->setFont(scaledFont(font(), 1.1));
    m_splitter = makeSplitter(buildPlots(), m_tables, 0);
    makeColumn(this, 0, 4, {m_summary, m_warnings, {m_splitter, 1}});
    allowDragging(m_tail);
    connect(m_fold, &QPushButton::toggled, m_legend, &QWidget::setHidden);
}

void CompareView::allowDragging(QCustomPlot* plot) {
    const auto handles = [this] {
        std::vector<Nanoseconds> lines;
        for (const auto& line : {m_threshold, m_overlay ? m_overlay->deadline : std::nullopt}) {
            lines.insert(lines.end(), line ? 1 : 0, line.value_or(Nanoseconds(0)));
        }
        return lines;
    };
    new ThresholdDrag(plot, handles, [this](Nanoseconds time) {
        m_thresholdText->setText(qs(roundedNs(time.count())));
    });
}

void CompareView::takeThreshold(const QString& text) {
    try {
        m_threshold = parseDeadline(text.toStdString());
    } catch (const Failure&) { // the field is marked
        m_threshold.reset();
    }
    if (m_overlay) {
        showStatistics();
        drawPlots();
    }
}

void CompareView::askForNames() {
    auto* dialog = named(new QDialog(this), "curveNames");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Names of the curves");
    auto* form = makeLayout<QFormLayout>(dialog, 16, 8);
    for (std::size_t i = 0; i < m_runs.size(); ++i) {
        auto* name =
            named(new QLineEdit(qs(m_runs[i].compared.label)), QString("curveName%1").arg(i + 1));
        name->setPlaceholderText(qs(letterOf(i)));
        name->setMaxLength(40);
        addField(form,
                 fontMetrics().elidedText(qs("Run " + std::to_string(m_runs[i].id) + ": " +
                                             m_runs[i].name + " · " + kernelType(m_runs[i].facts)),
                                          Qt::ElideMiddle, 460),
                 name, "The name in the plots, the tables and the exports. The run keeps its own.");
        connect(name, &QLineEdit::textChanged, this, [this, i](const QString& text) {
            Run& run = m_runs.at(i);
            run.compared.label = m_typedNames[run.uuid] = printable(trimmed(text.toStdString()));
            showRuns();
        });
    }
    QPushButton* done = makeButton("Done", "namesDone", "primary");
    connect(done, &QPushButton::clicked, dialog, &QDialog::accept);
    form->addRow(makeRow(nullptr, 0, 0, {Stretch{}, done}));
    dialog->open();
}

/// The plots take half of the window, and the tables are folded away if that leaves them too
/// little.
void CompareView::resizeEvent(QResizeEvent* /*event*/) {
    const int line = fontMetrics().height();
    const int plots =
        window()->width() * window()->height() / 2 / std::max(width() - 16, 1) + 4 * line;
    const int rest = m_splitter->height() - plots;
    m_fold->setChecked(rest >= 9 * line);
    m_splitter->setSizes({plots, std::max(rest, 9 * line)});
}

QLayout* CompareView::buildToolbar() {
    auto* bar = makeLayout<QHBoxLayout>(nullptr, 2, 4);
    for (const auto& [first, name, second, help] :
         {std::tuple("Overlaid", "overlaid", m_stacked,
                     "All runs in one plot, or each in its own."),
          {"Counts", "counts", m_fractions,
           "With fractions of each run's samples, runs of different lengths have the same height."},
          {"Log", "compareLog", m_linear, "The scale of the histogram's latency axis."}}) {
        auto* pair = new QButtonGroup(this);
        for (QPushButton* button : {makeButton(first, name), second}) {
            button->setCheckable(true);
            button->setChecked((button == second) == (second == m_fractions));
            button->setToolTip(tip(help));
            pair->addButton(button);
            bar->addWidget(button);
        }
        bar->addSpacing(8);
        connect(second, &QPushButton::toggled, this, &CompareView::drawPlots);
    }
    QPushButton* save = makeButton("Export…", "export");
    bindKey(save, QKeySequence::Save);
    connect(save, &QPushButton::clicked, this,
            [this] { new ExportDialog(this, m_database, m_runs, figure()); });
    connect(m_reference, &QComboBox::currentIndexChanged, this, &CompareView::drawPlots);
    m_reference->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_reference->setMinimumContentsLength(15);
    addItems(bar, {m_reference, Stretch{}, m_fold, save});
    return bar;
}

QWidget* CompareView::buildPlots() {
    auto* stacked = new QWidget;
    m_stack = makeLayout<QVBoxLayout>(stacked, 0, 0);
    auto* scroller = new QScrollArea; // for a tall stack
    scroller->setWidget(stacked);
    scroller->setFocusPolicy(Qt::NoFocus); // it scrolls to the focused plot by itself
    scroller->setWidgetResizable(true);
    stacked->setAutoFillBackground(false); // as with the plots themselves
    scroller->viewport()->setAutoFillBackground(false);
    auto* beside = makeRow(nullptr, 0, 0, {{scroller, 4}, {m_tail, 3}});
    return makeCard(6, 4, {buildToolbar(), m_legend, {beside, 1}, m_credit});
}

QWidget* CompareView::buildTables() {
    auto* evidence = new QScrollArea;
    evidence->setAccessibleName("Evidence");
    evidence->setWidget(m_evidence);
    evidence->setWidgetResizable(true);
    evidence->setBackgroundRole(QPalette::Base);
    m_evidence->setObjectName("evidence");
    m_evidence->setContentsMargins(6, 6, 6, 6);
    auto* pages = new QStackedWidget;
    for (QWidget* page : std::initializer_list<QWidget*>{m_statistics, m_differences, evidence}) {
        pages->addWidget(page);
    }
    for (const char* title : {"Statistics", "What differed", "Evidence"}) {
        m_tabs->addTab(title);
    }
    m_tabs->setDrawBase(false);
    m_tabs->setUsesScrollButtons(false);
    m_baseline->setToolTip(tip("The run that becomes A, and that the others are compared with."));
    m_baseline->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_baseline->setMinimumContentsLength(6);
    m_baseline->setMaximumWidth(fontMetrics().averageCharWidth() * 40);
    connect(m_tabs, &QTabBar::currentChanged, pages, &QStackedWidget::setCurrentIndex);
    connect(m_baseline, &QComboBox::activated, this, [this](int position) {
        std::rotate(m_runs.begin(), m_runs.begin() + position, m_runs.begin() + position + 1);
        showRuns();
    });
    m_series->setToolTip(tip("What is compared: all series of each run together, or one of them."));
    m_series->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_series->setMinimumContentsLength(7);
    connect(m_series, &QComboBox::activated, this, [this](int index) {
        for (Run& run : m_runs) {
            run.compared.series = index > 0 ? m_series->currentText().toStdString() : "";
        }
        showRuns();
    });
    m_thresholdText->setToolTip(tip("Counts the samples above a time, such as 50us. You can also "
                                    "drag its line or the deadline's, or right-click in a plot."));
    m_thresholdText->setFixedWidth(fontMetrics().horizontalAdvance("Threshold") + 24);
    markWhenWrong(m_thresholdText, parseDeadline);
    connect(m_thresholdText, &QLineEdit::textChanged, this, &CompareView::takeThreshold);
    QPushButton* names = makeButton("Names…", "nameCurves");
    names->setToolTip(tip("Names the curves in place of A and B."));
    connect(names, &QPushButton::clicked, this, &CompareView::askForNames);
    auto* top = makeRow(nullptr, 0, 6,
                        {m_tabs,
                         Stretch{},
                         m_series,
                         m_thresholdText,
                         names,
                         makeLabel("Baseline", "muted"),
                         {m_baseline, 3}});
    return makeCard(6, 2, {top, {pages, 1}});
}

void CompareView::addHistogram() {
    HistogramPlot* plot = m_histograms.emplace_back(new HistogramPlot);
    m_stack->addWidget(plot, 1);
    allowDragging(plot);
    connect(plot, &LatencyPlot::zoomChanged, this, [this, plot](bool zoomed) {
        if (std::exchange(m_following, true)) {
            return;
        }
        for (HistogramPlot* other : m_histograms) {
            if (other != plot) {
                zoomed ? other->zoomTo(plot->xAxis->range()) : other->resetZoom();
            }
        }
        m_following = false;
    });
}

void CompareView::compare(std::vector<Run> runs) {
    m_runs = std::move(runs);
    for (Run& run : m_runs) {
        run.compared.label = m_typedNames[run.uuid];
    }
    m_series->clear();
    for (const std::string& name : sharedSeriesNames(m_runs)) {
        m_series->addItem(m_series->count() == 0 ? "All series" : qs(name));
    }
    m_tabs->setCurrentIndex(0);
    m_tail->resetZoom();
    std::ranges::for_each(m_histograms, &LatencyPlot::resetZoom);
    showRuns();
}

void CompareView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && m_overlay) {
        QTimer::singleShot(0, this, &CompareView::showRuns);
    }
}

void CompareView::showStatistics() {
    auto [cells, runOfRow] = comparisonTable(m_runs, m_threshold);
    auto looks = transformed(runOfRow, [&](const auto& position) {
        return TextTableView::RowLook{position ? Theme::current().seriesPen(*position).color()
                                               : QColor(Qt::transparent),
                                      false};
    });
    m_statistics->showTable(std::move(cells), std::move(looks));
}

void CompareView::showRuns() {
    m_overlay = std::make_shared<Run>(overlayOf(m_runs));
    m_summary->setText(qs(comparisonSentence(m_runs)));
    askGate();
    m_warnings->showWarnings(comparisonWarnings(m_runs));
    showStatistics();
    m_statistics->parentWidget()->setMinimumHeight(
        m_statistics->heightForRows(m_runs.size() > 2 ? 7 : 5));
    TextTable differences = differencesTable(m_runs);
    m_tabs->setTabText(1, QString("What differed (%1)").arg(differences.size() - 1));
    const int columns = static_cast<int>(differences.front().size());
    m_differences->showTable(std::move(differences));
    for (int column = 1; column < columns; ++column) {
        m_differences->horizontalHeader()->setSectionResizeMode(
            column, columns <= 7 ? QHeaderView::Stretch : QHeaderView::Interactive);
    }
    FactList::Lines evidence;
    std::vector<LegendItem> legend;
    m_baseline->clear();
    for (std::size_t i = 0; i < m_runs.size(); ++i) {
        legend.push_back({{letteredName(m_runs, i), {}}, Theme::current().seriesPen(i)});
        const Claim claim = claimOf(m_runs[i]);
        evidence.emplace_back(labelOf(m_runs, i), runTitle(m_runs[i]) + '\n' +
                                                      verdictSentence(m_runs[i]) + ' ' +
                                                      claim.evidence + '\n' + claim.supports + ' ' +
                                                      claim.doesNotSupport);
        m_baseline->addItem(qs("Run " + std::to_string(m_runs[i].id) + ": " + m_runs[i].name));
    }
    m_evidence->showLines(evidence);
    m_legend->showItems(std::move(legend));
    drawPlots();
}

void CompareView::askGate() {
    if (const int request = ++m_gateRequests; m_runs.size() == 2) {
        m_database.ask(
            this, [runs = m_runs](RunReader store) { return regressionOf(runs, 1, {}, store); },
            [this, request](const Regression& gate) {
                if (request == m_gateRequests && gate.ratio) {
                    m_summary->setText(m_summary->text() + qs(' ' + labelOf(m_runs, 1) + " · " +
                                                              gate.sentence(labelOf(m_runs, 0))));
                }
            },
            m_warnings->onFailure());
    }
}

TypedFigure CompareView::figure() const {
    TypedFigure typed =
        figureOfView(m_linear->isChecked() || isSigned(*m_overlay),
                     m_histograms.empty() ? std::nullopt : m_histograms.front()->zoom());
    typed["normalised"].assign(m_fractions->isChecked() ? 1 : 0, "on");
    typed["stacked"].assign(m_stacked->isChecked() ? 1 : 0, "on");
    typed["series"].assign(m_series->currentIndex() > 0 ? 1 : 0,
                           m_series->currentText().toStdString());
    if (const Reference* reference = chosenReference(m_reference)) {
        typed["reference"] = {reference->id};
    }
    if (std::ranges::any_of(m_runs, [](const Run& run) { return !run.compared.label.empty(); })) {
        typed["label"] = transformed(m_runs, [](const Run& run) {
            return run.compared.label.empty() ? "auto" : run.compared.label;
        });
    }
    if (m_threshold) {
        typed["threshold"] = {exactTime(*m_threshold)};
    }
    return typed;
}

void CompareView::drawPlots() {
    Figure options = parseFigure(figure());
    if (m_threshold) {
        options.notes.emplace_back("threshold " + shortTime(*m_threshold), m_threshold->count());
    }
    const std::size_t runs = m_runs.size();
    const std::size_t plots = options.stacked ? runs : 1;
    while (m_histograms.size() < plots) {
        addHistogram();
    }
    for (std::size_t i = 0; i < m_histograms.size(); ++i) {
        HistogramPlot* plot = m_histograms[i];
        std::set<std::size_t> hidden{runs};
        for (std::size_t other = 0; options.stacked && other < runs; ++other) {
            hidden.insert(other == i ? runs : other);
        }
        plot->setVisible(i < plots);
        plot->setMinimumHeight(96);
        plot->setPlotStyle({true,
                            options.normalised,
                            options.stacked,
                            !options.stacked,
                            options.reference,
                            {},
                            {},
                            options.notes});
        if ((plot->xAxis->scaleType() == QCPAxis::stLinear) != options.linear) {
            plot->setLogarithmic(!options.linear);
        }
        plot->showRun(m_overlay, hidden);
    }
    m_tail->setPlotStyle(
        {.compared = true, .reference = options.reference, .notes = options.notes});
    m_tail->showRun(m_overlay, {runs});
    m_credit->setText(
        options.reference != nullptr ? qs(options.reference->footnote(m_overlay->plan.test)) : "");
    m_credit->setVisible(options.reference != nullptr);
}

} // namespace latlab::app
