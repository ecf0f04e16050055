#include "app/pages/overview/history_plot.h"

#include "app/widgets/widgets.h"

namespace latlab::app {
namespace {

constexpr std::int64_t nanosPerMs = 1'000'000;

/// Keys are seconds since 1970. Ticks fall on round times in this computer's time zone.
class DayTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override {
        m_step = range.size() < 7200 ? 600 : range.size() < 200'000 ? 10'800 : 86'400;
        setTickOrigin(-QDateTime::currentDateTime().offsetFromUtc());
        return m_step;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        const bool days = m_step == 86'400; // label by noon, to be safe from daylight saving time
        return QDateTime::fromSecsSinceEpoch(std::llround(tick) + (days ? 43'200 : 0))
            .toString(days ? "ddd d" : "HH:mm");
    }

private:
    double m_step = 0;
};

} // namespace

HistoryPlot::HistoryPlot() : RunPlot("history") {
    setMinimumHeight(150);
    xAxis->setTicker(QSharedPointer<DayTicker>::create());
    yAxis->setLabel("5-minute maximum");
    scaleAsLatency(yAxis, true);
    yAxis->ticker()->setTickCount(5);
    m_nothing->position->setType(QCPItemPosition::ptAxisRectRatio);
    m_nothing->position->setCoords(0.5, 0.5);
    m_nothing->setText("Nothing was measured in this time. Tick some targets, and press Start.");
}

void HistoryPlot::showCurves(const std::vector<Curve>& curves, std::int64_t fromMs,
                             std::int64_t toMs, int chosen) {
    // Treat the curves as one run that starts at the left edge, with a series for each target.
    const auto run = std::make_shared<Run>();
    run->elapsedNs = (toMs - fromMs) * nanosPerMs;
    for (const auto& [name, peaks] : curves) {
        Timeline& points = run->series.emplace_back(Series{{"", name, "", {}, {}}}).timeline;
        for (const auto& [startMs, endMs, maxNs] : peaks) {
            const auto at = [&](std::int64_t ms) {
                return (std::clamp(ms, fromMs, toMs) - fromMs) * nanosPerMs;
            };
            points.push_back({at(startMs), at(endMs), maxNs, maxNs, at(startMs)});
        }
    }
    m_fromMs = fromMs;
    m_chosen = chosen;
    showRun(run, {curves.size()});
}

void HistoryPlot::fillCurve(int position, const Timeline& points) {
    const double from = xAxis->range().lower;
    const double pixel = xAxis->range().size() / std::max(width(), 1);
    QVector<QCPGraphData> data;
    for (auto point = points.begin(); point != points.end(); ++point) {
        const double start = from + static_cast<double>(point->startNs) / 1e9;
        const double end = from + static_cast<double>(point->endNs) / 1e9;
        const double value = std::max(static_cast<double>(point->maxNs), 1.0);
        data << QCPGraphData(start, value);
        const double next = point + 1 == points.end()
                                ? INFINITY
                                : from + static_cast<double>(point[1].startNs) / 1e9;
        // Time that was not measured stays empty, and a short run is at least 4 pixels wide.
        if (const double until = std::max(end, start + 4 * pixel); next > until) {
            data << QCPGraphData(until, value) << QCPGraphData(until, qQNaN());
        }
    }
    QCPGraph* line = graph(position);
    line->data()->set(data, true);
    line->setAdaptiveSampling(false); // it would bridge the gaps
    QPen pen = line->pen();
    pen.setColor(withAlpha(pen.color(), m_chosen < 0 || m_chosen == position ? 255 : 70));
    pen.setWidth(m_chosen == position || points.size() * graphCount() < 1500 ? 2 : 0);
    line->setPen(pen);
}

void HistoryPlot::arrange(const Run& run) {
    const double from = static_cast<double>(m_fromMs) / 1e3;
    xAxis->setRange(from, from + static_cast<double>(run.elapsedNs) / 1e9 * 1.005);
    const TimelinePoint* worst = nullptr;
    double lowest = INFINITY;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        fillCurve(static_cast<int>(i), run.series[i].timeline);
        for (const TimelinePoint& point : run.series[i].timeline) {
            lowest = std::clamp(static_cast<double>(point.maxNs), 1.0, lowest);
            if (worst == nullptr || point.maxNs > worst->maxNs) {
                worst = &point;
                m_worst->setText(qs(run.series[i].info.name + ": " +
                                    roundedTime(static_cast<double>(point.maxNs))));
            }
        }
    }
    m_nothing->setVisible(worst == nullptr);
    m_nothing->setColor(theme().muted);
    m_worst->setVisible(worst != nullptr);
    if (worst == nullptr) {
        yAxis->setRange(1e4, 1e7);
        return;
    }
    const double highest = std::max(static_cast<double>(worst->maxNs), 1.0);
    const double bottom = std::min(lowest / 1.4, highest / 10);
    yAxis->setRange(bottom, highest * std::pow(highest / bottom, 0.18));
    const double at = from + static_cast<double>(worst->startNs + worst->endNs) / 2e9;
    m_worst->setColor(theme().text);
    m_worst->setPositionAlignment(Qt::AlignBottom |
                                  (at > xAxis->range().center() ? Qt::AlignRight : Qt::AlignLeft));
    m_worst->position->setCoords(at, highest);
}

QStringList HistoryPlot::describe(double key) const {
    const std::int64_t atNs = (std::llround(key * 1e3) - m_fromMs) * nanosPerMs;
    const std::int64_t nearNs = shownRun().elapsedNs / std::max(width(), 1) * 3;
    std::multimap<std::int64_t, std::string, std::greater<>> worst;
    for (const Series& series : shownRun().series) {
        std::optional<std::int64_t> maxNs;
        for (const TimelinePoint& point : series.timeline) {
            if (point.startNs - nearNs <= atNs && atNs <= point.endNs + nearNs) {
                maxNs = std::max(maxNs.value_or(point.maxNs), point.maxNs);
            }
        }
        if (maxNs) {
            worst.emplace(*maxNs, series.info.name);
        }
    }
    QStringList lines;
    for (const auto& [maxNs, name] : worst) {
        lines << qs(name + ": " + roundedTime(static_cast<double>(maxNs)));
    }
    const QString time = QDateTime::fromSecsSinceEpoch(std::llround(key)).toString("ddd HH:mm");
    return lines.isEmpty() ? lines : QStringList("Maximum around " + time) + lines;
}

} // namespace latlab::app
