#include "app/plots/histogram_plot.h"

#include "app/window/widgets.h"
#include "core/analysis/figures.h"
#include "core/analysis/rebin.h"
#include "core/analysis/test_figures.h"

namespace latlab::app {
namespace {

/// A logarithmic axis has no zero: an empty bar lies just below it, and a single sample stands out.
constexpr double axisFloor = 0.5;
constexpr double emptyBar = 0.4;

class CountTicker : public QCPAxisTickerLog {
protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        const auto [unit, suffix] = tick >= 1e9   ? std::pair(1e9, " G")
                                    : tick >= 1e6 ? std::pair(1e6, " M")
                                    : tick >= 1e3 ? std::pair(1e3, " k")
                                                  : std::pair(1.0, "");
        return QString::number(tick / unit) + suffix;
    }
};

} // namespace

HistogramPlot::HistogramPlot() : RunPlot("histogram") {
    setMinimumHeight(150);
    setFocusPolicy(Qt::StrongFocus);

    yAxis->setLabel("Samples");
    yAxis->setScaleType(QCPAxis::stLogarithmic);
    yAxis->setTicker(QSharedPointer<CountTicker>::create());
    yAxis->ticker()->setTickCount(9);
    scaleAsLatency(xAxis, m_logarithmic);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
            &HistogramPlot::followUser);
    connect(this, &QCustomPlot::mouseDoubleClick, this, &HistogramPlot::resetZoom);
}

void HistogramPlot::setLogarithmic(bool logarithmic) {
    m_logarithmic = logarithmic;
    scaleAsLatency(xAxis, logarithmic);
    resetZoom();
}

void HistogramPlot::resetZoom() {
    m_zoomed = false;
    emit zoomChanged(false);
    redraw();
}

void HistogramPlot::followUser() {
    if (!m_arranging) {
        m_zoomed = true;
        emit zoomChanged(true);
        redraw();
    }
}

void HistogramPlot::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        xAxis->scaleRange(key == Qt::Key_Minus ? 1.25 : 0.8,
                          xAxis->pixelToCoord(axisRect()->center().x()));
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
        const double shift = axisRect()->width() * (key == Qt::Key_Left ? -0.1 : 0.1);
        xAxis->setRange(xAxis->pixelToCoord(axisRect()->left() + shift),
                        xAxis->pixelToCoord(axisRect()->right() + 1 + shift));
    } else if (key == Qt::Key_Home) {
        resetZoom();
    } else {
        RunPlot::keyPressEvent(event);
    }
}

QCPRange HistogramPlot::fullRange(const Moments& total, const Run& run) const {
    const bool empty = total.samples == 0;
    double lower = empty ? 1e3 : static_cast<double>(total.minNs);
    double upper = empty ? 1e5 : static_cast<double>(total.maxNs);
    if (run.deadline) { // a distant one is pointed to, so that it does not squeeze the data
        const auto deadline = static_cast<double>(run.deadline->count());
        const double reach = m_logarithmic ? 100 : 3;
        upper = deadline < upper * reach ? std::max(upper, deadline) : upper;
        lower = deadline > lower / reach ? std::min(lower, deadline) : lower;
    }
    if (m_logarithmic) {
        return {std::max(lower / 1.5, 1.0), std::max(upper * 1.5, 10.0)};
    }
    if (isSigned(run)) { // zero in the middle
        const double reach = std::max({-lower, upper, 10.0}) * 1.08;
        return {-reach, reach};
    }
    return {std::min(lower * 1.05, 0.0), std::max(upper * 1.08, 10.0)};
}

void HistogramPlot::arrange(const Run& run) {
    const Moments total = run.total().moments;
    Moments all; // of every quantity
    for (const Series& series : run.series) {
        all.merge(series.tally.moments);
    }
    const QString stretch = qs(stretchText(run.plan.test));
    const QString label =
        capitalised(quantityOf(run)) + (stretch.isEmpty() ? "" : ", f" + stretch.mid(1));
    xAxis->setLabel(fontMetrics().elidedText(label, Qt::ElideRight, width() - 70));
    m_arranging = true;
    QCPRange range = m_zoomed ? xAxis->range() : fullRange(all, run);

    range.lower = std::clamp(range.lower, m_logarithmic ? 1.0 : -1e18, 1e18);
    range.upper =
        std::clamp(range.upper, range.lower + std::max(5.0, std::abs(range.lower) / 100), 2e18);
    xAxis->setRange(range);
    m_arranging = false;
    fillBars();

    m_maximum.setVisible(total.samples > 0);
    m_maximum.style(theme().text, theme().card, Qt::DashLine);
    if (total.samples > 0) {
        const auto maxNs = static_cast<double>(total.maxNs);
        placeMark(m_maximum, "max " + qs(roundedTime(maxNs)), maxNs, 0);
    }
    m_minimum.setVisible(total.samples > 0 && isSigned(run));
    m_minimum.style(theme().text, theme().card, Qt::DashLine);
    if (m_minimum.label->visible()) {
        const auto minNs = static_cast<double>(total.minNs);
        placeMark(m_minimum, "min " + qs(roundedTime(minNs)), minNs, 0);
    }
    m_deadline.setVisible(run.deadline.has_value());
    m_deadline.style(theme().bad, theme().card, Qt::SolidLine);
    if (run.deadline) {
        placeMark(m_deadline, "deadline " + qs(exactTime(*run.deadline)),
                  static_cast<double>(run.deadline->count()), 1);
    }
}

void HistogramPlot::fillBars() {
    m_edges = barEdges(xAxis->range().lower, xAxis->range().upper, m_logarithmic,
                       std::clamp(width() / 4, 50, 300));
    m_counts.assign(graphCount(), {});
    const int shown = visibleCurves();
    double tallest = 20;
    for (int i = 0; i < graphCount(); ++i) {
        if (!graph(i)->visible()) {
            continue;
        }
        const auto& counts = m_counts[i] = barCounts(curve(i).tally, m_edges);
        QVector<QCPGraphData> points;
        for (std::size_t bar = 0; bar < m_edges.size(); ++bar) {
            const double count = bar < counts.size() ? static_cast<double>(counts[bar]) : 0;
            points.append({static_cast<double>(m_edges[bar]), std::max(count, emptyBar)});
            tallest = std::max(tallest, count);
        }
        graph(i)->data()->set(points, true);
        QColor fill = graph(i)->pen().color();
        fill.setAlpha(shown > 2 ? 28 : 56);
        graph(i)->setBrush(shown <= 4 ? QBrush(fill) : QBrush()); // more would be mud
    }
    yAxis->setRange(axisFloor, std::pow(tallest, 1.12) * 1.3);
}

void HistogramPlot::placeMark(const Mark& mark, const QString& text, double ns, int row) {
    const QCPRange range = xAxis->range();
    mark.line->point1->setCoords(ns, 1);
    mark.line->point2->setCoords(ns, 10);
    mark.line->setVisible(range.contains(ns));
    const double at = std::clamp(ns, range.lower, range.upper);
    const double middle = m_logarithmic ? std::sqrt(range.lower * range.upper) : range.center();
    mark.label->setText(ns > range.upper ? text + " →" : ns < range.lower ? "← " + text : text);

    mark.label->setPositionAlignment(Qt::AlignTop | (at > middle ? Qt::AlignRight : Qt::AlignLeft));
    mark.label->position->setTypeY(QCPItemPosition::ptAbsolute);
    mark.label->position->setCoords(at, 8 + row * (fontMetrics().height() + 4));
}

QStringList HistogramPlot::describe(double key) const {
    const auto above = std::ranges::upper_bound(m_edges, std::llround(key));
    if (above == m_edges.begin() || above == m_edges.end()) {
        return {};
    }
    const auto bar = static_cast<std::size_t>(above - m_edges.begin() - 1);
    QStringList lines{qs(roundedTime(static_cast<double>(m_edges[bar])) + " to " +
                         roundedTime(static_cast<double>(*above)))};
    for (std::size_t i = 0; i < m_counts.size(); ++i) {
        if (!m_counts[i].empty() && m_counts[i][bar] > 0) {
            lines << qs(curve(i).info.name + ": " + grouped(m_counts[i][bar]));
        }
    }
    return lines.size() > 1 ? lines : lines << "no samples";
}

} // namespace latlab::app
