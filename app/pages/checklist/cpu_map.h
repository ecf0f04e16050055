// The target's CPUs as tiles: which are for real-time work, isolated, measured and loaded, and
// where the interrupts are. A click on a tile chooses it for real-time work.
#pragma once

#include "app/pages/checklist/actions.h"
#include "app/widgets/widgets.h"
#include "core/checks/cpu_roles.h"

namespace latlab::app {

class CpuMap : public QWidget {
public:
    explicit CpuMap(const ChecklistActions& actions);

    void showState(const ChecklistState& state, const CpuRoles& roles);

private:
    class Tile;

    void rebuild(std::size_t count);

    const ChecklistActions& m_actions;
    QGridLayout* m_grid;
    QLabel* m_legend = makeParagraph({}, "muted");
    std::vector<Tile*> m_tiles;
    CpuList m_chosen;
};

} // namespace latlab::app
