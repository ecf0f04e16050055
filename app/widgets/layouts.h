// Rows, columns and other containers, each made from a list of what it holds.
#pragma once

#include <QBoxLayout>
#include <QSplitter>
#include <variant>

namespace latlab::app {

/// One width for all sides, or the left, top, right and bottom.
struct Margins : QMargins {
    using QMargins::QMargins;
    Margins(int all) : QMargins(all, all, all, all) {}
};

/// Empty space that grows.
struct Stretch {
    int factor = 0;
};

/// Empty space of a fixed size.
struct Gap {
    int pixels = 0;
};

/// An item of a row or a column: `label`, `{plot, 1}` or `{button, 0, Qt::AlignTop}`.
struct BoxItem {
    BoxItem(QWidget* widget, int stretch = 0, Qt::Alignment alignment = {})
        : content(widget), stretch(stretch), alignment(alignment) {}
    BoxItem(QLayout* layout, int stretch = 0) : content(layout), stretch(stretch) {}
    BoxItem(Stretch space) : content(space) {}
    BoxItem(Gap space) : content(space) {}

    std::variant<QWidget*, QLayout*, Stretch, Gap> content;
    int stretch = 0;
    Qt::Alignment alignment;
};
using BoxItems = std::initializer_list<BoxItem>;

template <typename Layout> Layout* makeLayout(QWidget* parent, Margins margins, int spacing) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    return layout;
}

void addItems(QBoxLayout* layout, BoxItems items);
/// The parent is null for a layout that goes into another one.
QHBoxLayout* makeRow(QWidget* parent, Margins margins, int spacing, BoxItems items);
QVBoxLayout* makeColumn(QWidget* parent, Margins margins, int spacing, BoxItems items);
/// A card that holds a column.
QFrame* makeCard(Margins margins, int spacing, BoxItems items);

/// Puts one widget above the other. The one at position `growing` takes any spare height.
QSplitter* makeSplitter(QWidget* top, QWidget* bottom, int growing);

} // namespace latlab::app
