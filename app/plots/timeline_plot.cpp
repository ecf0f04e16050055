#include "app/plots/timeline_plot.h"

#include "agent/common/util/text.h"
#include "app/widgets/widgets.h"
#include "core/analysis/conditions.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"

namespace latlab::app {
namespace {

double seconds(std::int64_t ns) {
    return static_cast<double>(ns) / 1e9;
}

class ClockTicker : public QCPAxisTickerTime {
protected:
    double getTickStep(const QCPRange& range) override {
        const double least = range.size() / tickCount();
        m_step = range.size() < 1 ? std::pow(10.0, std::ceil(std::log10(least))) : 1;
        if (range.size() < 1) { // among raw samples
            m_step /= m_step > 5 * least ? 5 : m_step > 2 * least ? 2 : 1;
            return m_step;
        }
        for (const double step : {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600}) {
            if (range.size() / step <= tickCount()) {
                return step;
            }
        }
        const double unit = range.size() > tickCount() * 6 * 3600 ? 12 * 3600 : 3600;
        return std::ceil(range.size() / tickCount() / unit) * unit;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        const std::int64_t ns = std::llround(tick * 1e9);
        const int digits = m_step < 1 ? static_cast<int>(std::ceil(-std::log10(m_step) - 0.01)) : 0;
        return qs(clockTime(ns - ns % 1'000'000'000)) +
               (digits > 0
                    ? '.' + QString::number(ns % 1'000'000'000).rightJustified(9, '0').left(digits)
                    : "");
    }

private:
    double m_step = 1;
};

constexpr int plainHeight = 104;

bool isNote(const Event& event) {
    return event.kind == Event::Kind::Mark || event.kind == Event::Kind::Kernel ||
           event.kind == Event::Kind::LoadDied || event.kind == Event::Kind::Fall ||
           event.kind == Event::Kind::Setting || event.kind == Event::Kind::Attached ||
           event.kind == Event::Kind::Program || event.kind == Event::Kind::Unanswered;
}

std::string noteText(const Event& event) {
    if (event.kind != Event::Kind::Fall && event.kind != Event::Kind::Setting) {
        return eventText(event);
    }
    // Pendulums fall often, so there is room only for a letter.
    const std::string letter = event.subject.substr(event.subject.rfind(' ') + 1);
    return event.kind == Event::Kind::Fall ? letter + " fell"
                                           : letter + eventText(event).substr(event.subject.size());
}

/// Loads that were on for the same time range share a band.
std::vector<LoadSpan> bandsOf(const Run& run) {
    std::vector<LoadSpan> bands;
    for (const LoadSpan& span : loadSpans(run)) {
        const auto same = std::ranges::find_if(bands, [&](const LoadSpan& band) {
            return band.startNs == span.startNs && band.endNs == span.endNs;
        });
        if (same != bands.end()) {
            const bool isNamed =
                contains(", " + same->load.name + ',', ", " + span.load.name + ',');
            same->load.name += isNamed ? "" : ", " + span.load.name;
        } else if (bands.size() < 500) {
            bands.push_back(span);
        }
    }
    return bands;
}

} // namespace

TimelinePlot::TimelinePlot() : RunPlot("timeline") {
    setMinimumHeight(plainHeight);
    xAxis->setTicker(QSharedPointer<ClockTicker>::create());
    yAxis->setLabel("Maximum");
    scaleAsLatency(yAxis, true);
    yAxis->ticker()->setTickCount(3);
    m_maximum->setVisible(false);
    connect(&m_zoom, &TimeZoom::changed, this, &TimelinePlot::redraw);
}

void TimelinePlot::arrange(const Run& run) {
    const double whole =
        std::max(seconds(run.elapsedNs), run.state == RunState::Running ? 10.0 : 1.0);
    xAxis->setRange(m_zoom.within(
        whole, run.keptSamples > 0 ? 0.001 : 10 * seconds(sliceWidthNs(run.elapsedNs))));
    const double span = xAxis->range().size();
    xAxis->ticker()->setTickCount(std::clamp(width() / (4 * fontMetrics().height()), 2, 9));
    // Cell widths only double, so that the picture stays still while the run grows.
    std::int64_t widthNs = sliceWidthNs(run.elapsedNs);
    const int cellPixels = visibleCurves() > 4 && !isForExport() ? 8 : 3;
    while (span / seconds(widthNs) > std::clamp(width() / cellPixels, 50, 400)) {
        widthNs *= 2;
    }
    if (std::exchange(m_signed, isSigned(run)) != isSigned(run)) {
        scaleAsLatency(yAxis, !m_signed);
        yAxis->ticker()->setTickCount(3);
    }
    if (isForExport()) {
        xAxis->setLabel(span < 3600 ? "Time (min:s)" : "Time (h:min:s)");
        yAxis->setLabel(m_signed ? "Extremes" : "Maximum " + qs(quantityOf(run)));
        yAxis->ticker()->setTickCount(height() > 300 ? 7 : 3);
    }
    QCPRange values = fillCurves(run, widthNs);
    fillDots(values);
    placeDeadline(values);
    const double above = 0.06 + 0.26 * placeLoads(run);
    const double below = placeNotes(run) ? 0.3 : 0;
    if (m_signed) {
        const double reach = std::max({-values.lower, values.upper, 10.0}) * 1.1;
        yAxis->setRange(-reach * (1 + 2 * below), reach * (1 + 2 * above));
    } else {
        const double lowest = std::min(values.lower / 1.3, values.upper / 12);
        const double ratio = values.upper / lowest;
        yAxis->setRange(lowest / std::pow(ratio, below), values.upper * std::pow(ratio, above));
    }
    pointToMaximum(run);
    setMinimumHeight(plainHeight + m_lanes.arrange(run, theme()));
}

void TimelinePlot::placeDeadline(QCPRange& values) {
    const std::set<Nanoseconds> deadlines = shownDeadlines();
    m_deadline.setVisible(deadlines.size() == 1);
    if (deadlines.size() != 1) {
        return;
    }
    const auto deadline = static_cast<double>(deadlines.begin()->count());
    m_deadline.style(theme().bad, theme().card, Qt::SolidLine);
    m_deadline.line->point1->setCoords(0, deadline);
    m_deadline.line->point2->setCoords(1, deadline);
    values.expand(deadline < values.upper * (m_signed ? 3 : 10) ? std::max(values.upper, deadline)
                                                                : values.upper);
    m_deadline.label->setVisible(isForExport() &&
                                 look().vertical.value_or(values).contains(deadline));
    m_deadline.label->setText("deadline " + qs(exactTime(*deadlines.begin())));
    m_deadline.label->setPositionAlignment(Qt::AlignBottom | Qt::AlignRight);
    m_deadline.label->position->setCoords(xAxis->range().upper, deadline);
}

/// A figure's panel gives the maximum of its own curves.
Moments TimelinePlot::shownMoments(const Run& run) const {
    Moments shown;
    for (int i = 0; isForExport() && i < graphCount(); ++i) {
        shown.merge(graph(i)->visible() ? curve(i).tally.moments : Moments());
    }
    return isForExport() ? shown : run.totalMoments();
}

void TimelinePlot::pointToMaximum(const Run& run) {
    const Moments total = m_zoom.isZoomed() || isForExport() ? shownMoments(run) : Moments();
    const double at = seconds(total.maxAtNs);
    const bool isAbove =
        !look().vertical.value_or(yAxis->range()).contains(static_cast<double>(total.maxNs));
    const bool isBeside = m_zoom.isZoomed() && !xAxis->range().contains(at);
    m_maximum->setVisible(total.samples > 0 &&
                          (isBeside || (isForExport() && (isAbove || look().isForPrint))));
    if (m_maximum->visible()) {
        const bool earlier = at < xAxis->range().lower;
        const QString text =
            qs("max " + roundedTime(static_cast<double>(total.maxNs)) + " at " +
               (xAxis->range().size() < 1 ? fixedText(at, 3) + " s" : lengthText(total.maxAtNs)));
        m_maximum->setText(earlier    ? "◀ " + text
                           : isBeside ? text + " ▶"
                           : isAbove  ? text + " ▲"
                                      : text);
        m_maximum->setColor(theme().bad);
        m_maximum->setBrush(theme().card);
        m_maximum->position->setType(QCPItemPosition::ptAxisRectRatio);
        m_maximum->position->setCoords(1, 0); // the names of the loads are at the left
        m_maximum->setPositionAlignment(Qt::AlignTop | Qt::AlignRight);
    }
}

QCPRange TimelinePlot::fillCurves(const Run& run, std::int64_t widthNs) {
    const bool sparse = run.plan.traits().sampling ==
                        Sampling::GapsOnly; // a line would suggest gaps where none was seen
    std::optional<QCPRange> values;
    const auto plotted = [&](std::int64_t ns) {
        const double value =
            m_signed ? static_cast<double>(ns) : std::max(static_cast<double>(ns), 1.0);
        values = values.value_or(QCPRange(value, value)).expanded({value, value});
        return value;
    };
    while (m_signed && std::ssize(m_lows) < graphCount()) {
        m_lows.push_back(new QCPCurve(xAxis, yAxis));
    }
    for (QCPCurve* low : m_lows) {
        low->data()->clear();
    }
    m_shown.assign(graphCount(), {});
    for (int i = 0; i < graphCount(); ++i) {
        m_shown[i] = graph(i)->visible() ? coarsened(curve(i).timeline, widthNs) : Timeline();
        QVector<QCPGraphData> points;
        for (const TimelinePoint& point : m_shown[i]) {
            points.append({seconds(sparse ? point.maxAtNs : point.startNs), plotted(point.maxNs)});
            if (m_signed) {
                m_lows[i]->setPen(graph(i)->pen());
                m_lows[i]->addData(seconds(point.startNs), plotted(point.minNs));
                m_lows[i]->addData(seconds(point.endNs), plotted(point.minNs));
            }
        }
        if (!points.isEmpty() && !sparse) {
            points.append({seconds(m_shown[i].back().endNs), points.back().value});
        }
        graph(i)->setLineStyle(sparse ? QCPGraph::lsNone : QCPGraph::lsStepLeft);
        graph(i)->setScatterStyle(sparse ? QCPScatterStyle(QCPScatterStyle::ssDisc, 4)
                                         : QCPScatterStyle());
        graph(i)->data()->set(points, !sparse);
    }
    return values.value_or(QCPRange(1e4, 1e5));
}

void TimelinePlot::showSamples(std::vector<RawSamples> samples) {
    m_samples = std::move(samples);
    redraw();
}

void TimelinePlot::fillDots(QCPRange& values) {
    while (m_dots.size() < m_samples.size()) {
        m_dots.push_back(new QCPCurve(xAxis, yAxis));
        m_dots.back()->setLineStyle(QCPCurve::lsNone);
        m_dots.back()->setName("samples");
    }
    if (!isForExport()) {
        yAxis->setLabel(!m_samples.empty() && m_zoom.isZoomed() ? "Samples"
                        : m_signed                              ? "Extremes"
                                                                : "Maximum");
    }
    const int total = graphCount() - 1;
    for (int i = 0; i < std::ssize(m_dots); ++i) {
        m_dots[i]->data()->clear();
        const bool isShown =
            i < std::ssize(m_samples) && i < total && m_zoom.isZoomed() &&
            (graph(i)->visible() || (graph(total)->visible() && shownRun().isPrimary(curve(i))));
        if (!isShown) {
            continue;
        }
        m_dots[i]->setScatterStyle(
            {QCPScatterStyle::ssDisc, graph(graph(i)->visible() ? i : total)->pen().color(), 3});
        for (const auto& [atNs, ns] : m_samples[i]) {
            const auto value = static_cast<double>(m_signed ? ns : std::max<std::int64_t>(ns, 1));
            m_dots[i]->addData(seconds(atNs), value);
            values.expand(value);
        }
    }
}

bool TimelinePlot::placeNotes(const Run& run) {
    std::vector<const Event*> notes;
    for (const Event& event : run.events) {
        if (isNote(event) && notes.size() < 500 && xAxis->range().contains(seconds(event.atNs))) {
            notes.push_back(&event);
        }
    }
    while (m_notes.size() < notes.size()) {
        m_notes.push_back(makeMark());
        m_notes.back().label->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    }
    const auto pixelOf = [&](const Event* note) {
        return static_cast<int>((seconds(note->atNs) - xAxis->range().lower) /
                                xAxis->range().size() * axisRect()->width());
    };
    int takenTo = 0; // labels never overlap; hovering reads the whole text
    for (std::size_t i = 0; i < m_notes.size(); ++i) {
        const auto& [line, label] = m_notes[i];
        m_notes[i].setVisible(i < notes.size());
        if (i >= notes.size()) {
            continue;
        }
        const int at = pixelOf(notes[i]);
        const QString text = qs(noteText(*notes[i]));
        const int roomAfter =
            (i + 1 < notes.size() ? pixelOf(notes[i + 1]) : axisRect()->width()) - at;
        const bool after =
            roomAfter >= std::min(fontMetrics().horizontalAdvance(text) + 10, at - takenTo);
        label->setText(fontMetrics().elidedText(text, Qt::ElideRight,
                                                (after ? roomAfter : at - takenTo) - 10));
        label->setVisible(!label->text().isEmpty());
        takenTo = at + (after ? fontMetrics().horizontalAdvance(label->text()) + 10 : 0);
        label->setPositionAlignment(Qt::AlignBottom | (after ? Qt::AlignLeft : Qt::AlignRight));
        label->position->setCoords(seconds(notes[i]->atNs), 0.99);
        line->point1->setCoords(seconds(notes[i]->atNs), 1);
        line->point2->setCoords(seconds(notes[i]->atNs), 10);
        m_notes[i].style(notes[i]->kind == Event::Kind::Mark ? theme().text
                         : notes[i]->kind == Event::Kind::Attached ||
                                 notes[i]->kind == Event::Kind::Program
                             ? theme().muted
                             : theme().caution,
                         theme().card, Qt::DashLine);
    }
    return !notes.empty();
}

int TimelinePlot::placeLoads(const Run& run) {
    std::vector<LoadSpan> spans = bandsOf(run);
    std::erase_if(spans, [&](const LoadSpan& span) {
        return seconds(span.endNs.value_or(run.elapsedNs)) < xAxis->range().lower;
    });
    while (m_bands.size() < spans.size()) {
        const Band band{new QCPItemRect(this), makeText()};
        band.area->setLayer("grid");
        band.area->setPen(Qt::NoPen);
        band.area->topLeft->setTypeY(QCPItemPosition::ptAxisRectRatio);
        band.area->bottomRight->setTypeY(QCPItemPosition::ptAxisRectRatio);
        band.label->setPositionAlignment(Qt::AlignTop | Qt::AlignLeft);
        band.label->position->setParentAnchor(band.area->topLeft);
        m_bands.push_back(band);
    }
    std::vector<double> rows; // where each row's last label ends
    QColor wash = theme().muted;
    std::set<std::string> kinds; // bands of one kind never overlap, and all together must stay pale
    for (const LoadSpan& span : spans) {
        kinds.insert(span.load.name);
    }
    wash.setAlpha(std::clamp(54 / std::max(static_cast<int>(kinds.size()), 1), 6, 30));
    for (std::size_t i = 0; i < m_bands.size(); ++i) {
        const auto& [area, label] = m_bands[i];
        area->setVisible(i < spans.size());
        label->setVisible(i < spans.size());
        if (i >= spans.size()) {
            continue;
        }
        const double start = std::max(seconds(spans[i].startNs), xAxis->range().lower);
        const double end = seconds(spans[i].endNs.value_or(run.elapsedNs));
        area->setBrush(wash);
        area->topLeft->setCoords(start, 0);
        area->bottomRight->setCoords(end, 1);
        const double perPixel = xAxis->range().size() / std::max(axisRect()->width(), 1);
        const int room = static_cast<int>((end - start) / perPixel) - 6;
        const QString name = qs(spans[i].load.name);
        const bool fits = fontMetrics().horizontalAdvance(name + " load") < room;
        const bool isOne = !name.contains(',');
        label->setText(fits    ? name + " load"
                       : isOne ? name
                               : fontMetrics().elidedText(
                                     name, Qt::ElideRight,
                                     std::max(room, fontMetrics().averageCharWidth() * 16)));
        label->setColor(theme().muted);
        const auto row =
            std::ranges::find_if(rows, [&](double taken) { return taken <= start; }) - rows.begin();
        label->setVisible(row < 3);
        if (row < 3) {
            rows.resize(std::max<std::size_t>(rows.size(), row + 1));
            rows[row] = start + (fontMetrics().horizontalAdvance(label->text()) + 8) * perPixel;
            label->position->setCoords(0, static_cast<int>(row) * fontMetrics().height());
        }
    }
    return static_cast<int>(rows.size());
}

RunPlot::Points TimelinePlot::pointsOf(std::size_t position) const {
    Points points{{"start_ns", "end_ns", "min_ns", "max_ns"}, {}};
    for (const auto& [startNs, endNs, minNs, maxNs, maxAtNs] : m_shown.at(position)) {
        if (seconds(endNs) >= xAxis->range().lower && seconds(startNs) <= xAxis->range().upper) {
            points.second.push_back({static_cast<double>(startNs), static_cast<double>(endNs),
                                     static_cast<double>(minNs), static_cast<double>(maxNs)});
        }
    }
    return points;
}

QStringList TimelinePlot::samplesNear(double key, double reach) const {
    QStringList lines;
    for (std::size_t i = 0; i < m_samples.size(); ++i) {
        const auto distance = [key](const RawSample& one) {
            return std::abs(seconds(one.atNs) - key);
        };
        const auto nearest = std::ranges::min_element(m_samples[i], {}, distance);
        if (!m_dots[i]->data()->isEmpty() && distance(*nearest) < reach) {
            lines << qs(curve(i).info.name + ": " + roundedNs(nearest->ns) + " at " +
                        fixedText(seconds(nearest->atNs), 6) + " s");
        }
    }
    return lines;
}

QStringList TimelinePlot::describe(double key) const {
    const std::int64_t atNs = std::llround(key * 1e9);
    std::multimap<std::int64_t, std::string, std::greater<>> worst;
    for (std::size_t i = 0; i < m_shown.size(); ++i) {
        const auto point = std::ranges::upper_bound(m_shown[i], atNs, {}, &TimelinePoint::endNs);
        if (point != m_shown[i].end() && point->startNs <= atNs) {
            worst.emplace(point->maxNs, curve(i).info.name);
        }
    }
    QStringList lines;
    const double nearSeconds = xAxis->range().size() / std::max(axisRect()->width(), 1) * 5;
    for (const Event& event : shownRun().events) {
        if (isNote(event) && std::abs(seconds(event.atNs) - key) < nearSeconds) {
            lines << fontMetrics().elidedText(qs(noteText(event)), Qt::ElideRight, width() / 2);
        }
    }
    if (const QStringList samples = samplesNear(key, nearSeconds); !samples.isEmpty()) {
        return lines + samples;
    }
    QStringList conditions;
    for (const Reading& reading : shownRun().readings) {
        if (reading.startNs <= atNs && atNs < reading.endNs) {
            const bool isRate = reading.name.starts_with(loadReadingPrefix);
            conditions << qs((isRate ? reading.name.substr(loadReadingPrefix.size()) + ' ' : "") +
                             conditionText(reading.name, reading.value));
        }
    }
    for (const auto& [maxNs, name] : worst) {
        lines << qs(name + ": " + roundedTime(static_cast<double>(maxNs)));
    }
    for (qsizetype first = 0; first < conditions.size(); first += 3) {
        lines << conditions.mid(first, 3).join(" · ");
    }
    return lines.isEmpty() ? lines : QStringList("Maximum at " + qs(lengthText(atNs))) + lines;
}

} // namespace latlab::app
