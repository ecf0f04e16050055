// A button that holds labels, so that its text can wrap and is never read as a mnemonic.
#pragma once

#include "app/widgets/widgets.h"

namespace latlab::app {

class CardButton : public QPushButton {
public:
    CardButton(const QString& name, const QString& accessibleName) {
        setObjectName(name);
        setAccessibleName(accessibleName);
        setProperty("role", "tile");
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
        makeLayout<QVBoxLayout>(this, 9, 4);
    }

    template <typename Widget> Widget* add(Widget* widget, int durationFactor = 0) {
        widget->setAttribute(Qt::WA_TransparentForMouseEvents);
        static_cast<QVBoxLayout*>(layout())->addWidget(widget, durationFactor);
        return widget;
    }

    [[nodiscard]] QSize sizeHint() const override { return layout()->totalSizeHint(); }
    [[nodiscard]] QSize minimumSizeHint() const override { return layout()->totalMinimumSize(); }
};

/// Deletes a layout's widgets, once whatever click they are handling is over.
inline void emptyLayout(QLayout* layout) {
    while (QLayoutItem* item = layout->takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
        delete item;
    }
}

} // namespace latlab::app
