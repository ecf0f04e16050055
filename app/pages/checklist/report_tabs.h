// The checklist's views, one at a time, under a row of tabs that shows each step's status.
#pragma once

#include "app/pages/checklist/actions.h"
#include "core/checks/cpu_roles.h"

#include <QStackedWidget>
#include <QTabBar>
#include <set>

namespace latlab::app {

class ChangesView;
class ThreadPrioritiesView;
class Overview;
class StepView;

class ReportTabs : public QWidget {
public:
    explicit ReportTabs(const ChecklistActions& actions);

    /// Only the view in front is drawn now; the others follow when they are chosen.
    void showState(const ChecklistState& state, const CpuRoles& roles);

    void showFinding(const std::string& id);
    void showReview(const std::vector<Change>& changes);

    [[nodiscard]] Overview& overview() const { return *m_overview; }

private:
    void addView(const QString& title, QWidget* view);
    void bringToFront(QWidget* view);
    void drawFront();

    ChecklistState m_state;
    CpuRoles m_roles;
    std::set<QWidget*> m_drawn;
    QTabBar* m_tabs = named(new QTabBar, "checklistTabs");
    QStackedWidget* m_views = new QStackedWidget;
    Overview* m_overview;
    std::vector<StepView*> m_steps;
    ThreadPrioritiesView* m_ranking;
    ChangesView* m_changes;
};

} // namespace latlab::app
