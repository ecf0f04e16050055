// The window's menus. Most entries trigger the control on the current page that has the same
// shortcut, so a page only needs bindKey() to appear here.
#pragma once

#include "app/widgets/theme.h"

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
