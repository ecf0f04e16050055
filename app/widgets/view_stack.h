// Shows one of several views.
#pragma once

#include <QStackedWidget>

namespace latlab::app {

/// Only the view that is shown decides its size. QStackedWidget would lay out the texts of all the
/// hidden ones again, whenever a label changes.
class ViewStack : public QStackedWidget {
public:
    ViewStack() { connect(this, &QStackedWidget::currentChanged, this, &QWidget::updateGeometry); }

    [[nodiscard]] bool hasHeightForWidth() const override { return false; }
    [[nodiscard]] QSize sizeHint() const override { return minimumSizeHint(); }
    [[nodiscard]] QSize minimumSizeHint() const override {
        return currentWidget() == nullptr ? QSize(0, 0) : currentWidget()->minimumSizeHint();
    }
};

} // namespace latlab::app
