// A row for each target: a tick, its kernel, state and findings, and its 5-minute maxima.
#pragma once

#include "core/session/target_status.h"

#include <QTableWidget>

namespace latlab::app {

class TargetsTable : public QTableWidget {
public:
    struct Row {
        std::string target;
        std::string kernel;
        TargetStatus state;
        TargetStatus findings;
        PeakStatistics statistics;
    };

    /// `ticked` is called when the user ticks or unticks a target.
    explicit TargetsTable(std::function<void()> ticked);

    void showRows(const std::vector<Row>& rows);
    /// By default all boards are ticked, or this computer if it is the only target.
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
