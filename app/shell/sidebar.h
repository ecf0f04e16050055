// The left edge of the window: the targets with their states, and under them the pages.
#pragma once

#include "app/widgets/widgets.h"
#include "core/session/fleet.h"

class QListWidget;

namespace latlab::app {

class Sidebar : public QFrame {
    Q_OBJECT

public:
    Sidebar(TargetList& targets, const Fleet& fleet, const QStringList& pages);

    [[nodiscard]] QStringList pages() const;
    [[nodiscard]] int shownPage() const;
    void showPage(int index);
    void refresh();

signals:
    void pageChosen(int index);
    void addRequested(bool practice);
    void targetClicked();

private:
    TargetList& m_targets;
    const Fleet& m_fleet;
    QListWidget* m_targetList;
    QListWidget* m_pageList;
    QPushButton* m_add = makeButton("+ Add a board", "addBoard", "link");
    QPushButton* m_addPractice = makeButton("+ Practice board", "addPractice", "link");
};

} // namespace latlab::app
