#include "app/plots/tail_plot.h"

#include "app/widgets/widgets.h"
#include "core/analysis/statistics.h"

namespace latlab::app {

TailPlot::TailPlot(bool isCdf) : LatencyPlot("tail"), m_isCdf(isCdf) {
    setMinimumSize(200, 150);
    axisRect()->setMinimumMargins(axisRect()->minimumMargins() - QMargins(24, 0, 4, 0));
}

/// On screen, only the last step within each pixel is drawn, so the maximum is always kept. Many
/// curves get steps of three pixels.
QVector<QCPGraphData> TailPlot::stepsOf(const std::vector<TailPoint>& tail, double samples) const {
    const QCPRange range = xAxis->range();
    const double pixels = visibleCurves() > 4 ? width() / 3.0 : width() * devicePixelRatioF();
    const double factor = isLogarithmic() ? std::pow(range.upper / range.lower, 1 / pixels) : 1;
    const double step = isLogarithmic() ? 0 : range.size() / pixels;
    QVector<QCPGraphData> points;
    double nextPixel = 0;
    for (const auto& [ns, above] : tail) { // a logarithmic axis cannot show zero
        const QCPGraphData point(
            withinAxis(ns),
            static_cast<double>(std::max<std::uint64_t>(above, m_isCdf ? 0 : 1)) / samples);
        if (points.size() > 1 && point.key < nextPixel && !isForExport()) {
            points.back() = point;
        } else {
            points.append(point);
            nextPixel = point.key * factor + step;
        }
    }
    return points;
}

void TailPlot::fill(double headroom) {
    while (std::ssize(m_ends) < graphCount()) {
        m_ends.push_back(new QCPCurve(xAxis, yAxis));
    }
    for (QCPCurve* end : m_ends) {
        end->data()->clear();
    }
    m_tails.assign(graphCount(), {});
    double mostSamples = 10;
    for (int i = 0; i < graphCount(); ++i) {
        const auto& [moments, histogram, unknown] = curve(i).tally;
        if (!graph(i)->visible() || moments.samples == 0) {
            graph(i)->data()->clear();
            continue;
        }
        const auto samples = static_cast<double>(moments.samples);
        mostSamples = std::max(mostSamples, samples);
        m_tails[i] = tailOf(curve(i).tally);
        QVector<QCPGraphData> points = stepsOf(m_tails[i], samples);
        const bool hasGap = !points.isEmpty() && m_tails[i].back().ns < moments.maxNs;
        if (hasGap && histogram.overflow > 0) {
            points.append(
                {withinAxis(std::min(unknown.scaleEndNs, moments.maxNs)), points.back().value});
        }
        graph(i)->data()->set(points, true);
        QPen pen = graph(i)->pen();
        m_ends[i]->setScatterStyle({xAxis->range().contains(static_cast<double>(moments.maxNs)) &&
                                            !unknown.has(UnknownFields::Maximum)
                                        ? QCPScatterStyle::ssDisc
                                        : QCPScatterStyle::ssNone,
                                    pen.color(), isForExport() ? 8.0 : 5.0});
        pen.setStyle(Qt::DotLine);
        m_ends[i]->setPen(pen);
        m_ends[i]->addData(0, withinAxis(moments.maxNs), m_isCdf ? 0 : 1 / samples);
        if (hasGap) {
            m_ends[i]->addData(1, points.back().key, points.back().value);
        }
        m_ends[i]->setScatterSkip(1);
    }
    if (m_isCdf) {
        return turnIntoCdf(headroom);
    }
    yAxis->setLabel(height() < 260      ? "Fraction above"
                    : look().isForPrint ? "Fraction above (CCDF)"
                                        : "Fraction of samples above (CCDF)");
    scaleVertically(true, 0.4 / mostSamples, 1.3, headroom);
}

void TailPlot::turnIntoCdf(double headroom) {
    const auto invert = [](auto* curve) {
        for (auto& point : *curve->data()) {
            point.value = 1 - point.value;
        }
    };
    for (int i = 0; i < graphCount(); ++i) {
        invert(graph(i));
        invert(m_ends[i]);
    }
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int quarter = 0; quarter <= 4; quarter += height() > 10 * fontMetrics().height() ? 1 : 2) {
        ticker->addTick(quarter / 4.0, QString::number(quarter / 4.0));
    }
    yAxis->setScaleType(QCPAxis::stLinear);
    yAxis->setTicker(ticker);
    yAxis->setLabel("Fraction at or below (CDF)");
    yAxis->setRange(0, 1.02 / (1 - headroom));
}

RunPlot::Points TailPlot::pointsOf(std::size_t position) const {
    const auto samples = static_cast<double>(curve(position).tally.moments.samples);
    Points points{{"latency_ns", m_isCdf ? "fraction_at_or_below" : "fraction_above"}, {}};
    for (const auto& [ns, above] : m_tails.at(position)) {
        const auto count = static_cast<double>(above);
        points.second.push_back(
            {static_cast<double>(ns), (m_isCdf ? samples - count : count) / samples});
    }
    return points;
}

QStringList TailPlot::describe(double key) const {
    QStringList lines{"Above " + qs(roundedTime(key))};
    for (std::size_t i = 0; i < m_tails.size(); ++i) {
        if (m_tails[i].empty()) {
            continue;
        }
        const std::uint64_t samples = curve(i).tally.moments.samples;
        const auto [count, exact] = countAbove(curve(i).tally, std::llround(key));
        const std::string fraction =
            count == 0 ? (exact ? "none" : "not known")
            : samples / count >= 10
                ? "1 in " + roughCount(samples / count)
                : fixedText(100 * static_cast<double>(count) / static_cast<double>(samples), 0) +
                      '%';
        lines << qs(curve(i).info.name + ": " + fraction);
    }
    return lines.size() > 1 ? lines : QStringList();
}

} // namespace latlab::app
