// An experiment's results: the conclusion, the effects, the histograms and the figures.
#pragma once

#include "app/checklist/parts.h"
#include "app/window/banner.h"
#include "core/experiment/experiment.h"

namespace latlab::app {

class EffectsChart;
class HistogramGrid;

class ExperimentView : public QScrollArea {
public:
    ExperimentView();

    void showExperiment(const Experiment& experiment);

    /// Under the conclusion, for what can be done about it.
    QHBoxLayout* const offers = makeLayout<QHBoxLayout>(nullptr, 0, 6);

private:
    QLabel* m_conclusion = makeParagraph({});
    QLabel* m_remarks = makeParagraph({});
    QLabel* m_setUp = makeParagraph({}, "muted");
    QLabel* m_method = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("experimentWarnings");
    EffectsChart* m_effects;
    QFrame* m_figuresCard = makeCard();
    HistogramGrid* m_grid;
    TextTableView* m_table = new TextTableView("combinations", 0);
    std::pair<std::int64_t, std::size_t> m_drawn{-1, 0}; ///< The id, and the number of trials.
};

} // namespace latlab::app
