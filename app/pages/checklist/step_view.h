// One step of the checklist: its items, and a button for the next step.
#pragma once

#include "app/pages/checklist/finding_card.h"
#include "core/model/check_texts.h"

namespace latlab::app {

class StepView : public QScrollArea {
public:
    StepView(CheckStep step, const QString& nextTitle, const ChecklistActions& actions);

    void showState(const ChecklistState& state);
    void scrollTo(const std::string& id);

    QPushButton* const next;

private:
    std::map<std::string, FindingCard*> m_cards;
    QLineEdit* m_devices = nullptr; ///< Only in the step for devices.
};

} // namespace latlab::app
