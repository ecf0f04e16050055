#include "app/views/experiment_view.h"

#include "agent/common/util/text.h"
#include "app/plots/effects_chart.h"
#include "app/plots/histogram_grid.h"

namespace latlab::app {

ExperimentView::ExperimentView() : m_effects(new EffectsChart), m_grid(new HistogramGrid) {
    m_conclusion->setFont(scaledFont(font(), 1.1));
    QFrame* details = makeCard(10, 6, {m_setUp, m_remarks, m_table, m_method});
    QPushButton* fold = makeFold("Details", "showExperimentDetails", details);
    auto* head = makeRow(nullptr, 0, 8, {{m_conclusion, 1}, {fold, 0, Qt::AlignTop}});
    makeColumn(m_plots, 8, 6, {m_effects, {m_grid, 1}});
    makeScrollingColumn(this, {head, offers, m_warnings, details, {m_plots, 1}});
}

void ExperimentView::showExperiment(const Experiment& experiment) {
    const bool waiting = experiment.running && experiment.trials.empty();
    m_conclusion->setText(waiting ? "The results appear here, trial by trial."
                                  : qs(conclusionText(experiment)));
    m_setUp->setText(qs(setUpText(experiment)));
    m_remarks->setText(qs(join(remarksOn(experiment), "\n")));
    m_remarks->setVisible(!m_remarks->text().isEmpty());
    const std::pair now(experiment.id, experiment.trials.size());
    if (std::exchange(m_drawn, now) == now && experiment.id != 0) {
        return; // drawing takes CPU time, perhaps on the target itself
    }
    m_method->setText(qs(methodText(experiment.plan)));
    m_warnings->showWarnings(warningsOf(experiment));
    m_effects->showEffects(experiment);
    const GridContent content(experiment);
    m_grid->showCells(content);
    m_table->showTable(cellsTable(content.cells()));
    m_table->setFixedHeight(m_table->heightForRows(static_cast<int>(content.cells().size())));
    m_table->setVisible(!content.cells().empty());
}

} // namespace latlab::app
