#include "app/plots/box_plot.h"

#include "app/widgets/widgets.h"
#include "core/analysis/rebin.h"
#include "core/analysis/statistics.h"
#include "core/analysis/tail.h"

namespace latlab::app {
namespace {

constexpr int violinBars = 90;

} // namespace

BoxPlot::BoxPlot(bool violins, std::vector<std::size_t> rows)
    : LatencyPlot("boxes"), m_violins(violins), m_rows(std::move(rows)) {
    yAxis->setScaleType(QCPAxis::stLinear);
    yAxis->grid()->setVisible(false);
}

/// Each row has its own mark for its maximum.
std::vector<LatencyPlot::Landmark> BoxPlot::landmarks(const Run& run) const {
    std::vector<Landmark> marks = LatencyPlot::landmarks(run);
    const auto maxima = std::ranges::count_if(
        m_rows, [this](std::size_t position) { return curve(position).tally.moments.samples > 0; });
    marks.erase(marks.begin(), marks.begin() + maxima);
    return marks;
}

QCPCurve* BoxPlot::addShape(const QPen& pen,
                            const std::vector<std::pair<std::int64_t, double>>& corners) {
    QCPCurve* shape = m_shapes.emplace_back(new QCPCurve(xAxis, yAxis));
    shape->setPen(pen);
    for (const auto& [ns, row] : corners) {
        shape->addData(withinAxis(ns), row);
    }
    return shape;
}

/// A long name takes two lines if its row has room for them.
QString BoxPlot::fitted(const QString& name) const {
    const int room = width() * 2 / 5;
    const auto cut = [&](const QString& line) {
        return fontMetrics().elidedText(line, Qt::ElideMiddle, room);
    };
    qsizetype space =
        name.contains(", ") ? name.indexOf(", ") + 1 : name.lastIndexOf(' ', name.size() / 2 + 3);
    space = height() / std::ssize(m_rows) < 5 * fontMetrics().height() / 2 ? -1 : space;
    return cut(name) == name || space < 0 ? cut(name)
                                          : cut(name.left(space)) + '\n' + cut(name.mid(space + 1));
}

void BoxPlot::addBox(std::size_t position, double row) {
    const Tally& tally = curve(position).tally;
    const QPen pen(graph(static_cast<int>(position))->pen().color(), 1.4);
    const std::vector<TailPoint> tail = tailOf(tally);
    const auto addTick = [&](std::optional<std::int64_t> ns, double reach, const QPen& own) {
        if (ns && xAxis->range().contains(static_cast<double>(*ns))) {
            addShape(own, {{*ns, row - reach}, {*ns, row + reach}});
        }
    };
    addShape(pen, {{tally.moments.minNs, row}, {tally.moments.maxNs, row}});
    const auto lower = quantileOf(tail, 0.25);
    const auto upper = quantileOf(tail, 0.75);
    if (lower && upper && !m_violins) {
        addShape(pen, {{*lower, row - 0.25},
                       {*upper, row - 0.25},
                       {*upper, row + 0.25},
                       {*lower, row + 0.25},
                       {*lower, row - 0.25}})
            ->setBrush(withAlpha(pen.color(), 70));
    }
    addTick(quantileOf(tail, 0.5), 0.25, QPen(theme().text, 2.2, Qt::SolidLine, Qt::FlatCap));
    addTick(percentile(tally, 100), 0.14, pen);
}

void BoxPlot::addViolin(std::size_t position, double row) {
    const Tally& tally = curve(position).tally;
    const auto edges = barEdges(xAxis->range().lower, xAxis->range().upper, isLogarithmic(),
                                violinBars, gridOf(tally));
    const auto counts = barCounts(tally, edges);
    std::vector<std::pair<std::int64_t, double>> corners;
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
        if (edges[bar + 1] > tally.moments.minNs && edges[bar] <= tally.moments.maxNs) {
            const double reach = 0.42 * std::log1p(counts[bar]) / std::log1p(tally.moments.samples);
            corners.emplace_back(std::max(edges[bar], tally.moments.minNs), row + reach);
            corners.emplace_back(std::min(edges[bar + 1], tally.moments.maxNs), row + reach);
        }
    }
    for (std::size_t i = corners.size(); i-- > 0;) {
        corners.emplace_back(corners[i].first, 2 * row - corners[i].second);
    }
    addShape(Qt::NoPen, corners)
        ->setBrush(withAlpha(graph(static_cast<int>(position))->pen().color(), 120));
}

void BoxPlot::addMaximum(std::size_t position, double row) {
    const Statistics statistics = statisticsOf(curve(position).tally);
    const std::int64_t maxNs = statistics.maxNs.value_or(0);
    const QColor colour = graph(static_cast<int>(position))->pen().color();
    if (xAxis->range().contains(static_cast<double>(maxNs))) {
        addShape(Qt::NoPen, {{maxNs, row}})
            ->setScatterStyle({QCPScatterStyle::ssDiamond, colour, colour, 10});
    }
    QCPItemText* value = m_values.emplace_back(makeText());
    value->setText(qs(latlab::maximumText(statistics.maxNs, statistics.maxIsLowerBound)));
    value->setColor(theme().text);
    value->setClipToAxisRect(false);
    value->setPositionAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    value->position->setTypeX(QCPItemPosition::ptAxisRectRatio);
    value->position->setCoords(1, row);
}

void BoxPlot::fill(double headroom) {
    for (QCPCurve* shape : std::exchange(m_shapes, {})) {
        removePlottable(shape);
    }
    for (QCPItemText* value : std::exchange(m_values, {})) {
        removeItem(value);
    }
    auto names = QSharedPointer<QCPAxisTickerText>::create();
    double row = 0;
    for (const std::size_t position : m_rows) {
        names->addTick(--row, fitted(qs(curve(position).info.name)));
        if (curve(position).tally.moments.samples > 0) {
            if (m_violins) {
                addViolin(position, row);
            }
            addBox(position, row);
            addMaximum(position, row);
        }
    }
    QCPItemText* title = m_values.emplace_back(makeText());
    title->setText("max");
    title->setColor(theme().muted);
    title->setClipToAxisRect(false);
    title->setPositionAlignment(Qt::AlignLeft | Qt::AlignTop);
    title->position->setType(QCPItemPosition::ptAxisRectRatio);
    title->position->setCoords(1, 0);
    yAxis->setTicker(names);
    const double above = std::max(headroom, 1.2 * fontMetrics().height() / height());
    yAxis->setRange(row - 0.5, -0.5 - row * above / (1 - above));
}

RunPlot::Points BoxPlot::pointsOf(std::size_t position) const {
    const Tally& tally = curve(position).tally;
    const auto number = [](std::optional<std::int64_t> ns) {
        return ns ? static_cast<double>(*ns) : qQNaN();
    };
    if (m_violins) {
        const auto edges = barEdges(xAxis->range().lower, xAxis->range().upper, isLogarithmic(),
                                    violinBars, gridOf(tally));
        const auto counts = barCounts(tally, edges);
        Points points{{"lower_ns", "upper_ns", "count"}, {}};
        for (std::size_t bar = 0; bar < counts.size(); ++bar) {
            points.second.push_back(
                {number(edges[bar]), number(edges[bar + 1]), static_cast<double>(counts[bar])});
        }
        return points;
    }
    const std::vector<TailPoint> tail = tailOf(tally);
    const Statistics statistics = statisticsOf(tally);
    return {{"min_ns", "p25_ns", "p50_ns", "p75_ns", "p99_ns", "max_ns"},
            {{number(statistics.minNs), number(quantileOf(tail, 0.25)), number(statistics.p50Ns),
              number(quantileOf(tail, 0.75)), number(statistics.p99Ns), number(statistics.maxNs)}}};
}

} // namespace latlab::app
