#include "app/pages/checklist/step_view.h"

#include <QScrollBar>
#include <QTimer>

namespace latlab::app {

StepView::StepView(CheckStep step, const QString& nextTitle, const ChecklistActions& actions)
    : next(makeButton("Next: " + nextTitle + " →", "nextStep")) {
    QVBoxLayout* layout = makeScrollingColumn(this, {});
    if (step == CheckStep::Devices) {
        m_devices = makeLine("loopDevices", "such as eth0, /dev/ttyUSB0 or 192.168.1.10");
        m_devices->setToolTip(
            tip("Names with commas between them. They are stored in the target's requirement."));
        m_devices->setAccessibleName("Devices in the loop");
        QPushButton* use = makeButton("Check these", "nameDevices");
        const auto name = [this, &actions] {
            actions.nameDevices(itemsOf(m_devices->text().toStdString()));
        };
        connect(use, &QPushButton::clicked, this, name);
        connect(m_devices, &QLineEdit::returnPressed, this, name);
        layout->addWidget(
            makeCard(14, 8,
                     {makeHeading("Which devices does your loop wait for?", 1.1),
                      makeParagraph("Name a network interface, a file in /dev, or an address. "
                                    "Without any, the lab takes those that your program has open.",
                                    "muted"),
                      makeRow(nullptr, 0, 8, {{m_devices, 1}, use})}));
    }
    for (const CheckText& check : allCheckTexts()) {
        if (check.step == step) {
            layout->addWidget(m_cards[check.id] = new FindingCard(check.id, actions));
        }
    }
    addItems(layout, {{next, 0, Qt::AlignRight}, Stretch{}});
}

void StepView::showState(const ChecklistState& state) {
    if (m_devices != nullptr && !m_devices->hasFocus()) {
        m_devices->setText(qs(join(state.report->intent.devices, ", ")));
    }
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
