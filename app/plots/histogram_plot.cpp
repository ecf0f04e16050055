#include "app/plots/histogram_plot.h"

#include "app/widgets/widgets.h"
#include "core/analysis/rebin.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"

namespace latlab::app {

HistogramPlot::HistogramPlot() : LatencyPlot("histogram") {
    setMinimumHeight(150);
}

void HistogramPlot::useOsadlStyle() {
    m_osadl = true;
    setLogarithmic(false);
    zoomTo({0, 400'000});
}

QString HistogramPlot::axisTitle(const Run& run) const {
    const Statistics statistics = m_osadl ? statisticsOf(run.total()) : Statistics();
    return statistics.maxNs ? capitalised(quantityOf(run)) + ", max " +
                                  qs(latlab::maximumText(statistics.maxNs, run.maxIsLowerBound()))
                            : LatencyPlot::axisTitle(run);
}

std::vector<LatencyPlot::Landmark> HistogramPlot::landmarks(const Run& run) const {
    std::vector<Landmark> marks = LatencyPlot::landmarks(run);
    const auto addBeyond = [&](const Tally& tally, const QString& name, const QColor& colour) {
        const auto [count, exact] = countAbove(tally, 399'999);
        if (count > 0 && tally.unknown.scaleEndNs > 400'000) {
            marks.push_back(
                {name + qs((exact ? "" : "at least ") + grouped(count) + " beyond the axis"), 1e18,
                 colour});
        }
    };
    if (m_osadl && !plotStyle().compared) {
        addBeyond(run.total(), {}, theme().caution);
    }
    for (int i = 0; m_osadl && plotStyle().compared && i + 1 < graphCount(); ++i) {
        addBeyond(curve(i).tally, graph(i)->name() + ": ", graph(i)->pen().color());
    }
    return marks;
}

double HistogramPlot::placeOverflows(double floor) {
    const std::vector<Overflow> all = overflows();
    while (m_bands.size() < all.size()) {
        m_bands.push_back(new QCPItemRect(this));
        m_bands.back()->setLayer("grid");
    }
    double tallest = 0;
    for (std::size_t i = 0; i < m_bands.size(); ++i) {
        m_bands[i]->setVisible(i < all.size() && all[i].tally.histogram.overflow > 0);
        if (!m_bands[i]->visible()) {
            continue;
        }
        const auto& [moments, histogram, unknown] = all[i].tally;
        const double height = static_cast<double>(histogram.overflow) /
                              (plotStyle().normalised ? static_cast<double>(moments.samples) : 1);
        m_bands[i]->setPen(QPen(all[i].colour, 0, Qt::DotLine));
        m_bands[i]->setBrush(withAlpha(all[i].colour, 30));
        m_bands[i]->topLeft->setCoords(withinAxis(unknown.scaleEndNs), height);
        m_bands[i]->bottomRight->setCoords(
            withinAxis(unknown.has(UnknownFields::Maximum) ? INT64_MAX : moments.maxNs), floor);
        tallest = std::max(tallest, height);
    }
    return tallest;
}

void HistogramPlot::fill(double headroom) {
    const bool normalised = plotStyle().normalised;
    // Curves use the same bar edges, so that heights are comparable, unless one is far coarser.
    std::int64_t gridNs = 1;
    double mostSamples =
        plotStyle().stacked ? std::max(static_cast<double>(plotStyle().frame.samples), 1.0) : 1;
    for (int i = 0; i < graphCount(); ++i) {
        const std::int64_t own = graph(i)->visible() ? gridOf(curve(i).tally) : 1;
        gridNs = own <= 1000 || !plotStyle().compared || visibleCurves() == 1
                     ? std::max(gridNs, own)
                     : gridNs;
        mostSamples = std::max(mostSamples, static_cast<double>(curve(i).tally.moments.samples));
    }
    const auto edgesOn = [&](std::int64_t grid) {
        return barEdges(xAxis->range().lower, xAxis->range().upper, isLogarithmic(),
                        m_osadl ? 400 : std::clamp(width() / (isForExport() ? 5 : 4), 50, 300),
                        grid);
    };
    m_edges = edgesOn(gridNs);
    m_counts.assign(graphCount(), {});
    m_coarseEdges.clear();
    // A logarithmic axis has no zero. Empty bars lie at half a sample, so one sample is visible.
    const double floor = 0.5 / (normalised ? mostSamples : 1);
    const double emptyBar = floor * (isForExport() ? 1 : 0.8);
    const int shown = visibleCurves();
    double tallest = std::max(floor * 40, placeOverflows(floor));
    for (int i = 0; i < graphCount(); ++i) {
        if (!graph(i)->visible()) {
            continue;
        }
        const Tally& tally = curve(i).tally;
        const bool fractions = gridOf(tally) <= gridNs;
        const auto edges = fractions ? m_edges : edgesOn(gridOf(tally));
        const auto counts = barCounts(tally, edges);
        const double whole =
            normalised ? std::max(static_cast<double>(tally.moments.samples), 1.0) : 1;
        QVector<QCPGraphData> points;
        for (std::size_t bar = 0; bar < edges.size(); ++bar) {
            const double count = bar < counts.size() ? static_cast<double>(counts[bar]) / whole : 0;
            // A run of empty bars needs only its first point.
            if (count > 0 || points.isEmpty() || points.back().value > emptyBar ||
                bar + 1 == edges.size()) {
                points.append({withinAxis(edges[bar]), std::max(count, emptyBar)});
            }
            tallest = std::max(tallest, count);
        }
        fractions ? void(m_counts[i] = counts) : void(m_coarseEdges[i] = edges);
        graph(i)->data()->set(points, true);
        const QColor fill = withAlpha(graph(i)->pen().color(), shown > 2 ? 28 : 56);
        graph(i)->setBrush(shown <= (look().isForPrint ? 1 : 4) && !m_osadl
                               ? QBrush(fill)
                               : QBrush()); // more would blur
    }
    yAxis->setLabel(isNarrow()                              ? ""
                    : height() < 190 || plotStyle().stacked ? (normalised ? "Fraction" : "Samples")
                    : normalised                            ? "Fraction of samples"
                    : m_osadl                               ? "Number of latency samples"
                                                            : "Samples");
    scaleVertically(normalised, floor,
                    !plotStyle().stacked ? tallest * 1.3
                    : normalised         ? 1
                                         : mostSamples,
                    headroom);
    for (QCPAxis* side : {xAxis2, yAxis2}) {
        side->setVisible(m_osadl);
        side->setTicks(false);
        side->setBasePen(xAxis->basePen());
    }
}

RunPlot::Points HistogramPlot::pointsOf(std::size_t position) const {
    const auto& edges = m_coarseEdges.contains(position) ? m_coarseEdges.at(position) : m_edges;
    const Tally& tally = curve(position).tally;
    const auto counts = barCounts(tally, edges);
    Points points{{"lower_ns", "upper_ns", "count", "fraction"}, {}};
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        const auto count = static_cast<double>(counts[bar]);
        points.second.push_back(
            {static_cast<double>(edges[bar]), static_cast<double>(edges[bar + 1]), count,
             count / std::max(static_cast<double>(tally.moments.samples), 1.0)});
    }
    return points;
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
