// The checklist's first view: the CPU map, what to do next, and the boot parameters.
#pragma once

#include "app/pages/checklist/cpu_map.h"
#include "app/widgets/parts.h"

namespace latlab::app {

class Overview : public QScrollArea {
public:
    explicit Overview(const ChecklistActions& actions);

    void showState(const ChecklistState& state, const CpuRoles& roles);

    /// The page connects these buttons to their actions.
    QPushButton* const measure = makeButton({}, "measureChosen", "link");
    QPushButton* const guide = makeButton("Measure the effects in the guide →", "toGuide", "link");
    QPushButton* const repeat = makeButton({}, "repeatRun", "action");

private:
    void showNextSteps(const Report& report);

    const ChecklistActions& m_actions;
    std::vector<Change> m_changes;
    CpuMap* m_map;
    QLabel* m_suggestion = makeParagraph({}, "muted");
    QVBoxLayout* m_steps = makeLayout<QVBoxLayout>(nullptr, 0, 0);
    QWidget* m_stepRows = nullptr;
    QPushButton* m_review = makeButton({}, "reviewAll", "action");
    QFrame* m_bootCard = named(makeCard(), "bootCard");
    QLabel* m_bootText = makeParagraph({});
    CodeBlock* m_bootLine = new CodeBlock;
};

} // namespace latlab::app
