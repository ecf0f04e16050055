#include "app/figures/experiment_export.h"

#include "agent/common/util/text.h"
#include "app/figures/legend.h"
#include "app/figures/paragraph.h"
#include "app/figures/report_pages.h"
#include "app/plots/effects_chart.h"
#include "app/plots/histogram_grid.h"
#include "core/experiment/experiment_data.h"
#include "core/experiment/guide_data.h"
#include "core/plans/plan_data.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

namespace latlab::app {
namespace {

constexpr int experimentWidth = 1136;

Drawing gridDrawing(const GridContent& content, const Theme& theme, int height = 520) {
    const int rows = std::max(content.rows(), 1);
    const int each = std::clamp(height / rows, 130, 400);
    const auto paint = [content, theme, each](QCPPainter& painter, const QRect& area) {
        beginSheet(painter, area, theme.card);
        const int width = area.width() / content.columns();
        for (int i = 0; i < std::ssize(content.cells()); ++i) {
            const QRect tile(area.left() + i % content.columns() * width,
                             area.top() + i / content.columns() * each, width, each);
            const int title = Paragraph(content.cells()[i].label, sheetFont(14, true), width - 8, 1)
                                  .paint(painter, tile.left(), tile.top(), theme.text);
            HistogramPlot plot;
            content.fill(plot, i);
            painter.setFont(sheetFont(content.columns() > 1 ? 11 : 14));
            plot.paintForExport(painter, tile.adjusted(0, title, 0, -4), theme);
        }
    };
    return {{experimentWidth, rows * each}, paint};
}

Drawing effectsDrawing(const Experiment& experiment, const Theme& theme) {
    const EffectsPicture picture(experiment);
    const auto paint = [picture, theme](QCPPainter& painter, const QRect& area) {
        beginSheet(painter, area, theme.card);
        painter.setFont(sheetFont(17));
        picture.paint(painter, area, theme);
    };
    return {{experimentWidth, picture.heightWith(QFontMetrics(sheetFont(17)))}, paint};
}

/// Adds the experiment's name and conclusion above the plot, and its conditions below.
Drawing captioned(const Drawing& plot, const Experiment& experiment, const std::string& legend,
                  const Theme& theme) {
    auto warnings = transformed(warningsOf(experiment), &Warning::message);
    const Paragraph title(experiment.plan.name, sheetFont(27, true), experimentWidth, 2);
    const Paragraph conclusion(conclusionText(experiment), sheetFont(16), experimentWidth, 4);
    const Paragraph caution(join(warnings, " "), sheetFont(13), experimentWidth, 4);
    const Paragraph footer(legend + ' ' + setUpText(experiment), sheetFont(13), experimentWidth, 3);
    const auto paint = [=](QCPPainter& painter, const QRect& area) {
        constexpr int left = 32;
        beginSheet(painter, area, theme.card);
        int top = 24 + title.paint(painter, left, 22, theme.text);
        top += conclusion.paint(painter, left, top, theme.text) + 14;
        plot.paint(painter, {{left, top}, plot.size});
        top += plot.size.height() + 8;
        top += caution.paint(painter, left, top,
                             theme.dark ? theme.caution : theme.caution.darker(120));
        footer.paint(painter, left, top, theme.muted);
    };
    return {{experimentWidth + 64, title.height() + conclusion.height() + plot.size.height() +
                                       caution.height() + footer.height() + 66},
            paint};
}

/// The guide's baseline and its confirming run, in one plot.
Drawing beforeAndAfter(const Experiment& guide, const Theme& theme) {
    auto run = std::make_shared<Run>();
    run->state = RunState::Finished;
    run->deadline = parseDeadline(guide.plan.base.deadline);
    std::vector<LegendItem> items;
    for (const Cell& cell : cellsOf(guide)) {
        items.push_back({{cell.label, roughCount(cell.total.moments.samples) + " samples"},
                         theme.seriesPen(items.size())});
        run->series.push_back({{{}, cell.label, cell.quantity, std::nullopt, {}}, cell.total});
    }
    const auto paint = [run, items, theme](QCPPainter& painter, const QRect& area) {
        beginSheet(painter, area, theme.card);
        const ShortLegend legend(items, sheetFont(15), area.width() - 90, false);
        legend.paint(painter, area.topLeft() + QPoint(90, 0), theme);
        HistogramPlot plot;
        plot.setPlotStyle({.compared = true, .normalised = true});
        plot.showRun(run, {run->series.size()});
        plot.paintForExport(painter, area.adjusted(0, legend.size().height() + 4, 0, 0), theme);
    };
    return {{experimentWidth, 400}, paint};
}

std::vector<Drawing> reportDrawings(const Experiment& experiment, const Theme& theme) {
    if (!experiment.plan.isGuide()) {
        return {effectsDrawing(experiment, theme), gridDrawing(GridContent(experiment), theme)};
    }
    std::vector plots{beforeAndAfter(experiment, theme)};
    for (const GuideStep step : guideSteps) {
        if (const StepResult result = resultOf(experiment, step); result.trialsDone > 0) {
            plots.push_back(gridDrawing(GridContent(experiment, result), theme,
                                        result.switched.empty() ? 200 : 360));
        }
    }
    return plots;
}

} // namespace

void requireExperimentFormat(const ExportFormatInfo& format) {
    if (format.format > ExportFormat::Json) {
        throw usageFailure("cannot-export",
                           std::string("An experiment cannot be exported as ") + format.name + ".",
                           "Use png, svg, pdf, html, report-pdf, csv or json, or export its runs.");
    }
}

std::string exportExperiment(const Experiment& experiment, ExportFormat format, ExperimentPlot plot,
                             bool dark, const ReportCover& cover) {
    const Theme theme = Theme::forExport(dark && isPicture(format));
    if (isPicture(format)) {
        const Drawing sheet =
            plot == ExperimentPlot::Effects
                ? captioned(effectsDrawing(experiment, theme), experiment,
                            methodText(experiment.plan), theme)
                : captioned(gridDrawing(GridContent(experiment), theme), experiment,
                            "Each histogram has all the trials of its combination.", theme);
        return preparePicture(sheet, format, {QSizeF(sheet.size) / 90}, experiment.plan.name)();
    }
    if (!isReport(format)) {
        return format == ExportFormat::Csv ? csvOf(experiment)
                                           : dumped(toJson(experiment), 2) + '\n';
    }
    const std::vector<Drawing> plots = reportDrawings(experiment, theme);
    const auto html = [&](const std::vector<std::string>& markup) {
        return experiment.plan.isGuide() ? guideReportHtml(experiment, markup, cover)
                                         : reportHtml(experiment, markup);
    };
    return format == ExportFormat::Html ? html(inlineSvgs(plots)) : ReportPages(plots, html).pdf();
}

std::string exportPlanReport(PlanRun run, ExportFormat format, const ReportCover& cover) {
    std::ranges::stable_partition(run.results, [verdict = run.verdict()](const Experiment& result) {
        return verdictOfAll(demandsOfResult(result)) ==
               verdict; // the first page shows one of these
    });
    const auto plots = transformed(run.results, [](const Experiment& result) {
        return gridDrawing(GridContent(result), Theme::forExport(false), 400);
    });
    const auto html = [&](const std::vector<std::string>& markup) {
        return planReportHtml(run, markup, cover);
    };
    return format == ExportFormat::Html ? html(inlineSvgs(plots)) : ReportPages(plots, html).pdf();
}

} // namespace latlab::app
