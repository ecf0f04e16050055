#include "app/pages/guide/stage_view.h"

#include "agent/common/util/text.h"
#include "app/plots/histogram_grid.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"

namespace latlab::app {

StageView::StageView() : m_grid(new HistogramGrid), m_plots(makeCard(6, 0, {m_grid})) {
    m_sentence->setFont(scaledFont(font(), 1.1));
    const auto part = [](const char* title, BoxItems items) {
        auto* column = makeColumn(nullptr, 0, 4, {makeLabel(title, "section")});
        addItems(column, items);
        column->addStretch();
        return column;
    };
    makeRow(m_stepCard, {12, 4, 12, 8}, 18,
            {{part("What it is", {m_what}), 3},
             {part("Found on this target", {m_found}), 4},
             {part("The change, for your product", {m_change, m_code}), 5}});
    makeColumn(m_summaryCard, 8, 6, {m_table, m_remarks, Stretch{}});
    makeScrollingColumn(m_details, {m_stepCard, m_summaryCard});
    m_details->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    auto* head = makeRow(nullptr, 0, 8, {{m_sentence, 1}, {m_fold, 0, Qt::AlignTop}});
    makeColumn(this, 0, 6, {head, m_warnings, {m_plots, 3}, {m_details, 1}});
    connect(m_fold, &QPushButton::clicked, this, [this](bool open) { m_wantsDetails = open; });
}

void StageView::resizeEvent(QResizeEvent* /*event*/) {
    const bool isRoomy = height() > 44 * fontMetrics().height();
    m_fold->setChecked(m_plots->isHidden() || m_wantsDetails.value_or(isRoomy));
    static_cast<QBoxLayout*>(layout())->setStretchFactor(m_details, isRoomy ? 1 : 3);
}

void StageView::showStage(const Experiment& guide, Trial::Stage stage, const Trial* live) {
    const std::optional<GuideStep> step = stepOf(stage);
    live = live != nullptr && live->stage == stage ? live : nullptr;
    m_stepCard->setVisible(step.has_value());
    m_summaryCard->setVisible(!step);
    step ? showStep(guide, *step, live) : showRuns(guide, stage, live);
    // The warning about a virtual machine holds for every stage, but gives way to the plots.
    std::vector<Warning> warnings = warningsOf(guide);
    std::erase_if(warnings, [&](const Warning& warning) {
        return warning.id == "virtual-machine" ? height() < 52 * fontMetrics().height()
                                               : stage != Trial::Stage::Confirm;
    });
    m_warnings->showWarnings(warnings);
}

void StageView::showStep(const Experiment& guide, GuideStep step, const Trial* live) {
    StepResult result = resultOf(guide, step);
    const bool isDecided = result.choice == StepChoice::Skip || result.isMeasured();
    m_sentence->setText(qs(isDecided ? stepConclusion(guide, result)
                           : result.trialsDone > 0 || live != nullptr ? textsOf(step).what
                                                                      : textsOf(step).title));
    setRole(m_sentence,
            !isDecided || !result.isInTuning() || result.estimate.conclusion() != Conclusion::Better
                ? ""
                : "good");
    m_what->setText(textsOf(step).what);
    m_found->setText(qs("• " + join(foundLines(guide, result), "\n• ")));
    m_change->setText(qs(changeText(guide, result)));
    m_code->showLines(codeLines(guide, result));
    if (live != nullptr) {
        (result.isAfter(*live) && !result.switched.empty() ? result.after : result.before)
            .add(*live);
    }
    showPlots(GridContent(guide, result), result.trialsDone > 0 || live != nullptr);
}

void StageView::showRuns(const Experiment& guide, Trial::Stage stage, const Trial* live) {
    const bool isBaseline = stage == Trial::Stage::Baseline;
    std::vector<Cell> cells = cellsOf(guide);
    cells.resize(std::min<std::size_t>(cells.size(), isBaseline ? 1 : 2));
    if (live != nullptr) {
        cells.emplace_back(Cell{.label = isBaseline ? "Untuned" : "Tuned"}).add(*live);
    }
    for (Cell& cell : cells) {
        cell.label += guide.plan.guide.value().followsProgram
                          ? ": the response time of your loop, under your loads"
                          : ": wake-up latency at your period, under your loads";
    }
    const Trial* finished = isBaseline ? baselineOf(guide) : confirmation(guide);
    const Trial* traced = isBaseline ? nullptr : tracedTrial(guide);
    m_sentence->setText(qs(
        isBaseline ? (finished == nullptr ? baselineText(guide.plan) : baselineConclusion(guide))
        : live != nullptr
            ? "The confirming run has the whole tuning, your period and your loads."
            : guideConclusion(guide) + (traced == nullptr || traced->stage != Trial::Stage::Trace ||
                                                traced->leads.empty()
                                            ? ""
                                            : " In a separate, traced run, the worst spike was " +
                                                  traced->leads.front().sentence)));
    const Verdict verdict =
        finished == nullptr || isBaseline ? Verdict::None : finished->judgement.verdict;
    setRole(m_sentence, verdict == Verdict::Met ? "good" : verdict == Verdict::Missed ? "bad" : "");
    m_table->showTable(stepsTable(guide));
    m_table->setFixedHeight(m_table->heightForRows(guideStepCount));
    std::vector<std::string> remarks =
        isBaseline ? std::vector<std::string>{baselineText(guide.plan)} : remarksOn(guide);
    for (const Warning& warning : warningsOf(guide)) {
        remarks.push_back(warning.message);
    }
    m_remarks->setText(qs(join(remarks, "\n")));
    showPlots(GridContent(cells, parseDeadline(guide.plan.base.deadline)),
              finished != nullptr || live != nullptr);
}

void StageView::showPlots(const GridContent& content, bool hasSamples) {
    m_plots->setVisible(hasSamples);
    m_fold->setVisible(hasSamples);
    resizeEvent(nullptr);
    if (hasSamples) {
        m_grid->showCells(content);
    }
}

} // namespace latlab::app
