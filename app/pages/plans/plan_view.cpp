#include "app/pages/plans/plan_view.h"

#include "agent/common/util/text.h"
#include "app/pages/plans/plan_history_plot.h"
#include "app/plots/histogram_grid.h"
#include "app/widgets/theme.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

QColor colourOfVerdict(Verdict verdict) {
    const Theme theme = Theme::current();
    return verdict == Verdict::Met      ? theme.good
           : verdict == Verdict::Missed ? theme.bad
                                        : theme.muted;
}

} // namespace

PlanView::PlanView(DatabaseThread& database, const std::function<void(std::int64_t)>& openRun)
    : m_database(database), m_grid(new HistogramGrid),
      m_history(new PlanHistoryPlot([this](std::size_t position) { showPoint(position); })) {
    m_conclusion->setFont(scaledFont(font(), 1.15));
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_tabs->setDrawBase(false);
    m_tabs->setAccessibleName("Plots");
    m_tabs->addTab("Histograms");
    m_tabs->addTab("History");
    auto* histograms = new QScrollArea;
    auto* holder = new QWidget;
    makeColumn(holder, 0, 0, {m_grid});
    scrollVertically(named(histograms, "stepHistograms", "Histograms"), holder);
    histograms->setBackgroundRole(QPalette::Base);
    auto* history = new QWidget;
    makeColumn(history, 0, 2, {{m_history, 1}, m_change, m_differences});
    m_plots->addWidget(histograms);
    m_plots->addWidget(history);
    makeColumn(this, 0, 4,
               {m_conclusion,
                m_failure,
                makeCard({6, 2, 6, 4}, 2, {m_table, m_details}),
                {makeCard({6, 2, 6, 4}, 2,
                          {makeRow(nullptr, 0, 8, {m_tabs, {m_subject, 1}, m_open}), {m_plots, 1}}),
                 1}});

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (index.isValid() && static_cast<std::size_t>(index.row()) != m_row) {
                    m_row = static_cast<std::size_t>(index.row());
                    m_isRowChosen = true;
                    showRow();
                }
            });
    connect(m_tabs, &QTabBar::currentChanged, this, [this](int tab) {
        m_plots->setCurrentIndex(tab);
        showRow();
    });
    connect(m_open, &QPushButton::clicked, this, [this, openRun] { openRun(m_runToOpen); });
    connect(m_table, &QTableView::activated, m_open, &QPushButton::click);
}

void PlanView::showRun(PlanRun run) {
    m_isRowChosen = m_isRowChosen && !m_run.results.empty() && m_run.id() == run.id();
    m_run = std::move(run);
    m_rows = resultRowsOf(m_run);
    const Verdict verdict = m_run.verdict();
    m_conclusion->setText(qs(planConclusion(m_run)));
    setRole(m_conclusion, verdict == Verdict::Met                     ? "good"
                          : verdict == Verdict::Missed                ? "bad"
                          : m_run.state() == ExperimentState::Running ? ""
                                                                      : "undecided");
    if (!m_isRowChosen) { // the row that decides
        const auto deciding = std::ranges::find_if(m_rows, [&](const ResultRow& row) {
            return row.verdict == verdict && (row.step > 0 || verdict != Verdict::Met);
        });
        m_row = deciding == m_rows.end() ? 0 : static_cast<std::size_t>(deciding - m_rows.begin());
    }
    m_table->showTable(resultsTable(m_run, m_rows), transformed(m_rows, [](const ResultRow& row) {
                           return TextTableView::RowLook{colourOfVerdict(row.verdict)};
                       }));
    m_table->setFixedHeight(m_table->heightForRows(std::min(
        static_cast<int>(m_rows.size()), std::clamp((window()->height() - 480) / 30, 4, 10))));
    m_table->selectRow(static_cast<int>(m_row));
    showRow();
}

void PlanView::showRow() {
    const ResultRow& row = m_rows.at(m_row);
    const Experiment& result = m_run.results.at(row.result);
    const std::string details = join(row.sentences, " ");
    m_details->setText(qs(printable(details, 260)));
    m_details->setToolTip(tip(details));
    m_runToOpen = row.attempt == nullptr ? 0 : row.attempt->run;
    m_open->setEnabled(m_runToOpen != 0);
    m_failure->hide();
    m_subject->setText(qs(displayName(result.plan.target) +
                          (result.trials.empty() ? "" : " · " + result.trials.front().kernel)));
    m_tabs->currentIndex() == 0 ? m_grid->showCells(GridContent(result)) : showHistory();
}

void PlanView::showLive(std::size_t result, const std::string& step, const Run& run) {
    if (isVisible() && m_tabs->currentIndex() == 0 && m_rows.at(m_row).result == result) {
        m_grid->showCells(GridContent({Cell{{}, step, {run.id}, run.total()}}, run.deadline));
    }
}

void PlanView::showHistory() {
    const ResultRow& row = m_rows.at(m_row);
    const std::string target = m_run.results.at(row.result).plan.target;
    const std::string step = row.step > 0 ? row.name : m_run.plan().steps.front().run.name;
    m_subject->setText(
        qs(step + " on " + displayName(target) + " · Click a result to see what differed"));
    m_database.ask(
        this,
        [name = m_run.plan().name, target, step](QualificationStore store) {
            return historyOfStep(store.history(name, target, maxHistory), step);
        },
        [this, request = ++m_requests](std::vector<HistoryPoint> points) {
            if (request == m_requests) {
                m_points = std::move(points);
                const auto own = std::ranges::find(m_points, m_run.id(), &HistoryPoint::planRun);
                const auto position = own == m_points.end()
                                          ? m_points.size() - 1
                                          : static_cast<std::size_t>(own - m_points.begin());
                m_history->showPoints(m_points, position);
                showPoint(position);
            }
        },
        m_failure->onFailure());
}

void PlanView::showPoint(std::size_t position) {
    m_differences->hide();
    if (position >= m_points.size()) {
        return m_change->setText("This step has no result yet.");
    }
    const HistoryPoint point = m_points[position];
    m_runToOpen = point.attempt.run;
    m_open->setEnabled(true);
    m_database.ask(
        this, [point](RunReader store) { return whatDifferedAt(point, store); },
        [this, point, request = ++m_requests](const TextTable& table) {
            if (request != m_requests) {
                return;
            }
            const auto& change = point.attempt.change;
            m_change->setText(qs("Plan " + std::to_string(point.planRun) +
                                 (change ? " · " + change->sentence("the result before") : ".") +
                                 (table.size() > 1 ? "" : ' ' + table.front().front())));
            m_differences->showTable(table);
            m_differences->setFixedHeight(m_differences->heightForRows(
                std::min(static_cast<int>(table.size()) - 1, window()->height() < 700 ? 2 : 4)));
            m_differences->setVisible(table.size() > 1);
        },
        m_failure->onFailure());
}

} // namespace latlab::app
