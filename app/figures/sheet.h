// A sheet is a figure as it is drawn: its plots and its legend, and in most styles its title and
// the run's conditions.
#pragma once

#include "app/figures/figure_content.h"

namespace latlab::app {

/// The size is in the drawing's units. By default, it follows from the figure's style and size.
Drawing sheetOf(std::shared_ptr<const FigureContent> content, std::optional<QSize> size = {});

/// The numbers that the figure's curves are drawn from, as CSV.
std::string plottedPoints(const FigureContent& content);

} // namespace latlab::app
