// The shell: owns the library and the targets, and puts the sidebar beside the pages.
#pragma once

#include "app/window/window_state.h"
#include "core/lab/fleet.h"

#include <QMainWindow>

namespace latlab::app {

class ChecklistPage;
class ConnectionPage;
class MeasurePage;
class MeasuringPage;
class MenuBar;
class PendulumPage;
class RunsPage;
class Sidebar;

class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const std::string& databasePath);
    ~MainWindow() override;

    [[nodiscard]] WindowState state() const;
    void restore(const WindowState& state);
    void importFiles(const std::vector<std::string>& paths);

protected:
    /// Runs are stopped and stored first, or left if they are detached.
    void closeEvent(QCloseEvent* event) override;
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void connectPages(ConnectionPage* connection);
    [[nodiscard]] std::optional<std::size_t> positionOf(const std::string& target) const;
    void connectSpikes();
    void followMeasuring(ConnectionPage* connection);
    void showRunOf(std::size_t target);
    void repeat(const Run& run);
    /// The page that holds the chosen target for itself. Measure does not: its runs are the
    /// fleet's.
    [[nodiscard]] MeasuringPage* holdingPage() const;

    Library m_library;
    TargetBook m_targets{m_library};
    Fleet m_fleet{m_targets, m_library};
    Sidebar* m_sidebar;
    MenuBar* m_menus;
    MeasurePage* m_measure;
    ChecklistPage* m_checklist;
    RunsPage* m_runs;
    PendulumPage* m_pendulum;
    MeasuringPage* m_experiments;
    std::vector<MeasuringPage*> m_measuringPages;
    std::pair<bool, bool> m_measuringShown; ///< Held, and measuring at all.
    bool m_closing = false;
};

} // namespace latlab::app
