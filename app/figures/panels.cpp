#include "app/figures/panels.h"

#include "app/figures/paragraph.h"
#include "app/plots/box_plot.h"
#include "app/plots/histogram_plot.h"
#include "app/plots/tail_plot.h"
#include "app/plots/timeline_plot.h"
#include "app/widgets/widgets.h"
#include "core/analysis/test_summary.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

namespace latlab::app {
namespace {

/// A logarithmic axis has no zero, so there a range from zero starts where the curves do.
QCPRange rangeOnAxis(const QCPRange& range, const QCPAxis& axis, double lowest) {
    if (axis.scaleType() == QCPAxis::stLinear || range.lower > 0) {
        return range;
    }
    if (range.lower < 0) {
        throw usageFailure("bad-range", "A logarithmic axis cannot start below zero.",
                           "Start the range above zero, or make the latency axis linear.");
    }
    return {std::min(lowest, range.upper / 10), range.upper};
}

std::unique_ptr<RunPlot> timelineFor(const Figure& figure, const Run& run) {
    auto timeline = std::make_unique<TimelinePlot>();
    if (const auto& range = figure.xRange) {
        if (range->lower < 0 || range->lower >= static_cast<double>(run.elapsedNs)) {
            throw usageFailure(
                "bad-range",
                "The x-range does not start within the run, which lasted " +
                    lengthText(run.elapsedNs) + '.',
                "On a timeline, give times from the start of the run, such as 10s..20s.");
        }
        timeline->zoom().show(
            QCPRange(range->lower, std::min(range->upper, static_cast<double>(run.elapsedNs))) /
            1e9);
    }
    return timeline;
}

std::unique_ptr<LatencyPlot> latencyPlotFor(const Figure& figure, const Run& run,
                                            const std::vector<std::size_t>& positions) {
    std::unique_ptr<LatencyPlot> plot;
    if (figure.hasBoxes()) {
        plot = std::make_unique<BoxPlot>(figure.plot == Figure::Plot::Violin, positions);
    } else if (figure.plot == Figure::Plot::Tail || figure.plot == Figure::Plot::Cdf) {
        plot = std::make_unique<TailPlot>(figure.plot == Figure::Plot::Cdf);
    } else {
        auto histogram = std::make_unique<HistogramPlot>();
        if (figure.plot == Figure::Plot::Osadl) {
            histogram->useOsadlStyle();
        }
        plot = std::move(histogram);
    }
    if (figure.plot != Figure::Plot::Osadl) {
        plot->setLogarithmic(!figure.linear &&
                             (!isSigned(run) || figure.plot == Figure::Plot::Tail));
        if (figure.xRange) {
            plot->zoomTo(
                rangeOnAxis(*figure.xRange, *plot->xAxis,
                            std::max(static_cast<double>(run.totalMoments().minNs) / 1.5, 1.0)));
        }
    }
    return plot;
}

int linesOf(const QString& text, const QFont& font, int width) {
    return Paragraph(text.toStdString(), font, std::max(width, 1), 20).height() /
           (font.pixelSize() * 4 / 3);
}

void paintTitle(QPainter& painter, const QString& text, const QRect& box, int angle) {
    painter.save();
    painter.translate(QRectF(box).center());
    painter.rotate(angle);
    const QSizeF size = angle == 0 ? box.size() : box.size().transposed();
    QTextOption centred(Qt::AlignCenter);
    centred.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    painter.drawText(QRectF(QPointF(-size.width() / 2, -size.height() / 2), size), text, centred);
    painter.restore();
}

} // namespace

Panels::Panels(const FigureContent& content, const QRect& area, const QFont& font,
               LatencyPlot::Style::Maxima maxima)
    : m_content(content), m_figure(content.figure), m_area(area), m_font(font),
      m_theme(Theme::forExport(m_figure.dark)) {
    const bool isTimeline = m_figure.plot == Figure::Plot::Timeline;
    // A label of the user's may lack the unit, so the ticks then keep theirs.
    const bool takesUnit = m_figure.style == Figure::Style::Paper &&
                           (isTimeline ? m_figure.yLabel : m_figure.xLabel).empty();
    const std::int64_t maxNs = content.plotted->totalMoments().maxNs;
    m_look.unitNs = static_cast<double>(
        m_figure.unit.value_or(Nanoseconds(!takesUnit           ? 0
                                           : maxNs > 20'000'000 ? 1'000'000
                                                                : 1000))
            .count());
    m_look.isForPrint = m_figure.style != Figure::Style::Slide;
    for (const Curve& curve : content.curves) {
        m_look.pens[curve.position] = curve.pen;
    }
    for (std::size_t row = 0; row < content.rowTitles.size(); ++row) {
        for (std::size_t column = 0; column < content.columnTitles.size(); ++column) {
            if (const auto curves = content.curvesIn(row, column); !curves.empty()) {
                m_panels.push_back({row, column, makePlot(curves, maxima)});
            }
        }
    }
    takeTitles(*m_panels.front().plot);
    layOut();
    shareAxes();
    layOut();
}

std::unique_ptr<RunPlot> Panels::makePlot(const std::vector<const Curve*>& curves,
                                          LatencyPlot::Style::Maxima maxima) const {
    const Run& run = *m_content.plotted;
    const auto positions = transformed(curves, &Curve::position);
    std::unique_ptr<RunPlot> plot;
    if (m_figure.plot == Figure::Plot::Timeline) {
        plot = timelineFor(m_figure, run);
    } else {
        auto along = latencyPlotFor(m_figure, run, positions);
        along->setPlotStyle(
            {.compared = m_content.isCompared() || m_figure.hasPanels() || m_figure.hasBoxes(),
             .normalised = m_figure.normalised,
             .stacked = m_figure.stacked,
             .reference = m_figure.reference,
             .maxima = maxima,
             .notes = m_figure.notes,
             .labelsDeadline = m_panels.empty()});
        plot = std::move(along);
    }
    std::set<std::size_t> hidden;
    for (std::size_t i = 0; i <= run.series.size(); ++i) {
        if (std::ranges::count(positions, i) == 0) {
            hidden.insert(i);
        }
    }
    plot->showRun(m_content.plotted, hidden);
    for (std::size_t i = positions.size(); i-- > 0;) { // the first lies on top
        plot->graph(static_cast<int>(positions[i]))->setLayer("main");
    }
    return plot;
}

void Panels::takeTitles(RunPlot& plot) {
    plot.setLook(m_look);
    plot.layOutForExport(m_font, m_area.size().expandedTo({1, 1}), m_theme);
    m_xTitle = m_look.isForPrint && m_figure.plot != Figure::Plot::Timeline &&
                       m_figure.plot != Figure::Plot::Osadl
                   ? capitalised(quantityOf(*m_content.plotted))
                   : plot.xAxis->label();
    m_yTitle = plot.yAxis->label();
    if (m_look.unitNs > 0) {
        (m_figure.plot == Figure::Plot::Timeline ? m_yTitle : m_xTitle) +=
            " (" + qs(unitName(Nanoseconds(std::llround(m_look.unitNs)))) + ')';
    }
    m_xTitle = m_figure.xLabel.empty() ? m_xTitle : qs(m_figure.xLabel);
    m_yTitle = m_figure.yLabel.empty() ? m_yTitle : qs(m_figure.yLabel);
}

void Panels::layOut() {
    const QFontMetrics metrics(m_font);
    const int line = metrics.height() + 3;
    const auto rows = static_cast<int>(m_content.rowTitles.size());
    const auto columns = static_cast<int>(m_content.columnTitles.size());
    // The rows of a box plot have their own names and maxima in each panel.
    const bool hasBoxes = m_figure.hasBoxes();
    const int left = m_tickWidth + 12;
    const int right = hasBoxes ? metrics.horizontalAdvance("≥ 8.88 ms") : line * 2 / 3;
    QRect all = m_area.adjusted(
        linesOf(m_yTitle, m_font, m_area.height() - 3 * line) * line + (hasBoxes ? 0 : left - 2), 0,
        0, -(linesOf(m_xTitle, m_font, m_area.width() - 5 * line) + 1) * line - 3);
    const auto roomFor = [&](const std::vector<std::string>& titles, int length) {
        return line * std::ranges::max(transformed(titles, [&](const std::string& title) {
                   return linesOf(qs(title), boldFont(m_font), length);
               }));
    };
    m_titleRoom.setHeight(roomFor(m_content.columnTitles, (all.width() - 2 * line) / columns -
                                                              (hasBoxes ? left + right : right)));
    m_titleRoom.setWidth(
        m_figure.stacked
            ? 0
            : roomFor(m_content.rowTitles, (all.height() - m_titleRoom.height()) / rows - 8));
    all.adjust(0, m_titleRoom.height(), -std::max(m_titleRoom.width(), hasBoxes ? 0 : line / 2), 0);
    const QSize each(all.width() / columns, all.height() / rows);
    const QMargins inner(hasBoxes ? left : 2, 6, right, 2);
    const auto mostCurves = std::ranges::max(transformed(m_panels, [this](const Panel& panel) {
        return std::ssize(m_content.curvesIn(panel.row, panel.column));
    }));
    if (const QSize room = each.shrunkBy(inner);
        room.width() < 5 * line ||
        room.height() <
            std::max<std::ptrdiff_t>(2 * line, hasBoxes ? (mostCurves + 1) * (line - 5) : 0)) {
        throw usageFailure("bad-size",
                           "The figure is too small for its panels, its legend and its labels.",
                           "Make it larger, shorten the names, or show fewer curves or panels.");
    }
    m_inside = all.adjusted(inner.left(), inner.top(), -right, -inner.bottom());
    for (Panel& panel : m_panels) {
        const auto isBeyond = [&](bool below) {
            return std::ranges::any_of(m_panels, [&](const Panel& other) {
                return below ? other.column == panel.column && other.row > panel.row
                             : other.row == panel.row && other.column < panel.column;
            });
        };
        const QMargins labels(hasBoxes || isBeyond(false) ? 0 : left - 2, 0, 0,
                              isBeyond(true) ? 0 : line + 3);
        panel.area = QRect(all.topLeft() + QPoint(static_cast<int>(panel.column) * each.width(),
                                                  static_cast<int>(panel.row) * each.height()),
                           each) +
                     labels;
        m_look.margins = inner + labels;
        panel.plot->setLook(m_look);
        panel.plot->layOutForExport(m_font, panel.area.size(), m_theme);
    }
}

void Panels::shareAxes() {
    QCPAxis& first = *m_panels.front().plot->yAxis;
    QCPRange shared = first.range();
    for (const Panel& panel : m_panels) {
        shared.expand(panel.plot->yAxis->range());
    }
    if (m_figure.yRange && m_figure.hasBoxes()) {
        throw usageFailure("bad-range", "A box or violin plot has no vertical scale.",
                           "Give the latencies as the x-range.");
    }
    if (!m_figure.hasBoxes()) {
        m_look.vertical =
            m_figure.yRange ? rangeOnAxis(*m_figure.yRange, first, shared.lower) : shared;
    }
    layOut();
    m_tickWidth = QFontMetrics(m_font).height();
    for (const Panel& panel : m_panels) {
        for (const QString& label : panel.plot->yAxis->tickVectorLabels()) {
            m_tickWidth = std::max(m_tickWidth, QFontMetrics(m_font).size(0, label).width());
        }
    }
}

void Panels::paint(QCPPainter& painter) {
    const int line = QFontMetrics(m_font).height() + 3;
    for (Panel& panel : m_panels) {
        painter.setFont(m_font);
        panel.plot->paintForExport(painter, panel.area, m_theme);
    }
    painter.setPen(m_theme.text);
    painter.setFont(m_font);
    const int xHeight = linesOf(m_xTitle, m_font, m_area.width() - 5 * line) * line;
    const int xWidth = std::max(m_inside.width(), m_area.width() - 5 * line);
    paintTitle(painter, m_xTitle,
               QRect(std::clamp(m_inside.center().x() - xWidth / 2, m_area.left(),
                                m_area.right() - xWidth + 1),
                     m_area.bottom() - xHeight, xWidth, xHeight),
               0);
    const int yHeight = std::max(m_inside.height(), m_area.height() - 3 * line);
    paintTitle(painter, m_yTitle,
               QRect(m_area.left(), std::max(m_inside.center().y() - yHeight / 2, m_area.top()),
                     linesOf(m_yTitle, m_font, m_area.height() - 3 * line) * line, yHeight),
               -90);
    painter.setFont(boldFont(m_font));
    std::set<std::size_t> rows;
    std::set<std::size_t> columns;
    for (const Panel& panel : m_panels) {
        const QRect axes = panel.plot->axisRect()->rect().translated(panel.area.topLeft());
        if (columns.insert(panel.column).second) {
            paintTitle(painter, qs(m_content.columnTitles[panel.column]),
                       {axes.left() - 6, m_area.top(), axes.width() + 12, m_titleRoom.height()}, 0);
        }
        if (rows.insert(panel.row).second && !m_figure.stacked) {
            paintTitle(painter, qs(m_content.rowTitles[panel.row]),
                       {m_area.right() - m_titleRoom.width(), axes.top() - 4, m_titleRoom.width(),
                        axes.height() + 8},
                       90);
        }
    }
}

int Panels::belowLabels() const {
    int lowest = m_inside.top();
    for (const Panel& panel : m_panels) {
        for (int i = 0; panel.row == 0 && i < panel.plot->itemCount(); ++i) {
            const auto* label = qobject_cast<QCPItemText*>(panel.plot->item(i));
            const int bottom = label != nullptr && label->visible()
                                   ? static_cast<int>(label->bottom->pixelPosition().y())
                                   : 0;
            lowest =
                std::max(lowest, bottom < panel.area.height() / 2 ? panel.area.top() + bottom : 0);
        }
    }
    return lowest;
}

RunPlot::Points Panels::pointsOf(const Curve& curve) const {
    return std::ranges::find_if(m_panels,
                                [&](const Panel& panel) {
                                    return panel.row == curve.row && panel.column == curve.column;
                                })
        ->plot->pointsOf(curve.position);
}

} // namespace latlab::app
