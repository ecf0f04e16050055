// The window's menus. Most entries stand for the control on the shown page that has their keys, so
// a page needs only bindKey() to appear here.
#pragma once

#include "app/window/theme.h"

#include <QMenuBar>

class QActionGroup;

namespace latlab::app {

class Sidebar;

class MenuBar : public QMenuBar {
public:
    MenuBar(QWidget* window, Sidebar& sidebar, const std::function<void()>& importFiles);

    [[nodiscard]] Appearance appearance() const { return m_appearance; }
    void setAppearance(Appearance appearance);

private:
    void addStandIn(QMenu* menu, const QString& text, const QKeySequence& keys);
    void addViewMenu(Sidebar& sidebar);
    void addHelpMenu();
    template <typename Action>
    QAction* addCommand(QMenu* menu, const QString& text, const QKeySequence& keys, Action action);

    QActionGroup* m_appearances;
    Appearance m_appearance = Appearance::Desktop;
};

} // namespace latlab::app
