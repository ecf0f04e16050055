#include "app/plots/run_plot.h"

#include "agent/common/catalog/catalog.h"
#include "app/plots/plot_look.h"
#include "app/widgets/widgets.h"

namespace latlab::app {

QString latencyLabel(double ns) {
    const double size = std::abs(ns);
    const auto [unitNs, unit] = size >= 1e9   ? std::pair(1e9, " s")
                                : size >= 1e6 ? std::pair(1e6, " ms")
                                : size >= 1e3 ? std::pair(1e3, " µs")
                                              : std::pair(1.0, " ns");
    return size < 0.01 ? "0" : QString::number(ns / unitNs, 'g', 6) + unit;
}

namespace {

class LatencyTicker : public QCPAxisTicker {
public:
    LatencyTicker(bool logarithmic, const FigureLook& look)
        : m_logarithmic(logarithmic), m_look(look) {
        setTickCount(7);
        setTickStepStrategy(tssReadability);
    }

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        return m_look.unitNs > 0
                   ? QString::number(std::round(tick * 100) / 100 / m_look.unitNs, 'g', 9)
                   : latencyLabel(tick);
    }

    /// On a logarithmic axis: decades, with 2 and 5 between them where there is room.
    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const double decades = m_logarithmic ? std::log10(range.upper / range.lower) : 0;
        if (!(decades > 0.9)) {
            // Even steps crowd together at the upper end of a logarithmic axis.
            const bool isCrowded =
                m_logarithmic && std::log(range.upper / (range.upper - step)) * tickCount() <
                                     0.8 * std::log(range.upper / range.lower);
            return QCPAxisTicker::createTickVector(isCrowded ? 2 * step : step, range);
        }
        QVector<double> ticks;
        const int stride =
            decades > tickCount() + (m_look.margins && m_look.unitNs == 0 ? 0 : 2) ? 2 : 1;
        for (int power = static_cast<int>(std::floor(std::log10(range.lower))) + stride - 1;
             power <= std::log10(range.upper); power += stride) {
            const double decade = std::pow(10.0, power);
            ticks << decade;
            if (decades * 2 < tickCount() && tickCount() > 3) {
                ticks << decade * 2 << decade * 5;
            } else if (decades < 2) { // a short axis still needs two labels
                ticks << decade * 3;
            }
        }
        return ticks;
    }

private:
    bool m_logarithmic;
    const FigureLook& m_look;
};

/// SVG does not clip, so a curve must stay within the axes by itself.
template <typename Plottable> void keepWithinAxes(Plottable* curve) {
    if (curve == nullptr) {
        return;
    }
    const QCPRange keys = curve->keyAxis()->range();
    const QCPRange values = curve->valueAxis()->range();
    for (auto& point : *curve->data()) {
        const bool isInside = keys.contains(point.key) && values.contains(point.value);
        point.key = std::clamp(point.key, keys.lower, keys.upper);
        point.value = !isInside && curve->lineStyle() == Plottable::lsNone
                          ? qQNaN()
                          : std::clamp(point.value, values.lower, values.upper);
    }
}

} // namespace

QPen penOfSeries(const Theme& theme, const Run& run, std::size_t position) {
    QPen pen = theme.seriesPen(run.threads.empty() ? position : position / 2);
    if (!run.threads.empty() && position % 2 == 1) {
        pen.setStyle(Qt::DotLine);
    }
    return pen;
}

std::set<std::size_t> hiddenAtFirst(const Run& run) {
    constexpr std::size_t distinctColours = 8;
    const auto primaries =
        std::ranges::count_if(run.series, [&](const Series& one) { return run.isPrimary(one); });
    const bool many = std::cmp_greater(primaries, distinctColours);
    // For a recording, the curves of the parts would hide the curves of the totals.
    const bool hasRoomForAll =
        run.series.size() <= distinctColours && run.plan.traits().sampling != Sampling::Recorded;
    const auto isShown = [&](const Series& series) {
        return hasRoomForAll || run.isPrimary(series);
    };
    std::set<std::size_t> hidden;
    for (std::size_t curve = 0; curve < run.series.size(); ++curve) {
        if (many || !isShown(run.series[curve])) {
            hidden.insert(curve);
        }
    }
    for (const ThreadProfile& thread : run.threads) {
        if (run.threads.size() > 2) { // the execution times would crowd the plot
            hidden.insert(thread.series + 1);
        }
        if (!thread.isJudged()) {
            hidden.insert({thread.series, thread.series + 1});
        }
    }
    if (!many) {
        hidden.insert(run.series.size());
    }
    return hidden;
}

void RunPlot::Mark::setVisible(bool visible) const {
    line->setVisible(visible);
    label->setVisible(visible);
}

void RunPlot::Mark::style(const QColor& colour, const QColor& backdrop,
                          Qt::PenStyle pattern) const {
    line->setPen(QPen(colour, 0, pattern));
    label->setColor(colour);
    label->setBrush(withAlpha(backdrop, 210));
}

RunPlot::RunPlot(const char* name)
    : m_readOut(makeText()), m_cursor(new QCPItemStraightLine(this)) {
    setObjectName(name);
    setAccessibleName(name);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setNotAntialiasedElements(QCP::aeAll);
    m_cursor->setLayer("overlay");
    m_readOut->setLayer("overlay");
    m_readOut->setClipToAxisRect(false);
    m_readOut->setPadding({8, 5, 8, 5});
    m_readOut->setTextAlignment(Qt::AlignLeft);
    for (QCPItemPosition* position : {m_cursor->point1, m_cursor->point2, m_readOut->position}) {
        position->setType(QCPItemPosition::ptAbsolute);
    }
    setMargins();
    legend->setVisible(false);
    setAutoAddPlottableToLegend(false); // filling the legend is cubic in the number of curves
    m_cursor->setVisible(false);
    m_readOut->setVisible(false);
    applyTheme();
}

QCPItemText* RunPlot::makeText() {
    auto* text = new QCPItemText(this);
    text->setFont(font());
    text->setPadding({4, 1, 4, 1});
    text->setLayer("legend");
    return text;
}

RunPlot::Mark RunPlot::makeMark() {
    const Mark mark{new QCPItemStraightLine(this), makeText()};
    mark.line->setLayer("axes"); // under every label
    mark.setVisible(false);
    return mark;
}

void RunPlot::scaleAsLatency(QCPAxis* axis, bool logarithmic) const {
    axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(QSharedPointer<LatencyTicker>::create(logarithmic, m_figure));
}

void RunPlot::applyTheme() {
    m_theme = m_forExport ? m_theme : Theme::current();
    setBackground(m_figure.margins ? QBrush() : m_theme.card); // panels can overlap
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setBasePen(m_forExport ? QPen(m_theme.muted, m_figure.isForPrint ? 1.2 : 2)
                                     : QPen(m_theme.line, 0));
        axis->setTickPen(QPen(m_forExport ? m_theme.muted : m_theme.line, 0));
        axis->setTickLength(0, 4);
        axis->setSubTicks(false);
        axis->setTickLabelColor(m_forExport ? m_theme.text : m_theme.muted);
        axis->setLabelColor(m_forExport ? m_theme.text : m_theme.muted);
        axis->setTickLabelFont(font());
        axis->setLabelFont(font());
        axis->grid()->setPen(QPen(m_theme.grid, 0));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    m_cursor->setPen(QPen(m_theme.muted, 0, Qt::DotLine));
    m_readOut->setColor(m_theme.text);
    m_readOut->setBrush(m_theme.card);
    m_readOut->setPen(QPen(m_theme.line, 0));
}

void RunPlot::showRun(std::shared_ptr<const Run> run, const std::set<std::size_t>& hidden) {
    m_run = std::move(run);
    const int count = static_cast<int>(m_run->series.size()) + 1;
    m_total = hidden.contains(count - 1) ? Series() : m_run->totalSeries();
    while (graphCount() > count) {
        removeGraph(count);
    }
    while (graphCount() < count) {
        addGraph()->setLineStyle(QCPGraph::lsStepLeft);
    }
    for (int i = 0; i < count; ++i) {
        graph(i)->setName(qs(curve(i).info.name));
        graph(i)->setVisible(!hidden.contains(i));
    }
    layOut();
    // In a run that has gone on for a while, most updates move no pixel of most plots.
    if (const std::size_t look = lookOf(*this); std::exchange(m_look, look) != look) {
        update();
    }
}

const Series& RunPlot::curve(std::size_t position) const {
    return position < m_run->series.size() ? m_run->series[position] : m_total;
}

int RunPlot::visibleCurves() const {
    int count = 0;
    for (int i = 0; i < graphCount(); ++i) {
        count += graph(i)->visible() ? 1 : 0;
    }
    return count;
}

std::set<Nanoseconds> RunPlot::shownDeadlines() const {
    std::set<Nanoseconds> deadlines;
    const bool showsAll = graph(graphCount() - 1)->visible();
    for (int i = 0; i + 1 < graphCount() && deadlines.size() < 4; ++i) {
        if (const std::int64_t ns = curve(i).info.effective.nsOf(key::deadline);
            ns > 0 && (showsAll || graph(i)->visible())) {
            deadlines.emplace(ns);
        }
    }
    return deadlines.empty() && m_run->deadline ? std::set{*m_run->deadline} : deadlines;
}

void RunPlot::redraw() {
    if (m_run) {
        layOut();
        m_look.reset();
        update();
    }
}

void RunPlot::layOut() {
    // Wider lines for a high-DPI screen are slow to draw, so use them only for a few curves.
    const bool bold = devicePixelRatioF() > 1 && visibleCurves() <= 4;
    for (int i = 0; i < graphCount(); ++i) {
        QPen pen = i + 1 < graphCount() ? penOfSeries(m_theme, *m_run, i) : m_theme.totalPen();
        pen = m_figure.pens.contains(i) ? m_figure.pens.at(i) : pen;
        pen.setWidthF(std::max(lineWidth(), bold ? 1.0 : 0.0));
        pen.setJoinStyle(Qt::MiterJoin);
        graph(i)->setPen(pen);
    }
    arrange(*m_run);
    if (m_forExport) {
        applyLook();
    }
    updateLayout();
    placeReadOut();
}

void RunPlot::applyLook() {
    yAxis->setRange(m_figure.vertical.value_or(yAxis->range()));
    for (int i = 0; i < plottableCount(); ++i) {
        keepWithinAxes(qobject_cast<QCPGraph*>(plottable(i)));
        keepWithinAxes(qobject_cast<QCPCurve*>(plottable(i)));
    }
    if (const auto& margins = m_figure.margins) {
        xAxis->setLabel({});
        yAxis->setLabel({});
        xAxis->setTickLabels(margins->bottom() > fontMetrics().height());
        yAxis->setTickLabels(margins->left() > fontMetrics().height());
        axisRect()->setAutoMargins(QCP::msNone);
        axisRect()->setMargins(*margins);
    }
}

/// Draws straight into the window. QCustomPlot's own way clears and blends two transparent buffers,
/// which takes longer than drawing the curves.
void RunPlot::paintEvent(QPaintEvent* /*event*/) {
    QCPPainter painter(this);
    painter.fillRect(rect(), m_theme.card);
    draw(&painter);
}

void RunPlot::setMargins() {
    const int left = fontMetrics().horizontalAdvance("100 ms") + (m_narrow ? 0 : 44);
    axisRect()->setMinimumMargins(
        m_figure.margins.value_or(QMargins(left, 6, m_forExport ? 30 : 22, 0)));
}

void RunPlot::setNarrow() {
    m_narrow = true;
    setMargins();
}

void RunPlot::layOutForExport(const QFont& font, const QSize& size, const Theme& theme) {
    m_forExport = true;
    m_theme = theme;
    setFont(font);
    for (int i = 0; i < itemCount(); ++i) {
        if (auto* text = qobject_cast<QCPItemText*>(item(i))) {
            text->setFont(font);
        }
    }
    applyTheme();
    setAntialiasedElements(QCP::aeAll);
    setMargins();
    setViewport({{}, size});
    for (int pass = 0; pass < 2; ++pass) { // the second pass places labels by the first layout
        setFixedSize(size);
        redraw();
    }
}

void RunPlot::paintForExport(QCPPainter& painter, const QRect& area, const Theme& theme) {
    layOutForExport(painter.font(), area.size(), theme);
    painter.save();
    painter.translate(area.topLeft());
    toPainter(&painter, area.width(), area.height());
    painter.restore();
}

void RunPlot::placeReadOut() {
    const QRect area = axisRect()->rect();
    const QPoint at = m_pointer.value_or(QPoint(-1, -1));
    const QStringList lines =
        m_run && area.contains(at) ? describe(xAxis->pixelToCoord(at.x())) : QStringList();
    m_cursor->setVisible(!lines.isEmpty());
    m_readOut->setVisible(!lines.isEmpty());
    const int room = std::max((area.height() - 10) / fontMetrics().lineSpacing(), 2);
    m_readOut->setText((lines.size() > room ? lines.mid(0, room - 1) << "…" : lines).join('\n'));
    const bool toTheLeft = at.x() > area.center().x();
    m_readOut->setPositionAlignment(Qt::AlignTop | (toTheLeft ? Qt::AlignRight : Qt::AlignLeft));
    m_readOut->position->setCoords(at.x() + (toTheLeft ? -10 : 10), area.top() + 4);
    m_cursor->point1->setCoords(at.x(), 0);
    m_cursor->point2->setCoords(at.x(), 1);
}

void RunPlot::mouseMoveEvent(QMouseEvent* event) {
    QCustomPlot::mouseMoveEvent(event);
    m_pointer = event->pos();
    placeReadOut();
    update();
}

void RunPlot::leaveEvent(QEvent* /*event*/) {
    m_pointer.reset();
    placeReadOut();
    update();
}

void RunPlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange && m_theme.card != Theme::current().card) {
        applyTheme();
        redraw();
    }
    QCustomPlot::changeEvent(event);
}

void RunPlot::resizeEvent(QResizeEvent* event) {
    setViewport({{}, event->size()});
    redraw();
}

} // namespace latlab::app
