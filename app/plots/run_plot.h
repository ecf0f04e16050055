// What all plots share: the look, the series, marks and the hover read-out.
#pragma once

#include "app/widgets/theme.h"
#include "core/model/run.h"

#include <qcustomplot.h>
#include <set>

namespace latlab::app {

/// A tick's latency, with its unit and no more digits than it needs.
QString latencyLabel(double ns);

/// A thread's two series share a colour, and that of its execution times is dotted.
QPen penOfSeries(const Theme& theme, const Run& run, std::size_t position);

/// The curves that are hidden at first. A few series get a curve each; many are shown as one.
std::set<std::size_t> hiddenAtFirst(const Run& run);

/// What a figure decides in place of the plot.
struct FigureLook {
    std::map<std::size_t, QPen> pens{}; ///< By the position of the curve.
    std::optional<QCPRange> vertical{};
    double unitNs = 0; ///< If it is set, the ticks of a latency axis are bare numbers in this unit.
    bool isForPrint = false; ///< Curves are not filled, and marks have the pattern of their curve.
    /// If these are set, the figure draws the axes' titles, and a narrow side has no tick labels.
    std::optional<QMargins> margins{};
};

class RunPlot : public QCustomPlot {
public:
    /// Draws the run as it is now, without the curves at the hidden positions. The position
    /// after the last series is that of all series together.
    void showRun(std::shared_ptr<const Run> run, const std::set<std::size_t>& hidden);

    /// For a small plot: removes the title of the vertical axis.
    void setNarrow();

    /// These are for a plot that is never shown. It is drawn as vectors, with bolder lines.
    void setLook(FigureLook look) { m_figure = std::move(look); }
    void layOutForExport(const QFont& font, const QSize& size, const Theme& theme);
    void paintForExport(QCPPainter& painter, const QRect& area, const Theme& theme);

    /// Titles, and then the numbers that a curve was drawn from, with times in nanoseconds.
    using Points = std::pair<std::vector<std::string>, std::vector<std::vector<double>>>;
    [[nodiscard]] virtual Points pointsOf(std::size_t /*position*/) const { return {}; }

    [[nodiscard]] QString readOutText() const {
        return m_readOut->visible() ? m_readOut->text() : "";
    }

protected:
    /// A labelled line across the plot.
    struct Mark {
        QCPItemStraightLine* line;
        QCPItemText* label;

        void setVisible(bool visible) const;
        void style(const QColor& colour, const QColor& backdrop, Qt::PenStyle pattern) const;
    };

    explicit RunPlot(const char* name);

    /// Fills the graphs, and sets the ranges and marks.
    virtual void arrange(const Run& run) = 0;
    /// What the read-out says about this place on the horizontal axis.
    [[nodiscard]] virtual QStringList describe(double key) const = 0;

    /// What the graph at this position shows.
    [[nodiscard]] const Series& curve(std::size_t position) const;
    [[nodiscard]] const Run& shownRun() const { return *m_run; }
    [[nodiscard]] int visibleCurves() const;
    /// The run's deadline, or a few of those of the threads whose curves are visible.
    [[nodiscard]] std::set<Nanoseconds> shownDeadlines() const;
    void redraw();
    Mark makeMark();
    QCPItemText* makeText();
    [[nodiscard]] const Theme& theme() const { return m_theme; }
    [[nodiscard]] bool isForExport() const { return m_forExport; }
    [[nodiscard]] const FigureLook& look() const { return m_figure; }
    [[nodiscard]] bool isNarrow() const { return m_narrow; }
    /// Zero means one device pixel. Exports use wider lines.
    [[nodiscard]] double lineWidth() const { return m_forExport ? 1.8 : 0; }
    /// Ticks in ns, µs, ms or s.
    void scaleAsLatency(QCPAxis* axis, bool logarithmic) const;

    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void layOut();
    void applyLook();
    void applyTheme();
    void placeReadOut();
    void setMargins();

    std::shared_ptr<const Run> m_run;
    Series m_total;
    FigureLook m_figure;
    Theme m_theme = Theme::current();
    bool m_forExport = false;
    bool m_narrow = false;
    QCPItemText* m_readOut;
    QCPItemStraightLine* m_cursor;
    std::optional<QPoint> m_pointer;
    std::optional<std::size_t> m_look; ///< Of what is on the screen, if that is known.
};

} // namespace latlab::app
