// The shell: owns the database thread and the targets, and puts the sidebar beside the pages.
#pragma once

#include "app/shell/window_state.h"
#include "core/session/fleet.h"

#include <QMainWindow>
#include <QStackedWidget>

namespace latlab::app {

class ChecklistPage;
class ConnectionPage;
class ExperimentPage;
class GuidePage;
class MeasurePage;
class MenuBar;
class PendulumPage;
class PlansPage;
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
    /// First stops and stores the runs. Detached runs continue on their targets.
    void closeEvent(QCloseEvent* event) override;
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Page {
        QString title;
        QWidget* widget;
    };

    /// In the order of the sidebar.
    std::vector<Page> makePages();
    void showPage(QWidget* page);
    void connectPages();
    void connectGuide();
    void connectRunViews();
    void showRunOf(std::size_t target);
    void repeat(const Run& run, RunRequest (*requestOf)(const Run&));

    DatabaseThread m_database;
    TargetList m_targets{m_database};
    Fleet m_fleet{m_targets, m_database};
    QStackedWidget* m_pages;
    Sidebar* m_sidebar = nullptr;
    MenuBar* m_menus = nullptr;
    // The pages that the shell itself has to reach.
    ConnectionPage* m_connection;
    GuidePage* m_guide;
    MeasurePage* m_measure;
    ChecklistPage* m_checklist;
    RunsPage* m_runs;
    QWidget* m_overview;
    PendulumPage* m_pendulum;
    ExperimentPage* m_experiments;
    PlansPage* m_plans;
    QWidget* m_editedFrom = nullptr; ///< The page to return to after editing the requirement.
    bool m_closing = false;
};

} // namespace latlab::app
