#include "app/shell/tab_order.h"

#include <QLayout>
#include <QScrollArea>
#include <QSplitter>

namespace latlab::app {
namespace {

void addLaidOut(const QLayout* layout, QWidgetList& widgets) {
    for (int i = 0; i < layout->count(); ++i) {
        if (QLayoutItem* item = layout->itemAt(i); item->layout() != nullptr) {
            addLaidOut(item->layout(), widgets);
        } else if (item->widget() != nullptr) {
            widgets.append(item->widget());
        }
    }
}

bool isStop(const QWidget* widget) {
    return (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
}

void addStops(QWidget* widget, QWidgetList& stops) {
    if (!widget->isVisible()) {
        return;
    }
    if (isStop(widget)) {
        stops.append(widget);
    }
    QWidgetList parts;
    if (const auto* area = qobject_cast<QScrollArea*>(widget)) {
        parts.append(area->widget());
    } else if (const auto* splitter = qobject_cast<QSplitter*>(widget)) {
        for (int i = 0; i < splitter->count(); ++i) {
            parts.append(splitter->widget(i));
        }
    } else if (widget->layout() != nullptr && !isStop(widget)) {
        addLaidOut(widget->layout(), parts);
    }
    for (QWidget* part : parts) {
        addStops(part, stops);
    }
}

} // namespace

bool focusNextStop(QWidget* content, bool forward) {
    QWidgetList stops;
    addStops(content, stops);
    for (qsizetype i = 1; i < stops.size(); ++i) {
        QWidget::setTabOrder(stops.at(i - 1), stops.at(i));
    }
    // Qt's own tab order would stop at a page that has a focus proxy, and never leave the page.
    QWidget* const from = content->focusWidget() != nullptr ? content->focusWidget() : content;
    const auto step = forward ? &QWidget::nextInFocusChain : &QWidget::previousInFocusChain;
    for (QWidget* next = (from->*step)(); next != from; next = (next->*step)()) {
        if (isStop(next) && next->isVisible() && next->isEnabled() && content->isAncestorOf(next)) {
            next->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
            return true;
        }
    }
    return false;
}

} // namespace latlab::app
