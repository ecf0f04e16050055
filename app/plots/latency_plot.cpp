#include "app/plots/latency_plot.h"

#include "app/widgets/widgets.h"
#include "core/analysis/rebin.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/util/lists.h"

namespace latlab::app {
namespace {

class PowerTicker : public QCPAxisTicker {
public:
    PowerTicker(bool fractions, int room) : m_fractions(fractions), m_room(std::max(room, 2)) {}

protected:
    QVector<double> createTickVector(double /*step*/, const QCPRange& range) override {
        const int lowest = static_cast<int>(std::ceil(std::log10(range.lower)));
        const int highest =
            std::min(static_cast<int>(std::log10(range.upper)), m_fractions ? 0 : 18);
        const int stride = (highest - lowest) / m_room + 1;
        QVector<double> ticks;
        for (int power = lowest; power <= highest; ++power) {
            if (power % stride == 0) {
                ticks << std::pow(10.0, power);
            }
        }
        return ticks;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/,
                         int /*precision*/) override {
        const int power = static_cast<int>(std::lround(std::log10(tick)));
        if (power >= 0) {
            return QString::number(std::pow(10.0, power % 3)) +
                   QStringList{"", " k", " M", " G", " T", " P", " E"}.value(power / 3);
        }
        QString label = "10⁻";
        for (const QChar digit : QString::number(-power)) {
            label += QString("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue());
        }
        return label;
    }

private:
    bool m_fractions;
    int m_room;
};

/// Adds the span to the first row in which it is free, and returns that row.
int takeRow(std::vector<std::vector<QCPRange>>& rows, const QCPRange& span) {
    const auto isFree = [&](const std::vector<QCPRange>& row) {
        return std::ranges::none_of(row, [&](const QCPRange& taken) {
            return taken.lower < span.upper && span.lower < taken.upper;
        });
    };
    const auto free = std::ranges::find_if(rows, isFree) - rows.begin();
    rows.resize(std::max<std::size_t>(rows.size(), free + 1));
    rows[free].push_back(span);
    return static_cast<int>(free);
}

/// A label goes to the side of its line on which it fits and crosses fewer other lines.
bool goesBefore(double x, double size, double pixels, const std::vector<double>& lines) {
    const auto cost = [&](double from) {
        return std::pair(from < 0 || from + size > pixels,
                         std::ranges::count_if(lines, [&](double line) {
                             return line > from + 1 && line < from + size - 1;
                         }));
    };
    return cost(x - size) == cost(x) || (cost(x).first && cost(x - size).first)
               ? x > pixels / 2
               : cost(x - size) < cost(x);
}

} // namespace

LatencyPlot::LatencyPlot(const char* name) : RunPlot(name) {
    setFocusPolicy(Qt::StrongFocus);
    yAxis->setScaleType(QCPAxis::stLogarithmic);
    scaleAsLatency(xAxis, m_logarithmic);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    axisRect()->setRangeDrag(Qt::Horizontal);
    axisRect()->setRangeZoom(Qt::Horizontal);
    connect(xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
            &LatencyPlot::followUser);
    connect(this, &QCustomPlot::mouseDoubleClick, this, &LatencyPlot::resetZoom);
}

void LatencyPlot::zoomTo(const QCPRange& range) {
    m_zoomed = true;
    xAxis->setRange(range);
}

void LatencyPlot::setLogarithmic(bool logarithmic) {
    m_logarithmic = logarithmic;
    scaleAsLatency(xAxis, logarithmic);
    resetZoom();
}

void LatencyPlot::resetZoom() {
    m_zoomed = false;
    emit zoomChanged(false);
    redraw();
}

void LatencyPlot::followUser() {
    if (!m_arranging) {
        m_zoomed = true;
        emit zoomChanged(true);
        redraw();
    }
}

void LatencyPlot::keyPressEvent(QKeyEvent* event) {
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

QCPRange LatencyPlot::fullRange(const Run& run) const {
    Moments all = m_style.frame; // covers all quantities
    double firstEdge = 1e18;     // the first bin edge above zero, for a logarithmic axis
    std::int64_t gridNs = 1;
    for (const Series& series : run.series) {
        all.merge(series.tally.moments);
        gridNs = std::max(gridNs, gridOf(series.tally));
        const std::vector<Bin>& bins = series.tally.histogram.bins;
        const auto first = std::ranges::upper_bound(bins, 0, {}, &Bin::upperNs);
        firstEdge = first == bins.end() ? firstEdge
                                        : std::min(firstEdge, static_cast<double>(first->upperNs));
    }
    const bool empty = all.samples == 0;
    double lower = empty ? 1e3 : static_cast<double>(all.minNs - all.minNs % gridNs);
    double upper = empty ? 1e5 : static_cast<double>(all.maxNs - all.maxNs % gridNs + gridNs);
    if (m_logarithmic && lower <= 0) {
        lower = std::max(std::min(firstEdge, upper / 10) / 2, isSigned(run) ? upper / 1e3 : 1);
    }
    for (const Nanoseconds time : shownDeadlines()) { // a distant one only gets a pointer
        const auto deadline = static_cast<double>(time.count());
        const double reach = m_logarithmic ? 100 : 3;
        upper = deadline < upper * reach ? std::max(upper, deadline) : upper;
        lower = deadline > lower / reach ? std::min(lower, deadline) : lower;
    }
    auto marked = m_style.notes;
    if (m_style.reference != nullptr) {
        std::ranges::copy(m_style.reference->maximaNs, std::back_inserter(marked));
    }
    for (const auto& [label, ns] : marked) {
        lower = std::min(lower, static_cast<double>(ns));
        upper = std::max(upper, static_cast<double>(ns));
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

QString LatencyPlot::axisTitle(const Run& run) const {
    const QString range = qs(timedText(run.plan.test));
    const QString whole =
        capitalised(quantityOf(run)) + (range.isEmpty() ? "" : ", f" + range.mid(1));
    return fontMetrics().horizontalAdvance(whole) < width() - 110 ? whole
                                                                  : capitalised(quantityOf(run));
}

std::vector<LatencyPlot::Overflow> LatencyPlot::overflows() const {
    std::vector<Overflow> found;
    const auto add = [&](const Tally& tally, const QString& name, const QColor& colour) {
        if (tally.moments.samples > 0 &&
            (statisticsOf(tally).overflows > 0U || tally.unknown.has(UnknownFields::Overflows))) {
            found.push_back(
                {{tally.moments, {{}, 0, tally.histogram.overflow}, tally.unknown}, name, colour});
        }
    };
    if (!plotStyle().compared) {
        add(shownRun().outline(), {}, theme().caution);
    }
    for (int i = 0; plotStyle().compared && i < graphCount(); ++i) {
        if (graph(i)->visible()) {
            add(curve(i).tally, graph(i)->name() + ": ", graph(i)->pen().color());
        }
    }
    return found;
}

/// Where the deadlines differ, each has the colour and the name of its first thread.
std::vector<LatencyPlot::Landmark> LatencyPlot::deadlineMarks(const Run& run) const {
    const std::set<Nanoseconds> deadlines = shownDeadlines();
    std::vector<Landmark> marks;
    for (const Nanoseconds deadline : deadlines) {
        Landmark& mark = marks.emplace_back(Landmark{
            "deadline " + qs(deadline == run.deadline ? exactTime(deadline) : shortTime(deadline)),
            static_cast<double>(deadline.count()), theme().bad, Qt::SolidLine});
        for (int i = 0; deadlines.size() > 1 && i < graphCount(); ++i) {
            if (graph(i)->visible() &&
                curve(i).info.effective.nsOf(key::deadline) == deadline.count()) {
                mark.text =
                    graph(i)->name() + (isNarrow() || width() < 400 ? "" : ": " + mark.text);
                mark.colour = graph(i)->pen().color();
                break;
            }
        }
    }
    if (marks.size() == 1 && !m_style.labelsDeadline) {
        marks.front().text.clear();
    }
    return marks;
}

LatencyPlot::Landmark LatencyPlot::maximumMark(int position) const {
    using Maxima = Style::Maxima;
    const Statistics statistics = statisticsOf(curve(position).tally);
    const auto ns = static_cast<double>(statistics.maxNs.value_or(0));
    const QString name = fontMetrics().elidedText(graph(position)->name(), Qt::ElideRight,
                                                  std::max(width() / 3, 60));
    const QString value =
        "max " + qs(latlab::maximumText(statistics.maxNs, statistics.maxIsLowerBound));
    QString text = m_style.maxima == Maxima::Unnamed ? value : name + ": " + value;
    // Many labels would hide the curves, and the legend has the values.
    if (xAxis->range().contains(ns) &&
        (m_style.maxima == Maxima::Unlabelled ||
         (m_style.maxima == Maxima::NamedIfFew && visibleCurves() > 4))) {
        text = name.size() <= 2 && !look().isForPrint ? name : "";
    }
    const QPen pen = graph(position)->pen();
    return {text, ns, pen.color(),
            look().isForPrint && visibleCurves() > 1 ? pen.style() : Qt::DashLine};
}

std::vector<LatencyPlot::Landmark> LatencyPlot::landmarks(const Run& run) const {
    std::vector<Landmark> marks;
    if (!m_style.compared) {
        // The deadline may be about another quantity, whose curves may be hidden.
        const Judgement judgement = judgementOf(run);
        const bool hasTwo =
            judgement.maxNs && judgement.quantity != run.series.front().info.quantity;
        const Tally outline = run.outline();
        const Statistics all = statisticsOf(outline);
        if (all.maxNs) {
            marks.push_back(
                {qs((hasTwo ? quantityOf(run) + " max " : "max ") +
                    latlab::maximumText(all.maxNs, run.maxIsLowerBound() || all.maxIsLowerBound)),
                 static_cast<double>(*all.maxNs), theme().text});
        }
        if (all.minNs &&
            (isSigned(run) ? !m_logarithmic : outline.unknown.has(UnknownFields::Shape))) {
            marks.push_back({"min " + qs(roundedNs(*all.minNs)), static_cast<double>(*all.minNs),
                             theme().text});
        }
        if (hasTwo) {
            marks.push_back({qs(quantityName(judgement.quantity, run.plan.test) + " max " +
                                latlab::maximumText(judgement.maxNs, run.maxIsLowerBound())),
                             static_cast<double>(*judgement.maxNs), theme().text});
        }
    }
    for (int i = 0; m_style.compared && i < graphCount(); ++i) {
        if (graph(i)->visible() && curve(i).tally.moments.samples > 0) {
            marks.push_back(maximumMark(i));
        }
    }
    for (const auto& [text, ns] : m_style.notes) {
        marks.push_back({qs(text), static_cast<double>(ns), theme().muted, Qt::DashDotLine});
    }
    std::ranges::copy(deadlineMarks(run), std::back_inserter(marks));
    for (const auto& [tally, name, colour] : overflows()) {
        const std::uint64_t count = tally.histogram.overflow;
        const auto endNs = static_cast<double>(tally.unknown.scaleEndNs);
        if (visibleCurves() <= 4 || !m_style.compared) {
            marks.push_back({name + qs((count == 0 ? "not counted"
                                                   : grouped(count) + (count == 1 ? " overflow"
                                                                                  : " overflows")) +
                                       " from " + roundedTime(endNs)),
                             endNs, colour, Qt::DotLine});
        }
    }
    if (m_style.reference != nullptr) {
        for (const auto& [label, ns] : m_style.reference->maximaNs) {
            marks.push_back({qs(label + ' ' + roundedTime(static_cast<double>(ns)) + " †"),
                             static_cast<double>(ns), theme().muted, Qt::DotLine, true});
        }
    }
    return marks;
}

void LatencyPlot::arrange(const Run& run) {
    xAxis->setLabel(m_style.titled ? axisTitle(run) : QString());
    const int axisWidth = look().margins ? size().shrunkBy(*look().margins).width() : width() - 90;
    xAxis->ticker()->setTickCount(
        std::clamp(axisWidth * 2 /
                       (fontMetrics().height() * (look().unitNs > 0                 ? 7
                                                  : look().margins && width() < 400 ? 8
                                                                                    : 11)),
                   2, 7));
    m_arranging = true;
    QCPRange range = m_zoomed ? xAxis->range() : fullRange(run);
    range.lower = std::clamp(range.lower, m_logarithmic ? 1.0 : -1e18, 1e18);
    range.upper =
        std::clamp(range.upper, range.lower + std::max(5.0, std::abs(range.lower) / 100), 2e18);
    xAxis->setRange(range);
    m_arranging = false;
    const bool anyBins = std::ranges::any_of(run.series, [](const Series& one) {
        return one.tally.moments.samples > 0 && !one.tally.unknown.has(UnknownFields::Shape);
    });
    m_nothing->setVisible(!anyBins && run.state != RunState::Running);
    m_nothing->setText(run.totalMoments().samples > 0 ? "No histogram in the file" : "No samples");
    m_nothing->setColor(theme().muted);
    m_nothing->setBrush(theme().card);
    m_nothing->position->setType(QCPItemPosition::ptAxisRectRatio);
    m_nothing->position->setCoords(0.5, 0.5);
    yAxis->setTicks(!m_nothing->visible());
    const int rows = placeMarks(landmarks(run));
    const double room = std::max(height() - 3 * fontMetrics().height(), 1);
    fill(m_style.stacked ? 0.2 : std::clamp(rows * (fontMetrics().height() + 4) / room, 0.05, 0.4));
}

int LatencyPlot::placeMarks(const std::vector<Landmark>& landmarks) {
    while (m_marks.size() < landmarks.size()) {
        m_marks.push_back(makeMark());
        m_marks.back().label->position->setTypeY(QCPItemPosition::ptAbsolute);
    }
    const QCPRange range = xAxis->range();
    const double pixels = std::max(
        width() - axisRect()->minimumMargins().left() - axisRect()->minimumMargins().right(), 1);
    const auto pixelOf = [&](double ns) {
        return pixels * (m_logarithmic ? std::log(std::max(ns, 1.0) / range.lower) /
                                             std::log(range.upper / range.lower)
                                       : (ns - range.lower) / range.size());
    };
    const std::vector<double> lines =
        transformed(landmarks, [&](const Landmark& mark) { return pixelOf(mark.ns); });
    std::vector<std::vector<QCPRange>> rows; // what each row's labels cover
    for (std::size_t i = 0; i < m_marks.size(); ++i) {
        const auto& [line, label] = m_marks[i];
        m_marks[i].setVisible(i < landmarks.size());
        if (i >= landmarks.size()) {
            continue;
        }
        const auto& [text, ns, colour, pattern, along] = landmarks[i];
        m_marks[i].style(theme().dark || colour.lightness() < 100 ? colour : colour.darker(125),
                         theme().card, pattern);
        line->setPen(QPen(colour, look().isForPrint ? 0.9 : isForExport() ? 1.4 : 0, pattern));
        line->point1->setCoords(ns, 1);
        line->point2->setCoords(ns, 10);
        line->setVisible(range.contains(ns));
        label->setText(ns > range.upper ? text + " →" : ns < range.lower ? "← " + text : text);
        label->setClipToAxisRect(!isForExport()); // a cut number would be a wrong one
        if (isForExport() && fontMetrics().horizontalAdvance(label->text()) > pixels) {
            label->setText(
                label->text().remove(QRegularExpression(R"(\b(max|deadline) (?=[≥\d]))")));
        }
        label->setVisible(!text.isEmpty());
        if (text.isEmpty()) {
            continue;
        }
        const double at = std::clamp(ns, range.lower, range.upper);
        const bool upright = along && line->visible() && height() > 16 * fontMetrics().height();
        label->setRotation(upright ? -90 : 0);
        if (upright) { // these come last, under all rows
            label->setPositionAlignment(Qt::AlignRight | Qt::AlignBottom);
            label->position->setCoords(at, 10 + static_cast<int>(rows.size()) *
                                                    (fontMetrics().height() + 3));
            continue;
        }
        const double x = pixelOf(at);
        const double size = fontMetrics().horizontalAdvance(label->text()) + 12;
        const bool before = goesBefore(x, size, pixels, lines);
        const double left = before ? x - size : x;
        const double shift =
            std::max(-left, 0.0) - std::max(left + size - pixels, 0.0); // to stay inside
        const QCPRange span(left + (isForExport() ? shift : 0),
                            left + size + (isForExport() ? shift : 0));
        const int free = takeRow(rows, span);
        label->setPositionAlignment(Qt::AlignTop | (before ? Qt::AlignRight : Qt::AlignLeft));
        label->position->setCoords(
            isForExport() ? xAxis->pixelToCoord(xAxis->coordToPixel(at) + shift) : at,
            7 + free * (fontMetrics().height() + 3));
    }
    return static_cast<int>(rows.size());
}

double LatencyPlot::withinAxis(std::int64_t ns) const {
    return std::clamp(static_cast<double>(ns), xAxis->range().lower, xAxis->range().upper);
}

void LatencyPlot::scaleVertically(bool fractions, double floor, double top, double headroom) {
    yAxis->setTicker(QSharedPointer<PowerTicker>::create(
        fractions, (height() - (look().margins ? 20 : 60)) * 2 / (fontMetrics().height() * 3)));
    yAxis->setRange(floor, top * std::pow(top / floor, headroom / (1 - headroom)));
}

} // namespace latlab::app
