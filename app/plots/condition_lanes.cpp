#include "app/plots/condition_lanes.h"

#include "app/widgets/widgets.h"
#include "core/analysis/conditions.h"

namespace latlab::app {

ConditionLanes::ConditionLanes(QCustomPlot* plot) : m_plot(plot), m_area(new QCPAxisRect(plot)) {
    plot->plotLayout()->setRowSpacing(0);
    plot->plotLayout()->addElement(1, 0, m_area);
    auto* margins = new QCPMarginGroup(plot);
    plot->axisRect()->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
    m_area->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
    m_area->setMinimumMargins({});
    for (QCPAxis* axis : m_area->axes()) {
        axis->setVisible(false);
        axis->grid()->setVisible(false);
    }
    QCPAxis* time = m_area->axis(QCPAxis::atBottom);
    QCPAxis* height = m_area->axis(QCPAxis::atLeft);
    for (const char* name : {"temperature", "frequency"}) {
        const Lane lane{name, new QCPCurve(time, height), new QCPItemText(plot),
                        new QCPItemText(plot)};
        for (QCPItemText* text : {lane.title, lane.range}) {
            text->setFont(plot->font());
            text->setLayer("legend");
            text->setClipToAxisRect(false);
            text->setPadding({4, 0, 6, 0});
            text->position->setAxes(time, height);
        }
        lane.title->setPositionAlignment(Qt::AlignRight | Qt::AlignVCenter);
        lane.range->setPositionAlignment(Qt::AlignLeft | Qt::AlignTop);
        m_lanes.push_back(lane);
    }
}

int ConditionLanes::arrange(const Run& run, const Theme& theme) {
    const std::vector<Condition> conditions = conditionsOf(run);
    const double halfPixel = m_plot->xAxis->range().size() / m_plot->width() / 2;
    int shown = 0;
    for (const auto& [name, curve, title, range] : m_lanes) {
        const auto condition = std::ranges::find(conditions, name, &Condition::name);
        for (QCPLayerable* part : std::initializer_list<QCPLayerable*>{curve, title, range}) {
            part->setVisible(condition != conditions.end());
        }
        if (condition == conditions.end()) {
            continue;
        }
        // Span at least a tenth of the values, so that a sensor's last digit looks small.
        const double spread =
            std::max({condition->max - condition->min, std::abs(condition->max) / 10, 1.0});
        const double top = -shown++;
        QVector<QCPCurveData> points;
        for (const Reading& reading : run.readings) {
            if (reading.name == name) {
                const double y = top - 0.92 + 0.38 * (reading.value - condition->min) / spread;
                if (points.isEmpty()) {
                    points.append({0, static_cast<double>(reading.startNs) / 1e9, y});
                }
                const QCPCurveData point(static_cast<double>(points.size()),
                                         static_cast<double>(reading.endNs) / 1e9, y);
                // Within half a pixel, only the lowest and the highest value show.
                const qsizetype size = points.size();
                if (size > 2 && point.key - points[size - 2].key < halfPixel) {
                    const auto [low, high] =
                        std::minmax({points[size - 2].value, points[size - 1].value, y});
                    points[size - 2].value = low;
                    points[size - 1].value = high;
                } else {
                    points.append(point);
                }
            }
        }
        curve->data()->set(points, true);
        curve->setPen(QPen(condition->name == "temperature" ? theme.caution : theme.good, 0));
        title->setText(qs(conditionText(name, condition->last)));
        title->setColor(curve->pen().color());
        title->position->setCoords(0, top - 0.66);
        const std::string lowest = conditionText(name, condition->min);
        const std::string highest = conditionText(name, condition->max);
        range->setText(
            qs(conditionLabel(name) + (lowest == highest ? "" : ", " + lowest + " to " + highest)));
        range->setColor(theme.muted);
        range->position->setCoords(0, top);
    }
    const int height = shown * m_plot->fontMetrics().height() * 2;
    m_area->axis(QCPAxis::atBottom)->setRange(m_plot->xAxis->range());
    m_area->axis(QCPAxis::atLeft)->setRange(-std::max(shown, 1), 0);
    m_area->setMinimumSize(1, std::max(height, 1));
    m_area->setMaximumSize(QWIDGETSIZE_MAX, std::max(height, 1));
    return height;
}

} // namespace latlab::app
