// An experiment's results: the conclusion, the effects, the histograms and the statistics.
#pragma once

#include "app/widgets/banner.h"
#include "app/widgets/parts.h"
#include "core/experiment/experiment.h"

namespace latlab::app {

class EffectsChart;
class HistogramGrid;

class ExperimentView : public QScrollArea {
public:
    ExperimentView();

    void showExperiment(const Experiment& experiment);

    /// A row under the conclusion, where the caller can add buttons.
    QHBoxLayout* const offers = makeLayout<QHBoxLayout>(nullptr, 0, 6);

private:
    QLabel* m_conclusion = named(makeParagraph({}), "conclusion");
    QLabel* m_remarks = named(makeParagraph({}), "remarks");
    QLabel* m_setUp = makeParagraph({}, "muted");
    QLabel* m_method = makeParagraph({}, "muted");
    Banner* m_warnings = new Banner("experimentWarnings");
    EffectsChart* m_effects;
    QFrame* m_plots = makeCard();
    HistogramGrid* m_grid;
    TextTableView* m_table = new TextTableView("combinations", 0);
    std::pair<std::int64_t, std::size_t> m_drawn{-1, 0}; ///< The id, and the number of trials.
};

} // namespace latlab::app
