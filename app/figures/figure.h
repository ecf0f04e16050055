// A figure's settings, once they have been checked.
#pragma once

#include "app/figures/drawing.h"
#include "app/figures/figure_settings.h"
#include "core/analysis/references.h"
#include "core/export/first_page.h"

namespace latlab::app {

/// The most runs in a figure with boxes or panels.
inline constexpr std::size_t maxPlotted = 64;

/// What the window was showing. It is not saved with the settings.
struct FigureView {
    std::shared_ptr<const Run> range{}; ///< A time range that all plots but the timeline show.
    std::optional<std::size_t> spike{}; ///< A position among the run's spikes, if not the main one.
    /// The zoom of its schedule, in nanoseconds from its start.
    std::optional<std::pair<double, double>> spikeRange{};
};

struct Figure {
    // In the order of the settings' choices.
    enum class Style { Slide, Paper, Report };
    enum class Plot { Histogram, Cdf, Tail, Timeline, Box, Violin, Osadl, Spike };
    enum class Legend {
        Auto,
        Top,
        Bottom,
        Right,
        TopLeft,
        TopRight,
        BottomLeft,
        BottomRight,
        None
    };
    enum class Facet { None, Kernel, Loads, Target, Test, Tags, Curve };

    Style style = Style::Slide;
    Plot plot = Plot::Histogram;
    Legend legend = Legend::Auto;
    Facet rows = Facet::None;
    Facet columns = Facet::None;
    std::optional<double> widthInches{};
    std::optional<double> heightInches{};
    int dpi = 144;
    std::string title{};
    std::string xLabel{};
    std::string yLabel{};
    std::optional<QCPRange> xRange{}; ///< Times are in nanoseconds.
    std::optional<QCPRange> yRange{};
    std::optional<Nanoseconds> unit{};
    bool linear = false;
    bool normalised = false;
    bool stacked = false;
    bool dark = false;
    std::vector<std::string> series{};
    std::vector<std::string> labels{}; ///< In these lists, an empty entry keeps the default.
    std::vector<QColor> colours{};
    std::vector<std::string> rowTitles{};
    std::vector<std::string> columnTitles{};
    std::vector<std::size_t> order{};
    std::optional<Nanoseconds> deadline{}; ///< Zero for no line.
    std::optional<Nanoseconds> threshold{};
    std::vector<std::pair<std::string, std::int64_t>> notes{};
    const Reference* reference = nullptr;
    std::string author{};
    std::string serial{};
    std::string logo{};

    FigureView view{};
    bool bare = false; ///< Only the plot and its legend, for a report.

    [[nodiscard]] bool hasBoxes() const { return plot == Plot::Box || plot == Plot::Violin; }
    [[nodiscard]] bool hasPanels() const { return rows != Facet::None || columns != Facet::None; }
    /// With a number of panels that decides the default size. Throws for a size that cannot be
    /// drawn.
    [[nodiscard]] PictureSize size(int rowCount = 1, int columnCount = 1) const;
    /// Reads the logo, or throws.
    [[nodiscard]] ReportCover cover() const;
};

/// Throws a failure that names the wrong setting.
Figure parseFigure(const TypedFigure& typed);

/// The settings that give the latency axis of a plot in the window.
TypedFigure figureOfView(bool linear, const std::optional<QCPRange>& zoom);

/// "µs" and so on.
std::string unitName(Nanoseconds unit);

} // namespace latlab::app
