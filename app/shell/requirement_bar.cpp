#include "app/shell/requirement_bar.h"

namespace latlab::app {

QWidget* makeRequirementBar(const TargetList& targets, const std::function<void()>& edit) {
    auto* bar = new QWidget;
    QLabel* text = makeElided("requirement");
    text->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QPushButton* button = makeButton({}, "editRequirement", "link");
    makeRow(bar, {0, 0, 6, 0}, 4, {{text, 1}, button});
    const auto show = [&targets, text, button] {
        const Requirement requirement = targets.requirement();
        const std::string line =
            displayName(targets.current()->target().name) + ": " +
            (requirement.isEmpty() ? "no requirement yet" : requirementText(requirement));
        text->setText(qs(line));
        text->setToolTip(tip(line));
        button->setText(requirement.isEmpty() ? "State it" : "Edit");
    };
    QObject::connect(&targets, &TargetList::requirementChanged, bar, show);
    QObject::connect(button, &QPushButton::clicked, bar, edit);
    show();
    return bar;
}

} // namespace latlab::app
