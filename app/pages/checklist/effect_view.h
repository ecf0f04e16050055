// "Measure the effect": a small experiment, and what it shows.
#pragma once

#include "app/widgets/banner.h"
#include "core/experiment/experimenter.h"

namespace latlab::app {

class ExperimentView;

class EffectView : public QWidget {
public:
    EffectView();

    void showExperiment(const Experimenter& experimenter);
    [[nodiscard]] std::string trialLength() const;

    /// It stops the experiment, or starts the same one again.
    QPushButton* const button = makeButton({}, "effectButton");

private:
    QLabel* m_title = makeHeading({}, 1.1);
    QLabel* m_progress = makeLabel({}, "muted");
    QComboBox* m_length = named(makeComboBox(), "trialLength", "Length of a trial");
    Banner* m_failure = new Banner("effectFailure");
    ExperimentView* m_view;
};

} // namespace latlab::app
