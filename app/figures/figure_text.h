// What goes beside a figure in a document: its caption, and its statistics as a table.
#pragma once

#include "app/figures/figure_content.h"
#include "core/text/run_text.h"

namespace latlab::app {

/// A paragraph with all that the style of a paper leaves out of the picture.
std::string captionText(const FigureContent& content);

/// Titles, and a row for each curve. Times are bare numbers in the figure's unit.
TextTable statisticsOfCurves(const FigureContent& content);

} // namespace latlab::app
