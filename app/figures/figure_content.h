// What a figure shows of its runs: the curves, with their names, pens and panels.
#pragma once

#include "app/figures/figure.h"
#include "core/text/caption.h"

namespace latlab::app {

struct Curve {
    std::size_t position = 0; ///< Among the series of the plotted run.
    std::string name;
    QPen pen;
    Caption::Entry entry; ///< For a legend that has room for the statistics.
    std::size_t row = 0;
    std::size_t column = 0;
};

struct FigureContent {
    /// Throws if the figure cannot be made of these runs.
    FigureContent(std::span<const Run> given, Figure settings);

    Figure figure;
    std::vector<Run> runs; ///< With the labels and the series that the figure gives them.
    std::shared_ptr<const Run> plotted; ///< The one run, or a series for each of several.
    std::vector<Curve> curves;          ///< In the order of the legend.
    /// Series without a curve that hold the maximum or the worst miss.
    std::vector<Caption::Entry> leftOut;
    std::vector<std::string> rowTitles; ///< There is at least one of each, which may be empty.
    std::vector<std::string> columnTitles;
    Caption caption;

    /// The settings, with each panel's title bound to what it replaces. So other runs never get it.
    [[nodiscard]] TypedFigure withBoundTitles(TypedFigure typed) const;

    [[nodiscard]] bool isCompared() const { return runs.size() > 1; }
    [[nodiscard]] bool isPartial() const {
        return figure.view.range && figure.plot != Figure::Plot::Timeline;
    }
    [[nodiscard]] std::vector<const Curve*> curvesIn(std::size_t row, std::size_t column) const;
    [[nodiscard]] bool hasOneCurveInEachPanel() const;
    [[nodiscard]] Tally tallyOf(const Curve& curve) const;
    [[nodiscard]] PictureSize size() const;

private:
    void takeSeries(const Run& run);
    void takeRuns();
    void arrange();
    void choosePens();

    std::vector<std::string> m_usualRowTitles;
    std::vector<std::string> m_usualColumnTitles;
};

} // namespace latlab::app
