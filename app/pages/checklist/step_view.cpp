#include "app/pages/checklist/step_view.h"

#include <QScrollBar>
#include <QTimer>

namespace latlab::app {

StepView::StepView(CheckStep step, const QString& nextTitle, const ChecklistActions& actions)
    : next(makeButton("Next: " + nextTitle + " →", "nextStep")) {
    QVBoxLayout* layout = makeScrollingColumn(this, {});
    for (const CheckText& check : allCheckTexts()) {
        if (check.step == step) {
            layout->addWidget(m_cards[check.id] = new FindingCard(check.id, actions));
        }
    }
    addItems(layout, {{next, 0, Qt::AlignRight}, Stretch{}});
}

void StepView::showState(const ChecklistState& state) {
    for (const auto& [id, card] : m_cards) {
        card->showState(state);
    }
}

void StepView::scrollTo(const std::string& id) {
    for (const auto& [own, card] : m_cards) {
        setRole(card, own == id ? "chosenCard" : "card");
    }
    if (const auto found = m_cards.find(id); found != m_cards.end()) {
        // The cards have no positions until the view has been shown.
        QTimer::singleShot(
            0, this, [this, card = found->second] { verticalScrollBar()->setValue(card->y()); });
    }
}

} // namespace latlab::app
