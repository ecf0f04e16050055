#include "app/figures/sheet.h"

#include "app/figures/paragraph.h"
#include "app/plots/histogram_plot.h"
#include "app/plots/schedule_picture.h"
#include "app/plots/tail_plot.h"
#include "app/plots/timeline_plot.h"
#include "app/widgets/widgets.h"
#include "core/analysis/comparison.h"
#include "core/analysis/program_findings.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/export/data.h"
#include "core/text/caption.h"
#include "core/text/spike_text.h"

namespace latlab::app {
namespace {

struct LegendItem {
    Caption::Entry entry;
    QPen pen;
};

constexpr int swatchWidth = 30;

/// The lines of a legend entry. A higher tightness (0 to 3) gives fewer lines.
std::vector<Paragraph> legendLines(const Caption::Entry& entry, int width, int tightness) {
    if (tightness == 3) {
        const auto colon =
            std::min(entry.name.find(": "), entry.name.size()); // after a compared run's letter
        return {{entry.name.substr(0, colon) + ": " +
                     entry.statistics.substr(0, entry.statistics.find(", ")) +
                     (colon < entry.name.size() ? ',' + entry.name.substr(colon + 1) : ""),
                 sheetFont(12), width, 1}};
    }
    return {{entry.name, sheetFont(tightness < 2 ? 15 : 13, true), width, tightness == 0 ? 3 : 1},
            {entry.statistics, sheetFont(13), width, tightness == 0 ? 2 : 1},
            {tightness < 2 ? entry.conditions : "", sheetFont(12), width, tightness == 0 ? 6 : 2}};
}

void paintLegend(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                 const Theme& theme) {
    const int width = area.width() - swatchWidth;
    const auto gapOf = [](int tightness) { return tightness == 3 ? 0 : 12 - 4 * tightness; };
    const auto heightOf = [&](int tightness) {
        int height = 0;
        for (const LegendItem& item : items) {
            for (const Paragraph& lines : legendLines(item.entry, width, tightness)) {
                height += lines.height();
            }
            height += gapOf(tightness);
        }
        return height;
    };
    int tightness = 0;
    for (; tightness < 3 && heightOf(tightness) > area.height(); ++tightness) {
    }
    int top = area.top();
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (top + 32 > area.bottom() && i + 1 < items.size()) {
            Paragraph("and " + std::to_string(items.size() - i) + " more", sheetFont(12), width, 1)
                .paint(painter, area.left() + swatchWidth, top, theme.muted);
            break;
        }
        QPen pen = items[i].pen;
        pen.setWidthF(pen.style() == Qt::SolidLine ? 4 : 2);
        pen.setCapStyle(Qt::FlatCap);
        painter.setPen(pen);
        painter.drawLine(area.left(), top + 9, area.left() + swatchWidth - 8, top + 9);
        int position = 0;
        for (const Paragraph& lines : legendLines(items[i].entry, width, tightness)) {
            top += lines.paint(painter, area.left() + swatchWidth, top,
                               position++ < 2 ? theme.text : theme.muted);
        }
        top += gapOf(tightness);
    }
}

/// A few series fit in one row, and leave the plot its full width. Returns the height.
int paintLegendRow(QPainter& painter, const QRect& area, const std::vector<LegendItem>& items,
                   const Theme& theme) {
    const int width = std::min(area.width() / static_cast<int>(items.size()), 340);
    for (std::size_t i = 0; i < items.size(); ++i) {
        paintLegend(painter, {area.left() + static_cast<int>(i) * width, area.top(), width - 6, 50},
                    {items[i]}, theme);
    }
    return 44;
}

std::unique_ptr<RunPlot> plotFor(const SheetOptions& options, const Run& run,
                                 const LatencyPlot::Style& style) {
    using Plot = SheetOptions::Plot;
    if (options.plot == Plot::Timeline) {
        return std::make_unique<TimelinePlot>();
    }
    std::unique_ptr<LatencyPlot> plot;
    if (options.plot == Plot::Tail) {
        plot = std::make_unique<TailPlot>();
    } else {
        auto histogram = std::make_unique<HistogramPlot>();
        histogram->setLogarithmic(!options.linear && !isSigned(run));
        if (options.plot == Plot::Osadl) {
            histogram->useOsadlStyle();
        } else if (options.zoom) {
            histogram->zoomTo(*options.zoom);
        }
        plot = std::move(histogram);
    }
    plot->setPlotStyle(style);
    return plot;
}

void paintPlots(QCPPainter& painter, const QRect& area, const std::shared_ptr<const Run>& run,
                bool compared, const std::set<std::size_t>& hidden, const SheetOptions& options) {
    const bool stacked =
        compared && options.stacked && options.plot == SheetOptions::Plot::Histogram;
    const int count = stacked ? static_cast<int>(run->series.size()) : 1;
    constexpr int titleHeight = 24; // for the axis title of the last plot
    const int each = (area.height() - titleHeight) / count;
    for (int i = 0; i < count; ++i) {
        const bool last = i + 1 == count;
        std::set<std::size_t> others = hidden;
        for (int other = 0; stacked && other < count; ++other) {
            others.insert(other == i ? count : other);
        }
        const auto plot = plotFor(options, *run,
                                  {compared, options.normalised, stacked, last, options.reference});
        plot->showRun(run, others);
        painter.setFont(sheetFont(count > 4 ? 11 : 15));
        plot->paintForExport(
            painter,
            {area.left(), area.top() + i * each, area.width(), each + (last ? titleHeight : 0)},
            Theme::forExport(options.dark));
    }
}

/// Paints what goes above and below the plot, and returns the room that is left.
QRect paintCaption(QPainter& painter, QRect room, const Caption& caption, const std::string& test,
                   const SheetOptions& options) {
    const Theme theme = Theme::forExport(options.dark);
    const std::string& title = options.title.empty() ? caption.title : options.title;
    const bool marked = options.reference != nullptr &&
                        options.plot != SheetOptions::Plot::Timeline &&
                        options.plot != SheetOptions::Plot::Spike;
    std::vector<std::pair<std::string, QColor>> footer{
        {marked ? options.reference->footnote(test) : "", theme.muted}};
    if (!options.bare) {
        int top = room.top();
        top += Paragraph(title, sheetFont(title.size() > 66 ? 21 : 27, true), room.width(), 2)
                   .paint(painter, room.left(), top, theme.text) +
               2;
        top += Paragraph(caption.subtitle, sheetFont(16), room.width(), 3)
                   .paint(painter, room.left(), top, theme.text);
        room.setTop(top + 14);
        footer.insert(footer.end(),
                      {{caption.warnings, theme.dark ? theme.caution : theme.caution.darker(120)},
                       {caption.conditions, theme.muted}});
    }
    for (const auto& [text, colour] : footer) {
        const Paragraph lines(text, sheetFont(13), room.width(), 3);
        room.setBottom(room.bottom() - lines.height());
        lines.paint(painter, room.left(), room.bottom(), colour);
    }
    return room.adjusted(0, 0, 0, -8);
}

/// Whether the run's maximum could be in a series that no curve shows.
bool hidesPartOfTotal(const Run& run, const std::set<std::size_t>& hidden) {
    return hidden.contains(run.series.size()) && std::ranges::any_of(hidden, [&](std::size_t i) {
               return i < run.series.size() && run.isPrimary(run.series[i]);
           });
}

void paintSpikeSheet(QPainter& painter, const QRect& area, std::span<const Run> runs,
                     const SheetOptions& options) {
    if (runs.size() > 1) {
        throw usageFailure("cannot-export", "A picture of a spike can show only one run.",
                           "Export each to a file of its own.");
    }
    const Run& run = runs.front();
    requireSpikes(run);
    const Spike& spike =
        run.spikes.at(std::min(options.spike.value_or(mainSpikeOf(run)), run.spikes.size() - 1));
    const Explanation explanation = explain(spike);
    Caption caption = captionOf(runs);
    caption.subtitle =
        spikePlace(spike) + " of " + caption.title + ". " + spikeRemark(run, spike, explanation);
    caption.title = spikeSentence(spike, explanation);
    const QRect room = paintCaption(painter, area, caption, run.plan.test, options);
    const Theme theme = Theme::forExport(options.dark);
    const int headHeight =
        options.bare
            ? Paragraph((spike.job ? "The worst job, " : "The worst spike, ") + caption.title,
                        sheetFont(17, true), room.width(), 1)
                  .paint(painter, room.left(), room.top(), theme.text)
            : 12;
    painter.setFont(sheetFont(options.bare ? 15 : 19));
    SchedulePicture picture(run, spike, explanation);
    if (options.spikeRange) {
        picture.range = {options.spikeRange->first, options.spikeRange->second};
    }
    picture.paint(painter, room.adjusted(0, headHeight, 0, 0), theme);
}

} // namespace

QFont sheetFont(int pixels, bool bold) {
    QFont font("DejaVu Sans");
    font.setPixelSize(pixels);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting); // so that it scales
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

void beginSheet(QCPPainter& painter, const QRect& area, const QColor& ground) {
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching |
                     QCPPainter::pmNonCosmetic);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::TextAntialiasing);
    painter.fillRect(area, ground);
}

void paintSheet(QCPPainter& painter, const QRect& area, std::span<const Run> runs,
                const SheetOptions& options) {
    const bool compared = runs.size() > 1;
    if (options.plot == SheetOptions::Plot::Timeline &&
        !std::ranges::all_of(runs, &Run::hasTimeline)) {
        throw usageFailure("cannot-export", "An imported run has no timeline.",
                           "Plot its histogram or its tail.");
    }
    if (options.stacked && options.plot == SheetOptions::Plot::Histogram && runs.size() > 6) {
        throw usageFailure("cannot-export", "A picture has room to stack at most six runs.",
                           "Overlay them, or choose fewer.");
    }
    const Theme theme = Theme::forExport(options.dark);
    const QRect inner = options.bare ? area : area.adjusted(32, 22, -28, -18);
    beginSheet(painter, area, theme.card);
    if (options.plot == SheetOptions::Plot::Spike) {
        return paintSpikeSheet(painter, inner, runs, options);
    }
    const bool partial = options.range && options.plot != SheetOptions::Plot::Timeline;
    const auto run = partial
                         ? options.range
                         : std::make_shared<const Run>(compared ? overlayOf(runs) : runs.front());
    const std::size_t total = run->series.size();
    const bool showsEach = compared || (options.plot == SheetOptions::Plot::Osadl && total <= 32);
    const std::set<std::size_t> hidden =
        showsEach ? std::set{total} : options.hidden.value_or(hiddenAtFirst(*run));
    const Caption caption = partial ? rangeCaption(runs.front(), *run) : captionOf(runs);
    std::vector<LegendItem> legend;
    for (std::size_t i = 0; i < caption.legend.size(); ++i) {
        if (!hidden.contains(i)) {
            legend.push_back(
                {caption.legend[i], i < total ? penOfSeries(theme, *run, i) : theme.totalPen()});
        }
    }
    if (!compared && hidesPartOfTotal(*run, hidden)) { // a legend entry without a curve
        Caption::Entry whole = caption.legend.back();
        whole.name = "With the hidden series";
        legend.push_back({whole, QPen(Qt::NoPen)});
    }
    if (const auto worst = compared ? std::nullopt : judgementOf(*run).worstSeries;
        worst && hidden.contains(*worst) && !run->isPrimary(run->series[*worst])) {
        Caption::Entry entry = caption.legend.at(*worst);
        entry.name += " (hidden)";
        legend.push_back({entry, QPen(Qt::NoPen)});
    }
    const QRect room = paintCaption(painter, inner, caption, run->plan.test, options);
    if (!compared && !legend.empty() && std::ssize(legend) * 255 <= room.width() - 40) {
        const int height = paintLegendRow(painter, room.adjusted(40, 0, 0, 0), legend, theme);
        paintPlots(painter, room.adjusted(-6, height, 14, 0), run, false, hidden, options);
        return;
    }
    const int legendWidth = std::min(compared ? 290 : 262, room.width() / 3);
    paintPlots(painter, room.adjusted(-6, 0, -legendWidth + 6, 0), run, compared, hidden, options);
    paintLegend(painter, room.adjusted(room.width() - legendWidth, 4, 0, 0), legend, theme);
}

} // namespace latlab::app
