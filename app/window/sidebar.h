// The left edge of the window: the targets with their states, and under them the pages.
#pragma once

#include "core/lab/fleet.h"

#include <QFrame>

class QListWidget;
class QPushButton;

namespace latlab::app {

class Sidebar : public QFrame {
    Q_OBJECT

public:
    Sidebar(TargetBook& targets, const Fleet& fleet, const QStringList& pages);

    [[nodiscard]] QStringList pages() const;
    [[nodiscard]] int shownPage() const;
    void showPage(int index);
    /// While a page holds the chosen target, no other can be chosen.
    void setMeasuring(bool measuring);
    void refresh();

signals:
    void pageChosen(int index);
    void addRequested(bool practice);
    void targetClicked();

private:
    TargetBook& m_targets;
    const Fleet& m_fleet;
    QListWidget* m_targetList;
    QListWidget* m_pageList;
    QPushButton* m_add;
    QPushButton* m_addPractice;
    bool m_measuring = false;
};

} // namespace latlab::app
