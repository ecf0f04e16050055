#include "app/figures/figure_content.h"

#include "agent/common/util/text.h"
#include "app/plots/run_plot.h"
#include "core/analysis/claim.h"
#include "core/analysis/comparison.h"
#include "core/analysis/verdict.h"
#include "core/model/target_facts.h"
#include "core/util/lists.h"
#include <numeric>

namespace latlab::app {
namespace {

constexpr const char* titleArrow = " => ";

std::string entryOr(const std::vector<std::string>& given, std::size_t position,
                    const std::string& usual) {
    return position < given.size() && !given[position].empty() ? given[position] : usual;
}

/// An entry is the title for its position, or "OLD => NEW" for wherever that title is.
void rename(std::vector<std::string>& titles, const std::vector<std::string>& given) {
    for (std::size_t i = 0; i < titles.size(); ++i) {
        const std::string start = titles[i] + titleArrow;
        const auto own = std::ranges::find_if(
            given, [&](const std::string& entry) { return entry.starts_with(start); });
        const std::string placed = entryOr(given, i, titles[i]);
        titles[i] = own != given.end()             ? own->substr(start.size())
                    : contains(placed, titleArrow) ? titles[i]
                                                   : placed;
    }
}

/// Neighbours differ in their pattern and in their lightness, so that they stay apart in grey.
QPen printPen(std::size_t number, const Theme& theme) {
    constexpr std::array<std::size_t, 8> colours{0, 1, 7, 2, 5, 4, 3, 6};
    constexpr std::array patterns{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine,
                                  Qt::DashDotDotLine};
    const QColor colour = number % colours.size() == 2
                              ? theme.text
                              : theme.seriesPen(colours.at(number % colours.size())).color();
    return {colour, 0, patterns.at(number % patterns.size())};
}

void requireDrawable(std::span<const Run> runs, const Figure& figure) {
    if (runs.size() > maxCompared &&
        (runs.size() > maxPlotted || (!figure.hasBoxes() && !figure.hasPanels()))) {
        throw usageFailure("too-many-runs",
                           "A plot takes at most 16 runs, and 64 as boxes or in panels.",
                           "Choose fewer.");
    }
    if (figure.plot == Figure::Plot::Timeline && !std::ranges::all_of(runs, &Run::hasTimeline)) {
        throw usageFailure("cannot-export", "An imported run has no timeline.",
                           "Plot its histogram or its tail.");
    }
    if (figure.stacked && figure.plot == Figure::Plot::Histogram && runs.size() > 6) {
        throw usageFailure("cannot-export", "A picture has room to stack at most six runs.",
                           "Overlay them, or choose fewer.");
    }
}

/// The kernels' kinds are shorter than their releases, and often all that tells them apart.
std::string kernelTitle(std::span<const Run> runs, const Run& run) {
    const bool kindTells = std::ranges::all_of(runs, [&](const Run& other) {
        return kernelType(other.facts) != kernelType(run.facts) ||
               kernelText(other.facts) == kernelText(run.facts);
    });
    const std::string title = kindTells && run.facts.contains("kernel_version")
                                  ? shortKernelType(run.facts)
                                  : kernelText(run.facts);
    return title.empty() ? "unknown kernel" : title;
}

std::string facetOf(std::span<const Run> runs, std::size_t position, Figure::Facet facet) {
    const Run& run = runs[position];
    std::vector<std::string> loads;
    for (const auto& [name, throughout] : loadsThroughout(run)) {
        loads.push_back(name + (throughout ? "" : " (in part)"));
    }
    switch (facet) {
    case Figure::Facet::Kernel:
        return kernelTitle(runs, run);
    case Figure::Facet::Loads:
        return run.isImported() ? "unknown load"
               : loads.empty()  ? "no load"
                                : join(loads, " + ") + " load";
    case Figure::Facet::Target:
        return targetLabel(run);
    case Figure::Facet::Test:
        return run.plan.test;
    case Figure::Facet::Tags:
        return run.tags.empty() ? "no tag" : join(run.tags, ", ");
    default:
        return {};
    }
}

/// The runs' names, or else the first of their conditions that tell them all apart. They are empty
/// if none does.
std::vector<std::string> distinctNames(std::span<const Run> runs) {
    using enum Figure::Facet;
    std::vector<std::string> names = transformed(runs, &Run::name);
    const auto areDistinct = [&] {
        return std::set(names.begin(), names.end()).size() == names.size();
    };
    for (const std::vector<Figure::Facet>& facets :
         {std::vector{Kernel}, {Loads}, {Kernel, Loads}, {Target}, {Tags}}) {
        for (std::size_t i = areDistinct() ? runs.size() : 0; i < runs.size(); ++i) {
            names[i] = join(
                transformed(facets, [&](Figure::Facet facet) { return facetOf(runs, i, facet); }),
                ", ");
        }
    }
    return areDistinct() ? names : std::vector<std::string>(runs.size());
}

/// These change only the copy that is plotted, and so no verdict.
void addMarks(Run& run, const Figure& figure) {
    if (figure.deadline) {
        run.deadline = figure.deadline->count() > 0 ? figure.deadline : std::nullopt;
        for (Series& series : run.series) {
            series.info.effective.values.erase(key::deadline.name);
        }
    }
    for (const auto& [text, ns] : figure.notes) {
        if (figure.plot == Figure::Plot::Timeline) {
            run.events.insert(std::ranges::upper_bound(run.events, ns, {}, &Event::atNs),
                              {ns, Event::Kind::Mark, text, {}});
        }
    }
}

} // namespace

FigureContent::FigureContent(std::span<const Run> given, Figure settings)
    : figure(std::move(settings)), runs(given.begin(), given.end()) {
    requireDrawable(runs, figure);
    figure.stacked = figure.stacked && isCompared() && figure.plot == Figure::Plot::Histogram &&
                     !figure.hasPanels();
    figure.rows = figure.stacked ? Figure::Facet::Curve : figure.rows;
    if (isCompared()) {
        takeRuns();
    } else {
        takeSeries(isPartial() ? *figure.view.range : runs.front());
    }
    if (std::max(figure.labels.size(), figure.colours.size()) > curves.size()) {
        throw usageFailure("usage",
                           "There are more names or colours than the " +
                               counted(curves.size(), "curve") + '.',
                           "Give at most one for each curve.");
    }
    Run run = isCompared() ? overlayOf(runs) : isPartial() ? *figure.view.range : runs.front();
    for (const Curve& curve : curves) {
        if (curve.position < run.series.size() && (!isCompared() || figure.hasBoxes())) {
            run.series[curve.position].info.name = curve.name;
        }
    }
    addMarks(run, figure);
    if (const auto& threshold = figure.threshold) {
        figure.notes.emplace_back("threshold " + shortTime(*threshold), threshold->count());
    }
    plotted = std::make_shared<const Run>(std::move(run));
    arrange();
}

void FigureContent::takeSeries(const Run& run) {
    caption = isPartial() ? rangeCaption(runs.front(), run) : captionOf(runs);
    const std::size_t total = run.series.size();
    std::vector<std::size_t> shown =
        transformed(figure.series, [&](const std::string& name) { return seriesNamed(run, name); });
    const bool showsEach = (figure.plot == Figure::Plot::Osadl || figure.hasBoxes()) && total <= 32;
    const std::set<std::size_t> hidden = showsEach ? std::set{total} : hiddenAtFirst(run);
    for (std::size_t i = 0; i <= total && figure.series.empty(); ++i) {
        shown.insert(shown.end(), hidden.contains(i) ? 0 : 1, i);
    }
    std::set<std::size_t> taken;
    for (const std::size_t position : shown) {
        if (taken.insert(position).second) {
            Caption::Entry entry = caption.legend.at(position);
            entry.name = entryOr(figure.labels, curves.size(), entry.name);
            curves.push_back({position, entry.name, {}, entry});
        }
    }
    for (std::size_t i = 0; i < total && !taken.contains(total) && leftOut.empty(); ++i) {
        if (!taken.contains(i) && run.isPrimary(run.series[i])) {
            leftOut.emplace_back(caption.legend.back()).name = "With the hidden series";
        }
    }
    if (const auto worst = judgementOf(run).worstSeries;
        worst && !taken.contains(*worst) && !run.isPrimary(run.series[*worst])) {
        leftOut.emplace_back(caption.legend.at(*worst)).name += " (hidden)";
    }
}

void FigureContent::takeRuns() {
    std::vector<std::string> labels = figure.labels;
    labels.resize(runs.size());
    const std::vector<std::string> names = distinctNames(runs);
    // Letters would mean nothing where the sentence that uses them is left out.
    for (std::size_t i = 0; figure.style == Figure::Style::Paper && i < runs.size(); ++i) {
        labels[i] = entryOr(labels, i, names[i]);
    }
    prepareComparison(runs, labels, figure.series);
    caption = captionOf(runs);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        curves.push_back({i, caption.legend[i].name, {}, caption.legend[i]});
    }
}

void FigureContent::arrange() {
    std::vector<std::size_t> order(curves.size());
    std::iota(order.begin(), order.end(), 0);
    if (!figure.order.empty() && !std::ranges::is_permutation(order, figure.order)) {
        throw usageFailure("usage",
                           "The order must have each number from 1 to " +
                               std::to_string(curves.size()) + " once.",
                           "Give it as 2,1,3, with a number for each curve.");
    }
    order = figure.order.empty() ? order : figure.order;
    const auto place = [&](Figure::Facet facet, const Curve& curve,
                           std::vector<std::string>& titles) {
        const std::string title = facet == Figure::Facet::Curve
                                      ? curve.name
                                      : facetOf(runs, isCompared() ? curve.position : 0, facet);
        const auto found =
            facet == Figure::Facet::Curve ? titles.end() : std::ranges::find(titles, title);
        const auto position = static_cast<std::size_t>(found - titles.begin());
        titles.resize(std::max(titles.size(), position + 1), title);
        return position;
    };
    for (const std::size_t i : order) {
        curves[i].row = place(figure.rows, curves[i], rowTitles);
        curves[i].column = place(figure.columns, curves[i], columnTitles);
    }
    m_usualRowTitles = rowTitles;
    m_usualColumnTitles = columnTitles;
    rename(rowTitles,
           figure.rows == Figure::Facet::None ? std::vector<std::string>() : figure.rowTitles);
    rename(columnTitles, figure.columns == Figure::Facet::None ? std::vector<std::string>()
                                                               : figure.columnTitles);
    choosePens();
    curves = transformed(order, [this](std::size_t i) { return curves[i]; });
}

/// Curves with one name have one pen, so that "before" looks the same in each panel.
void FigureContent::choosePens() {
    const Theme theme = Theme::forExport(figure.dark);
    const bool areAlike = figure.hasPanels() && !figure.stacked && hasOneCurveInEachPanel();
    std::map<std::string, std::size_t> numbers;
    for (std::size_t i = 0; i < curves.size(); ++i) {
        Curve& curve = curves[i];
        const std::size_t number = numbers
                                       .try_emplace(areAlike             ? ""
                                                    : figure.hasPanels() ? curve.name
                                                                         : std::to_string(i),
                                                    numbers.size())
                                       .first->second;
        curve.pen =
            figure.style != Figure::Style::Slide ? printPen(figure.hasBoxes() ? 0 : number, theme)
            : isCompared() || areAlike           ? theme.seriesPen(number)
            : curve.position < plotted->series.size() ? penOfSeries(theme, *plotted, curve.position)
                                                      : theme.totalPen();
        if (i < figure.colours.size() && figure.colours[i].isValid()) {
            curve.pen.setColor(figure.colours[i]);
        }
    }
}

TypedFigure FigureContent::withBoundTitles(TypedFigure typed) const {
    const auto bind = [](std::vector<std::string>& entries, const auto& usual, const auto& shown) {
        std::erase_if(entries, [&](const std::string& entry) {
            return !contains(entry, titleArrow) ||
                   std::ranges::count(usual, entry.substr(0, entry.find(titleArrow))) > 0;
        });
        for (std::size_t i = 0; i < usual.size(); ++i) {
            entries.insert(entries.end(), usual[i] == shown[i] ? 0 : 1,
                           usual[i] + titleArrow + shown[i]);
        }
    };
    bind(typed["row-title"], m_usualRowTitles, rowTitles);
    bind(typed["column-title"], m_usualColumnTitles, columnTitles);
    return typed;
}

std::vector<const Curve*> FigureContent::curvesIn(std::size_t row, std::size_t column) const {
    std::vector<const Curve*> found;
    for (const Curve& curve : curves) {
        found.insert(found.end(), curve.row == row && curve.column == column ? 1 : 0, &curve);
    }
    return found;
}

bool FigureContent::hasOneCurveInEachPanel() const {
    return std::ranges::all_of(curves, [this](const Curve& curve) {
        return curvesIn(curve.row, curve.column).size() == 1;
    });
}

Tally FigureContent::tallyOf(const Curve& curve) const {
    Tally tally = curve.position < plotted->series.size() ? plotted->series[curve.position].tally
                                                          : plotted->total();
    tally.unknown.flags |=
        !isCompared() && runs.front().mayLackWorstSample() ? UnknownFields::Maximum : 0U;
    return tally;
}

PictureSize FigureContent::size() const {
    const auto rows = static_cast<int>(
        figure.hasBoxes() ? std::max(curves.size() / columnTitles.size() / 6, rowTitles.size())
                          : rowTitles.size());
    return figure.size(rows, static_cast<int>(columnTitles.size()));
}

} // namespace latlab::app
