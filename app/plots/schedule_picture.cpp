#include "app/plots/schedule_picture.h"

#include "app/plots/run_plot.h"
#include "app/widgets/widgets.h"
#include "core/text/spike_text.h"

namespace latlab::app {
namespace {

using RowKind = ScheduleRow::Kind;
using BarKind = ScheduleBar::Kind;

QColor barColour(BarKind kind, const Theme& theme) {
    switch (kind) {
    case BarKind::Own:
        return blameColour(Blame::Own, theme);
    case BarKind::Program:
    case BarKind::Other:
        return blameColour(Blame::Task, theme);
    case BarKind::Irq:
        return blameColour(Blame::Irq, theme);
    case BarKind::Softirq:
        return blameColour(Blame::Softirq, theme);
    case BarKind::Faulting:
        return blameColour(Blame::Faulting, theme);
    case BarKind::Lost:
        return blameColour(Blame::Unknown, theme);
    default:
        return theme.line;
    }
}

QString rowTitle(const ScheduleRow& row) {
    const std::string priority = row.task.priorityText();
    return qs(row.title + (priority.empty() ? "" : " · " + priority));
}

/// A step of 1, 2 or 5 times a power of ten that divides the length into at most `steps` parts.
std::int64_t stepFor(std::int64_t lengthNs, int steps) {
    for (std::int64_t decade = 1;; decade *= 10) {
        for (const int factor : {1, 2, 5}) {
            if (lengthNs / (decade * factor) < steps) {
                return decade * factor;
            }
        }
    }
}

/// Its base is this far below the tip.
void paintTriangle(QPainter& painter, const QPointF& tip, double height, const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawPolygon(QPolygonF(
        {tip, tip + QPointF(-height / 1.8, height), tip + QPointF(height / 1.8, height)}));
}

} // namespace

QColor blameColour(Blame blame, const Theme& theme) {
    switch (blame) {
    case Blame::IrqsOff:
    case Blame::Lock:
    case Blame::Blocked:
        return theme.bad;
    case Blame::Own:
    case Blame::Running:
        return theme.seriesPen(0).color();
    case Blame::Faulting:
    case Blame::Device:
        return theme.seriesPen(5).color();
    default:
        constexpr std::array<std::size_t, 7> pens{1, 5, 3, 4, 5, 2, 6};
        return blame <= Blame::Throttling
                   ? theme.seriesPen(pens.at(static_cast<std::size_t>(blame))).color()
                   : QColor(0x98a0ab);
    }
}

QColor partColour(const Run& run, const SpikePart& part, const Theme& theme) {
    if (part.blame != Blame::Task || !run.followsProgram()) {
        return part.blame == Blame::Running ? theme.text : blameColour(part.blame, theme);
    }
    const auto thread = std::ranges::find(run.threads, part.task.id, &ThreadProfile::tid);
    return thread == run.threads.end() ? blameColour(Blame::Unknown, theme)
                                       : theme.seriesPen(thread->series / 2).color();
}

QColor SchedulePicture::colourOf(const ScheduleBar& bar, const Theme& theme) const {
    if (m_isJob && bar.kind <= BarKind::Other) {
        const auto pen = m_pens.find(bar.task);
        return pen == m_pens.end() ? blameColour(Blame::Unknown, theme)
                                   : theme.seriesPen(pen->second).color();
    }
    return barColour(bar.kind, theme);
}

SchedulePicture::SchedulePicture(const Run& run, const Spike& spike, const Explanation& explanation)
    : m_startNs(spike.startNs()), m_endNs(spike.atNs),
      m_deadlineNs(spike.job ? spike.job->deadlineNs
                             : run.deadline.value_or(Nanoseconds(0)).count()),
      m_isJob(spike.job.has_value()), m_course(explanation.course),
      m_schedule(scheduleOf(spike, m_deadlineNs)) {
    range = usualRange();
    for (const ThreadProfile& thread : run.threads) {
        m_pens[thread.tid] = thread.series / 2;
    }
}

SchedulePicture::Range SchedulePicture::usualRange() const {
    const std::int64_t lengthNs = m_endNs - m_startNs;
    const auto shownNs = static_cast<double>(
        m_deadlineNs / 3 < lengthNs ? std::max(lengthNs, m_deadlineNs) : lengthNs);
    return {-shownNs / (m_isJob ? 4 : 8) - 1, shownNs * 1.1 + 1};
}

SchedulePicture::Range SchedulePicture::wholeRange() const {
    const Range usual = usualRange();
    return {std::min(usual.from, static_cast<double>(m_schedule.fromNs - m_startNs)),
            std::max(usual.to, static_cast<double>(m_schedule.toNs - m_startNs))};
}

/// SVG does not clip, so nothing may lie outside the plot.
double SchedulePicture::xOf(std::int64_t ns) const {
    const double fraction = (static_cast<double>(ns - m_startNs) - range.from) / range.size();
    return m_plot.left() + m_plot.width() * std::clamp(fraction, 0.0, 1.0);
}

double SchedulePicture::timeAt(double x) const {
    return range.from + range.size() * (x - m_plot.left()) / std::max(m_plot.width(), 1.0);
}

bool SchedulePicture::isInView(std::int64_t ns) const {
    const auto fromStart = static_cast<double>(ns - m_startNs);
    return fromStart >= range.from && fromStart <= range.to;
}

Schedule SchedulePicture::fitted(int rows) const {
    Schedule shown = m_schedule;
    for (ScheduleRow& row : shown.rows) {
        std::erase_if(row.bars, [this](const ScheduleBar& bar) {
            return static_cast<double>(bar.endNs - m_startNs) < range.from ||
                   static_cast<double>(bar.startNs - m_startNs) > range.to;
        });
    }
    std::erase_if(shown.rows, [](const ScheduleRow& row) {
        return row.kind == RowKind::Other && row.bars.empty();
    });
    const auto own = std::ranges::find(shown.rows, RowKind::Own, &ScheduleRow::kind); // it stays
    const std::ptrdiff_t shared =
        std::min(std::ssize(shown.rows) - rows + 1, shown.rows.end() - own - 2);
    if (shared > 1) {
        ScheduleRow others{RowKind::Other, std::to_string(shared) + " other tasks"};
        for (auto row = shown.rows.end() - shared; row != shown.rows.end(); ++row) {
            std::ranges::copy_if(row->bars, std::back_inserter(others.bars),
                                 [](const ScheduleBar& bar) { return bar.kind < BarKind::Ready; });
        }
        shown.rows.erase(shown.rows.end() - shared, shown.rows.end());
        shown.rows.push_back(std::move(others));
    }
    return shown;
}

void SchedulePicture::paintBar(QPainter& painter, const QRectF& row, const ScheduleBar& bar,
                               const QColor& colour, bool labelled) {
    const double left = xOf(bar.startNs);
    const QRectF box(left, row.top(), std::max(xOf(bar.endNs) - left, 1.5), row.height());
    const QString name = qs(bar.name);
    const QString length = qs(roundedTime(static_cast<double>(bar.endNs - bar.startNs)));
    painter.fillRect(box, colour);
    m_painted.emplace_back(box.adjusted(-2, 0, 2, 0), name + ": " + length);
    for (const QString& text : {QString(name + " · " + length), name}) {
        if (labelled && painter.fontMetrics().horizontalAdvance(text) + 8 < box.width()) {
            painter.setPen(qGray(colour.rgb()) > 140 ? QColor(0x14171c) : Qt::white);
            painter.drawText(box, Qt::AlignCenter, text);
            break;
        }
    }
}

/// A thread that does not run is a line: dotted if it is ready, and solid if it is blocked.
void SchedulePicture::paintWait(QPainter& painter, const QRectF& row, const ScheduleBar& bar,
                                const Theme& theme) {
    const bool isReady = bar.kind == BarKind::Ready;
    const QRectF box(xOf(bar.startNs), row.top(), xOf(bar.endNs) - xOf(bar.startNs), row.height());
    const QString length = qs(roundedTime(static_cast<double>(bar.endNs - bar.startNs)));
    const QColor colour = isReady ? theme.muted : theme.bad;
    painter.setPen(
        QPen(colour, isReady ? 1.5 : 3, isReady ? Qt::DotLine : Qt::SolidLine, Qt::FlatCap));
    painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()));
    m_painted.emplace_back(box, qs(bar.name) + ": " + length);
    for (const QString& text :
         {QString(' ' + qs(bar.name) + " · " + length + ' '), QString(' ' + qs(bar.name) + ' ')}) {
        if (painter.fontMetrics().horizontalAdvance(text) + 30 < box.width()) {
            painter.fillRect(painter.boundingRect(box, Qt::AlignCenter, text), theme.card);
            painter.setPen(colour);
            painter.drawText(box, Qt::AlignCenter, text);
            break;
        }
    }
}

void SchedulePicture::paintRow(QPainter& painter, const QRectF& box, const ScheduleRow& row,
                               const Theme& theme) {
    painter.fillRect(box, withAlpha(theme.muted, 14));
    std::vector<ScheduleBar> bars = row.bars;
    std::ranges::stable_sort(bars, {}, [](const ScheduleBar& bar) { // what lies on top is last
        return bar.kind == BarKind::Faulting ? 2 : bar.kind < BarKind::Ready ? 1 : 0;
    });
    for (const ScheduleBar& bar : bars) {
        if (bar.kind == BarKind::Ready || bar.kind == BarKind::Blocked) {
            paintWait(painter, box, bar, theme);
        } else {
            paintBar(painter, box, bar, colourOf(bar, theme), bar.name != row.title);
        }
    }
}

void SchedulePicture::paintMarks(QPainter& painter, const Schedule& shown,
                                 const std::vector<QRectF>& boxes, const Theme& theme) {
    const auto boxOf = [&](const ScheduleRow* row) {
        return boxes.at(static_cast<std::size_t>(row - shown.rows.data()));
    };
    for (const JobTrace::Wake& wake : shown.wakes) {
        const ScheduleRow* from = shown.wakerOf(wake);
        const ScheduleRow* to = shown.rowOf(wake.woken);
        if (from != nullptr && to != nullptr && from != to && isInView(wake.atNs)) {
            const double x = xOf(wake.atNs);
            const bool isDown = from < to;
            const QPointF tip(x, isDown ? boxOf(to).top() + 3 : boxOf(to).bottom() - 3);
            // Timers wake a thread in every period, so their arrows stay in the background.
            const QColor colour = withAlpha(theme.text, from->kind > RowKind::Irqs ? 255 : 90);
            painter.setPen(QPen(colour, 1));
            painter.drawLine(QPointF(x, boxOf(from).center().y()), tip);
            paintTriangle(painter, tip, isDown ? -6 : 6, colour);
            m_painted.emplace_back(QRectF(tip - QPointF(4, 7), QSizeF(8, 14)),
                                   qs(from->title + " wakes " + to->title));
        }
    }
    for (const auto& [atNs, task, deadlineNs] : shown.releases) {
        const ScheduleRow* row = shown.rowOf(task);
        for (const bool isDeadline : {false, true}) {
            const std::int64_t ns = atNs + (isDeadline ? deadlineNs : 0);
            if (row != nullptr && isInView(ns) && (!isDeadline || deadlineNs > 0)) {
                const QPointF tip(xOf(ns),
                                  isDeadline ? boxOf(row).top() + 4 : boxOf(row).bottom() - 4);
                paintTriangle(painter, tip, isDeadline ? -7 : 7,
                              isDeadline ? theme.bad : theme.good);
                m_painted.emplace_back(QRectF(tip - QPointF(4, 7), QSizeF(8, 14)),
                                       isDeadline ? "Deadline" : "Release");
            }
        }
    }
}

void SchedulePicture::paintScale(QPainter& painter, const Theme& theme) const {
    const QFontMetrics metrics = painter.fontMetrics();
    const int line = metrics.height();
    const auto boxAt = [&](double x, double y, const QString& text) {
        const double width = metrics.horizontalAdvance(text) + 4;
        return QRectF(std::min(x - width / 2, m_plot.right() + 6 - width), y, width, line);
    };
    const std::int64_t stepNs = stepFor(std::llround(range.size()),
                                        std::max(static_cast<int>(m_plot.width()) / line / 5, 2));
    painter.setPen(QPen(theme.muted, 1));
    for (auto ns = std::llround(std::ceil(range.from / static_cast<double>(stepNs))) * stepNs;
         isInView(m_startNs + ns); ns += stepNs) {
        const double x = xOf(m_startNs + ns);
        const QString text = latencyLabel(static_cast<double>(ns));
        painter.drawLine(QPointF(x, m_plot.bottom()), QPointF(x, m_plot.bottom() + 4));
        painter.drawText(boxAt(x, m_plot.bottom() + 5, text), Qt::AlignCenter, text);
    }
}

/// They are painted first, so that they cross no label.
void SchedulePicture::paintLines(QPainter& painter, const Theme& theme) const {
    const QFontMetrics metrics = painter.fontMetrics();
    std::vector<std::tuple<std::int64_t, QString, QColor>> lines{
        {m_startNs, m_isJob ? "release" : "start", theme.text}, {m_endNs, "end", theme.text}};
    if (m_deadlineNs > 0) {
        lines.emplace_back(m_startNs + m_deadlineNs, "deadline", theme.bad);
    }
    std::ranges::sort(lines, std::greater(), [](const auto& line) { return std::get<0>(line); });
    double freeUntil = m_plot.right() + 6; // a label makes way to the left
    for (const auto& [ns, text, colour] : lines) {
        if (isInView(ns)) {
            const double width = metrics.horizontalAdvance(text) + 6;
            freeUntil = std::min(xOf(ns) + width / 2, freeUntil) - width;
            painter.setPen(QPen(colour, 1, Qt::DashLine));
            painter.drawLine(QPointF(xOf(ns), m_plot.top() - 2), QPointF(xOf(ns), m_plot.bottom()));
            painter.drawText(
                QRectF(freeUntil, m_plot.top() - metrics.height() - 2, width, metrics.height()),
                Qt::AlignCenter, text);
        }
    }
}

/// It takes the corners above and below the rows' titles.
void SchedulePicture::paintKey(QPainter& painter, const QRectF& box, const Theme& theme) {
    const QFontMetrics metrics = painter.fontMetrics();
    const double line = metrics.height();
    for (const bool isDeadline : {false, true}) {
        const QRectF row(box.left(), isDeadline ? box.bottom() - line : box.top(),
                         box.width() - line, line);
        const QString text = isDeadline ? "a deadline" : "a release";
        paintTriangle(painter, {row.left() + 6, row.center().y() + (isDeadline ? 4 : -4)},
                      isDeadline ? -7 : 7, isDeadline ? theme.bad : theme.good);
        painter.setPen(theme.muted);
        painter.drawText(row.adjusted(14, 0, 0, 0), Qt::AlignVCenter, text);
    }
}

void SchedulePicture::paint(QPainter& painter, const QRect& area, const Theme& theme) {
    const QFontMetrics metrics = painter.fontMetrics();
    const int line = metrics.height();
    const int room = area.height() - 2 * line - 14;
    const int courseRows = m_course.empty() ? 0 : 1;
    // Rows get tight only for the program's own threads.
    const auto needed =
        std::ranges::count_if(m_schedule.rows,
                              [](const ScheduleRow& row) { return row.kind != RowKind::Other; }) +
        2;
    const Schedule shown =
        fitted(std::clamp(static_cast<int>(needed) + courseRows, std::max(room / (line + 12), 0),
                          std::max(room / (line + 3), 0)) -
               courseRows);
    m_titles = QStringList(courseRows, "The spike");
    std::ranges::transform(shown.rows, std::back_inserter(m_titles), rowTitle);
    int titleWidth = 0;
    for (const QString& title : m_titles) {
        titleWidth =
            std::min(std::max(titleWidth, metrics.horizontalAdvance(title) + 2), area.width() / 3);
    }
    const double pitch =
        std::min(room / std::max(static_cast<double>(m_titles.size()), 1.0), line * 3.4);
    m_plot = QRectF(area).adjusted(titleWidth + 10, line + 4, -6, 0);
    m_plot.setHeight(pitch * static_cast<double>(m_titles.size()));
    m_painted.clear();
    painter.setRenderHint(QPainter::Antialiasing);
    paintLines(painter, theme);
    paintKey(
        painter,
        QRectF(area.left(), area.top(), titleWidth + line, m_plot.bottom() + line + 5 - area.top()),
        theme);
    std::vector<QRectF> boxes;
    QRectF box(m_plot.topLeft(), QSizeF(m_plot.width(), pitch - std::max(pitch / 5, 2.0)));
    for (qsizetype i = 0; i < m_titles.size(); ++i, box.translate(0, pitch)) {
        const ScheduleRow* row = i < courseRows ? nullptr : &shown.rows[i - courseRows];
        painter.setPen(row == nullptr || row->kind == RowKind::Own ? theme.text : theme.muted);
        painter.drawText(QRectF(area.left(), box.top() - 4, titleWidth, box.height() + 8),
                         Qt::AlignRight | Qt::AlignVCenter,
                         metrics.elidedText(m_titles[i], Qt::ElideMiddle, titleWidth));
        if (row != nullptr) {
            paintRow(painter, boxes.emplace_back(box), *row, theme);
            continue;
        }
        std::int64_t atNs = m_startNs;
        for (const SpikePart& part : m_course) {
            if (isInView(atNs) || xOf(atNs) < xOf(atNs + part.ns)) {
                paintBar(painter, box, {atNs, atNs + part.ns, partText(part)},
                         blameColour(part.blame, theme), true);
            }
            atNs += part.ns;
        }
    }
    paintScale(painter, theme);
    paintMarks(painter, shown, boxes, theme);
}

QString SchedulePicture::textAt(const QPoint& point) const {
    const auto found = std::find_if(m_painted.rbegin(), m_painted.rend(),
                                    [&](const auto& bar) { return bar.first.contains(point); });
    return found == m_painted.rend() ? QString() : found->second;
}

} // namespace latlab::app
