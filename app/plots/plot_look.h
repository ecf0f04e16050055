// Tells whether a plot must be painted again.
#pragma once

#include <qcustomplot.h>

namespace latlab::app {

/// A hash of what a plot that is laid out would paint, with positions in whole device pixels.
std::size_t lookOf(QCustomPlot& plot);

} // namespace latlab::app
