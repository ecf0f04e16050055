// Qt chains widgets in the order they were made, which puts a row that is added later out of place.
#pragma once

#include <QWidget>

namespace latlab::app {

/// Moves the focus through the visible controls in the order of their layouts, if there is another.
bool focusNextStop(QWidget* content, bool forward);

} // namespace latlab::app
