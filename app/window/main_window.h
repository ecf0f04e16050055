// The shell: owns the library and the targets, and puts the sidebar beside the pages.
#pragma once

#include "core/lab/target_book.h"

#include <QMainWindow>

namespace latlab::app {

class ChecklistPage;
class ConnectionPage;
class MeasurePage;
class MeasuringPage;
class PendulumPage;
class RunsPage;
class Sidebar;

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const std::string& databasePath);
    ~MainWindow() override;

protected:
    /// A run is stopped and stored first.
    void closeEvent(QCloseEvent* event) override;
    bool event(QEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connectPages(ConnectionPage* connection);
    [[nodiscard]] std::optional<std::size_t> positionOf(const std::string& target) const;
    void connectSpikes();
    void repeat(const Run& run);
    [[nodiscard]] MeasuringPage* measuringPage() const;

    Library m_library;
    TargetBook m_targets{m_library};
    Sidebar* m_sidebar;
    MeasurePage* m_measure;
    ChecklistPage* m_checklist;
    RunsPage* m_runs;
    PendulumPage* m_pendulum;
    std::vector<MeasuringPage*> m_measuringPages;
    bool m_closing = false;
};

} // namespace latlab::app
