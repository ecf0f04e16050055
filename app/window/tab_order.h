// Qt chains widgets in the order they were made, which puts a row that is added later out of place.
#pragma once

#include <QWidget>

namespace latlab::app {

/// Chains the visible controls in the order of their layouts.
void orderTabStops(QWidget* window);

} // namespace latlab::app
