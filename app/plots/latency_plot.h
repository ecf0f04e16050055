// A plot along a latency axis: its range, zooming, and the marks for maxima and the deadline.
#pragma once

#include "app/plots/run_plot.h"
#include "core/analysis/references.h"

namespace latlab::app {

class LatencyPlot : public RunPlot {
    Q_OBJECT

public:
    struct Style {
        bool compared = false;   ///< Each curve is a run, and gets a maximum of its own.
        bool normalised = false; ///< Shows fractions instead of counts.
        bool stacked = false;    ///< It shares its scales with the plots above and below.
        bool titled = true;      ///< Of plots in a stack, only the last names the axis.
        const Reference* reference = nullptr;
        Moments frame{}; ///< Extremes that the axis covers beside the run's own.
        /// How the maxima of compared curves are labelled. One outside the axis always is.
        enum class Maxima { NamedIfFew, Named, Unnamed, Unlabelled } maxima = Maxima::NamedIfFew;
        std::vector<std::pair<std::string, std::int64_t>> notes{}; ///< Each points at a latency.
        bool labelsDeadline = true; ///< Of several panels, only the first does.
    };

    /// It takes effect with the next run shown.
    void setPlotStyle(const Style& style) { m_style = style; }
    void setLogarithmic(bool logarithmic);
    void zoomTo(const QCPRange& range);
    /// Goes back to following the data.
    void resetZoom();
    [[nodiscard]] std::optional<QCPRange> zoom() const {
        return m_zoomed ? std::optional(xAxis->range()) : std::nullopt;
    }

    /// If the maximum is out of view, this label points to it.
    [[nodiscard]] QString maximumText() const {
        return m_marks.empty() ? QString() : m_marks.front().label->text();
    }

signals:
    void zoomChanged(bool zoomed);

protected:
    struct Landmark {
        QString text;
        double ns = 0;
        QColor colour;
        Qt::PenStyle pattern = Qt::DashLine;
        bool along = false; ///< The label runs along its line, and takes no row.
    };

    /// Samples beyond the scale. Their values are unknown, and their count may be too.
    struct Overflow {
        Tally tally;
        QString name;
        QColor colour;
    };

    explicit LatencyPlot(const char* name);

    [[nodiscard]] std::vector<Overflow> overflows() const;

    /// Fills the graphs, and leaves this fraction of the height free for the marks' labels.
    virtual void fill(double headroom) = 0;
    [[nodiscard]] virtual std::vector<Landmark> landmarks(const Run& run) const;
    [[nodiscard]] virtual QString axisTitle(const Run& run) const;

    [[nodiscard]] const Style& plotStyle() const { return m_style; }
    [[nodiscard]] bool isLogarithmic() const { return m_logarithmic; }
    /// SVG does not clip, so a curve must stay within the axes by itself.
    [[nodiscard]] double withinAxis(std::int64_t ns) const;
    /// Sets the vertical axis to powers of ten, as counts or as fractions.
    void scaleVertically(bool fractions, double floor, double top, double headroom);

    void arrange(const Run& run) final;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] Landmark maximumMark(int position) const;
    [[nodiscard]] std::vector<Landmark> deadlineMarks(const Run& run) const;
    [[nodiscard]] QCPRange fullRange(const Run& run) const;
    /// Returns the number of rows that the labels take.
    int placeMarks(const std::vector<Landmark>& landmarks);
    void followUser();

    Style m_style;
    std::vector<Mark> m_marks;
    QCPItemText* m_nothing = makeText(); ///< Says why there is no curve.
    bool m_logarithmic = true;
    bool m_zoomed = false;
    bool m_arranging = false;
};

} // namespace latlab::app
