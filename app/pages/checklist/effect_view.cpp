#include "app/pages/checklist/effect_view.h"

#include "app/views/experiment_view.h"
#include "core/experiment/experiment_text.h"

namespace latlab::app {

EffectView::EffectView() : m_view(new ExperimentView) {
    m_length->addItems({"2 s", "10 s", "1 min", "10 min"});
    m_length->setToolTip(tip("Rare delays show only in long trials. Each is kept as a run."));
    auto* head =
        makeRow(nullptr, 0, 10,
                {m_title, {m_progress, 1}, makeLabel("Trials of", "muted"), m_length, button});
    m_progress->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    makeColumn(this, 0, 8, {head, m_failure, {m_view, 1}});
}

std::string EffectView::trialLength() const {
    return m_length->currentText().toStdString();
}

void EffectView::showExperiment(const Experimenter& experimenter) {
    const Experiment& experiment = experimenter.experiment();
    const bool ended = experimenter.hasEnded();
    m_title->setText(qs(experiment.plan.name));
    m_progress->setText(!ended               ? qs(progressOf(experiment).text)
                        : experiment.id != 0 ? "The Experiments page has it too."
                                             : "");
    button->setText(ended ? "Measure again" : "Stop");
    m_length->setEnabled(ended);
    m_failure->showFailure(experimenter.failure());
    m_view->showExperiment(experiment);
}

} // namespace latlab::app
