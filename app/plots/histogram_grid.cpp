#include "app/plots/histogram_grid.h"

#include "app/widgets/widgets.h"
#include "core/analysis/test_summary.h"
#include "core/experiment/guide_text.h"

namespace latlab::app {
namespace {

std::vector<Cell> cellsOfStep(const StepResult& result) {
    const std::string what =
        std::string(textsOf(result.step).quantity) + ' ' + textsOf(result.step).disturbance;
    std::vector<Cell> cells{result.before, result.after};
    cells.front().label = (result.switched.empty() ? "Unchanged: " : "Before: ") + what;
    cells.back().label = "After";
    cells.resize(result.switched.empty() ? 1 : 2);
    return cells;
}

std::optional<Nanoseconds> sharedDeadline(const ExperimentPlan& plan) {
    if (!plan.qualification) {
        return parseDeadline(plan.base.deadline);
    }
    std::set<std::optional<Nanoseconds>> deadlines;
    for (const PlanStep& step : plan.qualification->plan.steps) {
        deadlines.insert(parseDeadline(step.run.deadline));
    }
    return deadlines.size() == 1 ? *deadlines.begin() : std::nullopt;
}

} // namespace

GridContent::GridContent(std::vector<Cell> cells, std::optional<Nanoseconds> deadline)
    : m_cells(std::move(cells)), m_deadline(deadline) {
    for (const Cell& cell : m_cells) {
        const std::uint64_t most = std::max(m_frame.samples, cell.total.moments.samples);
        m_frame.merge(cell.total.moments);
        m_frame.samples = most;
    }
}

GridContent::GridContent(const Experiment& guide, const StepResult& result)
    : GridContent(cellsOfStep(result),
                  result.step == ClockStep || result.step == MemoryStep // they time other things
                      ? std::nullopt
                      : parseDeadline(guide.plan.base.deadline)) {}

GridContent::GridContent(const Experiment& experiment)
    : GridContent(cellsOf(experiment), sharedDeadline(experiment.plan)) {
    const ExperimentPlan& plan = experiment.plan;
    // A few histograms go in one column, where their tails are easiest to compare.
    const std::size_t last = !plan.isComparison() ? 1 : plan.factors.back().levels.size();
    m_columns = static_cast<int>(plan.factors.size() > 1 && last <= 3 && m_cells.size() / last <= 8
                                     ? last
                                     : std::min<std::size_t>((m_cells.size() + 2) / 3, 3));
    m_columns = std::max(m_columns, 1);
}

int GridContent::rows() const {
    return (static_cast<int>(m_cells.size()) + m_columns - 1) / m_columns;
}

void GridContent::fill(HistogramPlot& plot, std::size_t cell) const {
    const Cell& own = m_cells.at(cell);
    const auto run = std::make_shared<Run>();
    run->uuid = own.label;
    run->state = own.runs.empty() ? RunState::Running : RunState::Finished;
    run->deadline = m_deadline;
    run->series = {{{"cell", "Samples", own.quantity, std::nullopt, {}}, own.total}};
    if (m_columns > 1) {
        plot.setNarrow();
    }
    plot.setPlotStyle({.normalised = true, .stacked = true, .titled = false, .frame = m_frame});
    plot.setLogarithmic(!isSigned(*run));
    plot.showRun(run, {1});
}

HistogramGrid::HistogramGrid() : m_layout(makeLayout<QGridLayout>(this, 0, 0)) {
    setObjectName("histogramGrid");
    m_layout->setHorizontalSpacing(8);
    m_layout->setVerticalSpacing(2);
}

void HistogramGrid::showCells(const GridContent& content) {
    const std::vector<Cell>& cells = content.cells();
    if (std::exchange(m_columns, content.columns()) != content.columns() ||
        m_tiles.size() != cells.size()) {
        for (const Tile& tile : std::exchange(m_tiles, {})) {
            delete tile.title;
            delete tile.plot;
        }
        for (int i = 0; i < std::ssize(cells); ++i) {
            const Tile& tile = m_tiles.emplace_back(Tile{makeLabel({}), new HistogramPlot});
            tile.title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            tile.plot->setMinimumHeight(112);
            tile.plot->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
            tile.plot->setInteractions({}); // they keep their common scale
            tile.plot->setFocusPolicy(Qt::NoFocus);
            m_layout->addWidget(tile.title, i / m_columns * 2, i % m_columns);
            m_layout->addWidget(tile.plot, i / m_columns * 2 + 1, i % m_columns);
        }
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
        m_tiles[i].title->setText(qs(cells[i].label));
        m_tiles[i].title->setToolTip(tip(cells[i].label));
        content.fill(*m_tiles[i].plot, i);
    }
    setVisible(!cells.empty());
}

} // namespace latlab::app
