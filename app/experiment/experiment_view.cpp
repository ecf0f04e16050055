#include "app/experiment/experiment_view.h"

#include "agent/protocol/text.h"
#include "app/experiment/effects_chart.h"
#include "app/experiment/histogram_grid.h"

namespace latlab::app {

ExperimentView::ExperimentView() : m_effects(new EffectsChart), m_grid(new HistogramGrid) {
    m_conclusion->setObjectName("conclusion");
    m_remarks->setObjectName("remarks");
    QFont larger = font();
    larger.setPointSizeF(QFontInfo(larger).pointSizeF() * 1.25);
    m_conclusion->setFont(larger);
    QFrame* card = makeCard();
    card->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* top = makeLayout<QVBoxLayout>(card, 14, 6);
    top->addWidget(m_conclusion);
    top->addWidget(m_setUp);
    top->addWidget(m_remarks);
    top->addLayout(offers);
    top->addWidget(m_effects);
    top->addWidget(m_method);
    auto* figures = makeLayout<QVBoxLayout>(m_figuresCard, 10, 6);
    figures->addWidget(m_grid, 1);
    figures->addWidget(m_table);

    QVBoxLayout* column = makeScrollingColumn(this);
    column->addWidget(m_warnings);
    column->addWidget(card);
    column->addWidget(m_figuresCard, 100);
    column->addStretch(1);
}

void ExperimentView::showExperiment(const Experiment& experiment) {
    const bool waiting = experiment.running && experiment.trials.empty();
    m_conclusion->setText(waiting ? "The results come here, trial by trial."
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
    m_figuresCard->setVisible(!content.cells().empty());
}

} // namespace latlab::app
