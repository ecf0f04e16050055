// A sheet is an exported plot with its title, its legend and the run's conditions.
#pragma once

#include "core/analysis/references.h"
#include "core/model/run.h"

#include <qcustomplot.h>
#include <set>
#include <span>

namespace latlab::app {

struct SheetOptions {
    enum class Plot { Histogram, Tail, Timeline, Osadl, Spike };

    Plot plot = Plot::Histogram;
    bool linear = false;
    bool normalised = false;
    bool stacked = false; ///< Compared histograms, one above the other.
    bool dark = false;
    bool bare = false; ///< Only the plot and its legend, for a report.
    std::string title{};
    const Reference* reference = nullptr;
    std::optional<std::set<std::size_t>> hidden{}; ///< The hidden series of a single run.
    std::optional<QCPRange> zoom{};
    std::shared_ptr<const Run> range{}; ///< A time range that all plots but the timeline show.
    std::optional<std::size_t> spike{}; ///< A position among the run's spikes, if not the main one.
    /// The zoom of its schedule, in nanoseconds from its start.
    std::optional<std::pair<double, double>> spikeRange{};
};

QFont sheetFont(int pixels, bool bold = false);

/// Sets the painter up for vectors, and clears the area.
void beginSheet(QCPPainter& painter, const QRect& area, const QColor& ground);

/// One run, or a comparison. The area is laid out for about 1200 by 675 units.
void paintSheet(QCPPainter& painter, const QRect& area, std::span<const Run> runs,
                const SheetOptions& options);

} // namespace latlab::app
