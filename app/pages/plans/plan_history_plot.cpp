#include "app/pages/plans/plan_history_plot.h"

#include "app/widgets/widgets.h"
#include "core/analysis/statistics.h"
#include "core/experiment/estimate.h"

namespace latlab::app {
namespace {

double plottedWorst(const HistoryPoint& point) {
    return std::max(static_cast<double>(point.attempt.evidence.worstNs.value_or(1)), 1.0);
}

double plottedPercentile(const HistoryPoint& point) {
    const auto ns = percentile(point.attempt.evidence.tally, 100);
    return ns ? std::max(static_cast<double>(*ns), 1.0) : qQNaN();
}

} // namespace

PlanHistoryPlot::PlanHistoryPlot(std::function<void(std::size_t)> chosen)
    : RunPlot("planHistory"), m_onChosen(std::move(chosen)) {
    setMinimumHeight(150);
    setFocusPolicy(Qt::StrongFocus);
    setAntialiasedElements(QCP::aePlottables | QCP::aeScatters | QCP::aeItems);
    yAxis->setLabel("Latency");
    scaleAsLatency(yAxis, true);
    yAxis->ticker()->setTickCount(5);
}

void PlanHistoryPlot::showPoints(std::vector<HistoryPoint> points, std::size_t chosen) {
    m_points = std::move(points);
    m_chosen = chosen;
    const auto run = std::make_shared<Run>();
    run->series = {{{"max", "Maximum", "", {}, {}}}, {{"p99", "99%", "", {}, {}}}};
    showRun(run, {2});
    update();
}

QCPItemText* PlanHistoryPlot::addLabel(const std::string& text, const QColor& colour,
                                       Qt::Alignment alignment) {
    QCPItemText* label = makeText();
    m_marks.push_back(label);
    label->setText(qs(text));
    label->setColor(colour);
    label->setPositionAlignment(alignment);
    return label;
}

void PlanHistoryPlot::addLine(double key, const QPen& pen) {
    auto* line = new QCPItemStraightLine(this);
    m_marks.push_back(line);
    line->setLayer("grid");
    line->setPen(pen);
    line->point1->setCoords(key, 1);
    line->point2->setCoords(key, 10);
}

/// The results are evenly spaced, since a team may have ten on one day and then none for a month.
void PlanHistoryPlot::arrangeAxes() {
    const auto count = static_cast<double>(m_points.size());
    xAxis->setRange(-0.5, std::max(count, 1.0) - 0.5 + count * 0.08);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const auto stride =
        m_points.size() *
            static_cast<std::size_t>(fontMetrics().horizontalAdvance("2027-01-01 00:00    ")) /
            static_cast<std::size_t>(std::max(width() - 120, 1)) +
        1;
    double lowest = INFINITY;
    double highest = 1;
    for (std::size_t i = 0; i < m_points.size(); ++i) {
        if ((m_points.size() - 1 - i) % stride == 0) {
            ticker->addTick(static_cast<double>(i), qs(localTime(m_points[i].startedAt)).left(16));
        }
        lowest =
            std::fmin(std::min(lowest, plottedWorst(m_points[i])), plottedPercentile(m_points[i]));
        highest = std::max(highest, plottedWorst(m_points[i]));
    }
    xAxis->setTicker(ticker);
    xAxis->grid()->setVisible(false);
    const double bottom = std::min(lowest / 1.5, highest / 4);
    yAxis->setRange(bottom, highest * std::pow(highest / bottom, 0.4));
}

void PlanHistoryPlot::markKernels() {
    for (auto first = m_points.begin(); first != m_points.end();) {
        const auto end = std::find_if(first, m_points.end(), [&](const HistoryPoint& point) {
            return point.attempt.kernel != first->attempt.kernel;
        });
        const double from = static_cast<double>(first - m_points.begin()) - 0.5;
        const auto room = static_cast<int>(static_cast<double>(end - first) /
                                           xAxis->range().size() * (width() - 120));
        QCPItemText* label = addLabel(
            fontMetrics().elidedText(qs(first->attempt.kernel), Qt::ElideRight, room).toStdString(),
            theme().muted, Qt::AlignLeft | Qt::AlignTop);
        label->position->setCoords(from, yAxis->range().upper);
        addLine(from, QPen(theme().muted, 0, Qt::DashLine));
        first = end;
    }
}

void PlanHistoryPlot::markChanges() {
    for (std::size_t i = 0; i < m_points.size(); ++i) {
        const HistoryPoint& point = m_points[i];
        if (!point.isChange()) {
            continue;
        }
        const QColor colour = point.attempt.change->outcome == Regression::Outcome::Worse
                                  ? theme().bad
                                  : theme().good;
        auto* ring = new QCPItemTracer(this);
        m_marks.push_back(ring);
        ring->setStyle(QCPItemTracer::tsCircle);
        ring->setSize(18);
        ring->setPen(QPen(colour, 2));
        ring->position->setCoords(static_cast<double>(i), plottedWorst(point));
        QCPItemText* label = addLabel(ratioText(point.attempt.change->ratio->value), colour,
                                      Qt::AlignHCenter | Qt::AlignBottom);
        label->position->setParentAnchor(ring->position);
        label->position->setCoords(0, -10);
    }
}

void PlanHistoryPlot::arrange(const Run& run) {
    for (; !m_marks.empty();
         m_marks.pop_back()) { // a label goes before the ring that it is anchored to
        removeItem(m_marks.back());
    }
    arrangeAxes();
    for (int curve = 0; curve < 2; ++curve) {
        QCPGraph* line = graph(curve);
        const QColor colour = line->pen().color();
        line->data()->clear();
        for (std::size_t i = 0; i < m_points.size(); ++i) {
            line->addData(static_cast<double>(i),
                          (curve == 0 ? plottedWorst : plottedPercentile)(m_points[i]));
        }
        line->setLineStyle(QCPGraph::lsLine);
        line->setPen(QPen(colour, 2));
        line->setScatterStyle(
            {curve == 0 ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssSquare, colour, colour, 7});
        if (const int last = line->dataCount() - 1;
            last >= 0 && !std::isnan(line->dataMainValue(last))) {
            QCPItemText* name =
                addLabel(run.series.at(curve).info.name, colour,
                         Qt::AlignLeft | (curve == 0 ? Qt::AlignBottom : Qt::AlignTop));
            name->setPadding({12, 0, 0, 0});
            name->setClipToAxisRect(false);
            name->position->setCoords(last, line->dataMainValue(last));
        }
    }
    markKernels();
    markChanges();
    addLine(static_cast<double>(m_chosen), QPen(withAlpha(theme().accent, 36), 22));
}

QStringList PlanHistoryPlot::describe(double key) const {
    const auto position = std::llround(key);
    if (position < 0 || position >= std::ssize(m_points)) {
        return {};
    }
    const HistoryPoint& point = m_points[static_cast<std::size_t>(position)];
    return {qs("Plan " + std::to_string(point.planRun) + ": " + passText(point.verdict) +
               (point.isAccepted ? ", accepted" : "")),
            qs(localTime(point.startedAt)), qs(point.attempt.kernel),
            qs("Maximum " + roundedTime(plottedWorst(point)))};
}

void PlanHistoryPlot::choose(double key) {
    if (!m_points.empty()) {
        m_chosen = static_cast<std::size_t>(
            std::clamp<std::int64_t>(std::llround(key), 0, std::ssize(m_points) - 1));
        redraw();
        m_onChosen(m_chosen);
    }
}

void PlanHistoryPlot::mousePressEvent(QMouseEvent* event) {
    choose(xAxis->pixelToCoord(event->position().x()));
}

void PlanHistoryPlot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        return choose(static_cast<double>(m_chosen) + (event->key() == Qt::Key_Left ? -1 : 1));
    }
    RunPlot::keyPressEvent(event);
}

} // namespace latlab::app
