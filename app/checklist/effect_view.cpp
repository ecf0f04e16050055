#include "app/checklist/effect_view.h"

#include "app/experiment/experiment_view.h"
#include "core/experiment/experiment_text.h"

namespace latlab::app {

EffectView::EffectView() : m_view(new ExperimentView) {
    m_length->setObjectName("trialLength");
    m_length->setAccessibleName("Length of a trial");
    m_length->addItems({"2 s", "10 s", "1 min", "10 min"});
    m_length->setToolTip(tip("Rare delays show only in long trials. Each is kept as a run."));
    auto* head = makeLayout<QHBoxLayout>(nullptr, 0, 10);
    head->addWidget(m_title);
    head->addWidget(m_progress, 1);
    head->addWidget(makeLabel("Trials of", "muted"));
    head->addWidget(m_length);
    head->addWidget(button);
    m_progress->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* layout = makeLayout<QVBoxLayout>(this, 0, 8);
    layout->addLayout(head);
    layout->addWidget(m_failure);
    layout->addWidget(m_view, 1);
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
