#include "app/window/tab_order.h"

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

void addStops(QWidget* widget, QWidgetList& stops) {
    if (!widget->isVisible()) {
        return;
    }
    const bool isStop =
        (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr;
    if (isStop) {
        stops.append(widget);
    }
    QWidgetList parts;
    if (const auto* area = qobject_cast<QScrollArea*>(widget)) {
        parts.append(area->widget());
    } else if (const auto* splitter = qobject_cast<QSplitter*>(widget)) {
        for (int i = 0; i < splitter->count(); ++i) {
            parts.append(splitter->widget(i));
        }
    } else if (widget->layout() != nullptr && !isStop) {
        addLaidOut(widget->layout(), parts);
    }
    for (QWidget* part : parts) {
        addStops(part, stops);
    }
}

} // namespace

void orderTabStops(QWidget* window) {
    QWidgetList stops;
    addStops(window, stops);
    for (qsizetype i = 1; i < stops.size(); ++i) {
        QWidget::setTabOrder(stops.at(i - 1), stops.at(i));
    }
}

} // namespace latlab::app
