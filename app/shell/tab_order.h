// Tab order by layout. Qt uses the order of creation, which misplaces a row that is added later.
#pragma once

#include <QWidget>

namespace latlab::app {

/// Moves the focus through the visible controls in the order of their layouts, if there is another.
bool focusNextStop(QWidget* content, bool forward);

} // namespace latlab::app
