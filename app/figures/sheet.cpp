#include "app/figures/sheet.h"

#include "agent/common/util/text.h"
#include "app/figures/legend.h"
#include "app/figures/panels.h"
#include "app/figures/paragraph.h"
#include "app/plots/schedule_picture.h"
#include "app/widgets/widgets.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/statistics.h"
#include "core/export/data.h"
#include "core/text/spike_text.h"

namespace latlab::app {
namespace {

/// The size of the text in a paper and in a report, in the drawing's units.
constexpr int printedText = 14;

/// A slide has the area of 1200 by 675 units, so its text grows with it. In print, text has a fixed
/// size: 8 pt in a paper, and 9 pt in a report.
QSize sheetSizeOf(const FigureContent& content) {
    const QSizeF inches = content.size().inches;
    const Figure::Style style = content.figure.style;
    return (inches * (style == Figure::Style::Slide
                          ? std::sqrt(1200.0 * 675 / inches.width() / inches.height())
                          : printedText * 72.0 / (style == Figure::Style::Paper ? 8 : 9)))
        .toSize();
}

class Sheet {
public:
    Sheet(QCPPainter& painter, const FigureContent& content)
        : m_painter(painter), m_content(content), m_figure(content.figure),
          m_theme(Theme::forExport(m_figure.dark)) {}

    void paint(const QRect& area) {
        beginSheet(m_painter, area, m_theme.card);
        m_room = m_figure.bare ? area
                 : isSlide()   ? area.adjusted(32, 22, -28, -18)
                               : area.adjusted(3, 3, -3, -2);
        if (m_figure.plot == Figure::Plot::Spike) {
            return paintSchedule();
        }
        paintCaption(m_content.caption);
        const Figure::Legend place = legendPlace();
        if (isSlide() && !m_figure.hasBoxes() && (!m_figure.hasPanels() || m_figure.stacked) &&
            (m_figure.legend == Figure::Legend::Auto || place == Figure::Legend::Right)) {
            paintWithFullLegend();
        } else {
            paintWithShortLegend(place);
        }
    }

    [[nodiscard]] const Panels& panels() const { return m_panels.value(); }

private:
    using Maxima = LatencyPlot::Style::Maxima;

    [[nodiscard]] bool isSlide() const { return m_figure.style == Figure::Style::Slide; }
    [[nodiscard]] QFont font() const {
        return sheetFont(!isSlide() ? printedText : m_content.rowTitles.size() > 4 ? 11 : 15);
    }

    void addAbove(const std::string& text, const QFont& font, int maxLines) {
        m_room.setTop(m_room.top() +
                      Paragraph(text, font, m_room.width(), maxLines)
                          .paint(m_painter, m_room.left(), m_room.top(), m_theme.text));
    }

    void addBelow(const std::string& text, const QColor& colour) {
        const Paragraph lines(text,
                              sheetFont(m_figure.style == Figure::Style::Paper ? printedText
                                        : isSlide()                            ? 13
                                                                               : 12),
                              m_room.width(), isSlide() ? 3 : 5);
        m_room.setBottom(m_room.bottom() - lines.height());
        lines.paint(m_painter, m_room.left(), m_room.bottom(), colour);
    }

    void paintCaption(const Caption& caption) {
        if (m_figure.reference != nullptr && m_figure.plot != Figure::Plot::Timeline &&
            m_figure.plot != Figure::Plot::Spike) {
            addBelow(m_figure.reference->footnote(m_content.plotted->plan.test), m_theme.muted);
        }
        if (m_figure.style == Figure::Style::Paper) { // it has a title only on request
            addAbove(m_figure.title, sheetFont(printedText + 2, true), 2);
            addBelow(m_content.isPartial() ? caption.subtitle : "", m_theme.text);
            return;
        }
        if (!m_figure.bare) {
            const std::string& title = m_figure.title.empty() ? caption.title : m_figure.title;
            addAbove(title, sheetFont(!isSlide() ? 17 : title.size() > 66 ? 21 : 27, true), 2);
            m_room.setTop(m_room.top() + 2);
            addAbove(caption.subtitle, sheetFont(isSlide() ? 16 : 13), 3);
            m_room.setTop(m_room.top() + (isSlide() ? 14 : 8));
            addBelow(caption.warnings,
                     m_theme.dark ? m_theme.caution : m_theme.caution.darker(120));
            addBelow(caption.conditions, m_theme.muted);
        }
        m_room.setBottom(m_room.bottom() - 8);
    }

    [[nodiscard]] Figure::Legend legendPlace() const {
        const bool isNeedless =
            m_figure.hasBoxes() || (m_content.hasOneCurveInEachPanel() && !m_figure.stacked);
        return m_figure.legend != Figure::Legend::Auto ? m_figure.legend
               : isNeedless                            ? Figure::Legend::None
                                                       : Figure::Legend::Top;
    }

    void paintPanels(const QRect& area, Maxima maxima) {
        m_panels.emplace(m_content, area, font(), maxima).paint(m_painter);
    }

    void paintWithFullLegend() {
        std::vector<LegendItem> items;
        items.reserve(m_content.curves.size() + m_content.leftOut.size());
        for (const Curve& curve : m_content.curves) {
            items.push_back({curve.entry, curve.pen});
        }
        for (const Caption::Entry& entry : m_content.leftOut) {
            items.push_back({entry, QPen(Qt::NoPen)});
        }
        if (m_figure.legend == Figure::Legend::Auto && !m_content.isCompared() &&
            std::ssize(items) * 255 <= m_room.width() - 40) {
            const int height =
                paintLegendRow(m_painter, m_room.adjusted(40, 0, 0, 0), items, m_theme);
            return paintPanels(m_room.adjusted(0, height, 0, 0), Maxima::NamedIfFew);
        }
        const int width = std::min(m_content.isCompared() ? 290 : 262, m_room.width() / 3);
        paintPanels(m_room.adjusted(0, 0, -width - 6, 0), Maxima::NamedIfFew);
        paintFullLegend(m_painter, m_room.adjusted(m_room.width() - width, 4, 0, 0), items,
                        m_theme);
    }

    /// One legend serves all panels, and so cannot give their maxima.
    [[nodiscard]] std::vector<LegendItem> shortItems(bool withMaxima) const {
        std::vector<LegendItem> items;
        std::set<std::string> named;
        for (const Curve& curve : m_content.curves) {
            if (named.insert(curve.name).second || !m_figure.hasPanels()) {
                items.push_back(
                    {{curve.name, withMaxima ? maximumIn(curve.entry) : ""}, curve.pen});
            }
        }
        return items;
    }

    static std::string maximumIn(const Caption::Entry& entry) {
        return entry.statistics.substr(0, entry.statistics.find(", "));
    }

    void paintWithShortLegend(Figure::Legend place) {
        using enum Figure::Legend;
        for (const Caption::Entry& entry : m_content.leftOut) {
            addBelow(entry.name + ": " + maximumIn(entry), m_theme.text);
        }
        const bool hasMaxima = place != None && !m_figure.hasPanels();
        const ShortLegend legend(
            place == None ? std::vector<LegendItem>() : shortItems(hasMaxima), font(),
            place == Top || place == Bottom ? m_room.width()
                                            : m_room.width() * (place == Right ? 45 : 75) / 100,
            place != Top && place != Bottom);
        if (legend.cutsNames() && m_figure.style == Figure::Style::Paper &&
            m_figure.legend != Auto && place != Top && place != Bottom) {
            throw usageFailure("bad-size", "The legend has no room for the names in its place.",
                               "Put it at the top, shorten the names, or make the figure wider.");
        }
        const QSize size = legend.size();
        paintPanels(m_room.adjusted(0, place == Top ? size.height() + 2 : 0,
                                    place == Right ? -size.width() : 0,
                                    place == Bottom ? -size.height() - 4 : 0),
                    hasMaxima                            ? Maxima::Unlabelled
                    : m_content.hasOneCurveInEachPanel() ? Maxima::Unnamed
                                                         : Maxima::Named);
        const QRect inside = panels().inside().adjusted(8, 6, -4, -6);
        QRect box({}, size);
        if (place == Top || place == Bottom) {
            box.moveTopLeft({std::clamp(inside.center().x() - size.width() / 2, m_room.left(),
                                        std::max(m_room.left(), m_room.right() - size.width())),
                             place == Top ? m_room.top() : m_room.bottom() - size.height()});
        } else if (place == Right) {
            box.moveTopRight({m_room.right(), inside.top()});
        } else if (place != None) {
            // The top of the plot is kept for the labels of the maximum and the deadline.
            box.moveTopLeft(
                {place == TopLeft || place == BottomLeft ? inside.left()
                                                         : inside.right() - size.width(),
                 place == TopLeft || place == TopRight ? panels().belowLabels() + 4
                                                       : inside.bottom() - size.height()});
            m_painter.setPen(QPen(m_theme.line, 1));
            m_painter.setBrush(withAlpha(m_theme.card, 170)); // a curve behind it still shows
            m_painter.drawRect(box.adjusted(-4, -2, 4, 0));
        }
        if (place >= Right && place != None &&
            (box.bottom() > m_room.bottom() || box.top() < m_room.top())) {
            throw usageFailure("bad-size", "The legend does not fit in its place.",
                               "Make the figure taller, or put the legend at the top.");
        }
        legend.paint(m_painter, box.topLeft(), m_theme);
    }

    void paintSchedule() {
        if (m_content.isCompared()) {
            throw usageFailure("cannot-export", "A picture of a spike can show only one run.",
                               "Export each to a file of its own.");
        }
        const Run& run = m_content.runs.front();
        requireSpikes(run);
        const Spike& spike = run.spikes.at(
            std::min(m_figure.view.spike.value_or(mainSpikeOf(run)), run.spikes.size() - 1));
        const Explanation explanation = explain(spike);
        Caption caption = captionOf(m_content.runs);
        caption.subtitle = spikePlace(spike) + " of " + caption.title + ". " +
                           spikeRemark(run, spike, explanation);
        caption.title = spikeSentence(spike, explanation);
        paintCaption(caption);
        if (m_figure.bare) {
            const bool isWorst = spike.latencyNs >=
                                 m_content.runs.front().series.at(spike.series).tally.moments.maxNs;
            addAbove(std::string("The worst ") + (spike.job ? "job" : "spike") +
                         (isWorst ? ", " : " that was kept, ") + caption.title,
                     sheetFont(17, true), 1);
        }
        m_painter.setFont(isSlide() && !m_figure.bare ? sheetFont(19) : font());
        SchedulePicture picture(run, spike, explanation);
        if (const auto& range = m_figure.view.spikeRange) {
            picture.range = {range->first, range->second};
        } else if (m_figure.xRange) {
            picture.range = {m_figure.xRange->lower, m_figure.xRange->upper};
        }
        picture.paint(m_painter, m_room.adjusted(0, isSlide() && !m_figure.bare ? 12 : 0, 0, 0),
                      m_theme);
    }

    QCPPainter& m_painter;
    const FigureContent& m_content;
    const Figure& m_figure;
    Theme m_theme;
    QRect m_room; ///< What is left for the plots.
    std::optional<Panels> m_panels;
};

} // namespace

Drawing sheetOf(std::shared_ptr<const FigureContent> content, std::optional<QSize> size) {
    return {size ? *size : sheetSizeOf(*content),
            [content = std::move(content)](QCPPainter& painter, const QRect& area) {
                Sheet(painter, *content).paint(area);
            }};
}

std::string plottedPoints(const FigureContent& content) {
    if (content.figure.plot == Figure::Plot::Spike) {
        throw usageFailure("cannot-export", "A schedule has no points.", "Export it for Perfetto.");
    }
    const QSize size = sheetSizeOf(content);
    QImage unseen(1, 1, QImage::Format_RGB32);
    QCPPainter painter(&unseen);
    Sheet sheet(painter, content);
    sheet.paint({{}, size});
    std::string csv;
    for (const Curve& curve : content.curves) {
        const auto [titles, points] = sheet.panels().pointsOf(curve);
        if (!content.figure.hasBoxes() &&
            content.tallyOf(curve).unknown.has(UnknownFields::Shape)) {
            throw usageFailure("cannot-export",
                               inQuotes(curve.name) + " has no histogram, and so no points.",
                               "Leave that run out, or choose a box plot, which has its maximum.");
        }
        const bool hasPanels = content.figure.hasPanels();
        csv += csv.empty() ? (hasPanels ? "row,column,curve," : "curve,") + join(titles, ",") + '\n'
                           : "";
        const std::string before =
            (hasPanels ? textCell(content.rowTitles[curve.row]) + ',' +
                             textCell(content.columnTitles[curve.column]) + ','
                       : "") +
            textCell(curve.name);
        for (const std::vector<double>& point : points) {
            csv += before;
            for (const double value : point) {
                csv += ',' + (std::isnan(value)
                                  ? ""
                                  : QString::number(value, 'f', QLocale::FloatingPointShortest)
                                        .toStdString());
            }
            csv += '\n';
        }
    }
    return csv;
}

} // namespace latlab::app
