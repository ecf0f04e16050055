// A row for each target: a tick, its kernel, state and findings, and its 5-minute maxima.
#pragma once

#include "core/lab/standing.h"

#include <QTableWidget>

namespace latlab::app {

class TargetsTable : public QTableWidget {
public:
    struct Row {
        std::string target;
        std::string kernel;
        Standing state;
        Standing findings;
        PeakFigures figures;
    };

    /// `ticked` hears of the user's ticks.
    explicit TargetsTable(std::function<void()> ticked);

    void showRows(const std::vector<Row>& rows);
    /// Until the user has chosen, all boards are ticked, or this computer if it is alone.
    [[nodiscard]] bool isTicked(const std::string& target) const;
    void tickAll(bool ticked);
    /// The selected row, or -1.
    [[nodiscard]] int chosenRow() const;
    [[nodiscard]] int preferredHeight() const;

private:
    void fillRow(int row, const Row& values);

    std::vector<std::string> m_targets;
    std::map<std::string, bool> m_ticks;
    std::function<void()> m_ticked;
};

} // namespace latlab::app
