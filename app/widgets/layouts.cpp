#include "app/widgets/layouts.h"

#include "app/widgets/widgets.h"

namespace latlab::app {

void addItems(QBoxLayout* layout, BoxItems items) {
    for (const auto& [content, stretch, alignment] : items) {
        if (const auto* widget = std::get_if<QWidget*>(&content)) {
            layout->addWidget(*widget, stretch, alignment);
        } else if (const auto* inner = std::get_if<QLayout*>(&content)) {
            layout->addLayout(*inner, stretch);
        } else if (const auto* gap = std::get_if<Gap>(&content)) {
            layout->addSpacing(gap->pixels);
        } else {
            layout->addStretch(std::get<Stretch>(content).factor);
        }
    }
}

QHBoxLayout* makeRow(QWidget* parent, Margins margins, int spacing, BoxItems items) {
    auto* row = makeLayout<QHBoxLayout>(parent, margins, spacing);
    addItems(row, items);
    return row;
}

QVBoxLayout* makeColumn(QWidget* parent, Margins margins, int spacing, BoxItems items) {
    auto* column = makeLayout<QVBoxLayout>(parent, margins, spacing);
    addItems(column, items);
    return column;
}

QFrame* makeCard(Margins margins, int spacing, BoxItems items) {
    QFrame* card = makeCard();
    makeColumn(card, margins, spacing, items);
    return card;
}

QSplitter* makeSplitter(QWidget* top, QWidget* bottom, int growing) {
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(top);
    splitter->addWidget(bottom);
    splitter->setStretchFactor(growing, 1);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(8);
    return splitter;
}

} // namespace latlab::app
