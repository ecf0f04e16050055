#include "core/experiment/guide_data.h"

#include "agent/common/util/enum_names.h"
#include "agent/common/util/text.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_text.h"
#include "core/experiment/search.h"
#include "core/export/html_page.h"
#include "core/text/run_json.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

Json cellObject(const Cell& cell) {
    if (cell.runs.empty()) {
        return {};
    }
    Json json = statisticsObject(cell.total);
    json["runs"] = cell.runs;
    return json;
}

Json stepObject(const Experiment& guide, GuideStep step) {
    const StepResult result = resultOf(guide, step);
    const Estimate& estimate = result.estimate;
    const bool isDone = result.choice == StepChoice::Apply && result.isMeasured();
    const char* state = result.choice == StepChoice::Skip                   ? "skipped"
                        : !isDone                                           ? "open"
                        : result.need == StepResult::Need::AlreadyRight     ? "already-right"
                        : result.need == StepResult::Need::NoChangePossible ? "no-change-possible"
                        : result.isInTuning()                               ? "applied"
                                                                            : "left-out";
    return {{"id", nameIn(stageNames, stageOf(step))},
            {"title", textsOf(step).title},
            {"state", state},
            {"found", foundLines(guide, result)},
            {"change", changeText(guide, result)},
            {"code", codeLines(guide, result)},
            {"before", cellObject(result.before)},
            {"after", cellObject(result.after)},
            {"conclusion", isDone ? Json(conclusionName(estimate.conclusion())) : Json()},
            {"ratio", estimate.rounds > 0 ? Json(estimate.ratio) : Json()},
            {"low", estimate.interval ? Json(estimate.interval->low) : Json()},
            {"high", estimate.interval ? Json(estimate.interval->high) : Json()},
            {"rounds", estimate.rounds},
            {"summary", stepConclusion(guide, result)}};
}

FirstPage firstPageOfGuide(const Experiment& guide) {
    const Judgement judgement = judgementOfSearch(guide);
    const Trial* confirmed = confirmation(guide);
    FirstPage first{.title = guide.plan.name,
                    .subject = setUpText(guide),
                    .conclusion = guideConclusion(guide),
                    .requirement = requirementText(requirementOf(guide.plan)),
                    .margin = marginText(judgement),
                    .measured = "There is no confirming run yet",
                    .open = transformed(judgement.reasons, &EvidenceGap::message)};
    first.verdict =
        judgement.verdict == Verdict::None ? std::nullopt : std::optional(judgement.verdict);
    if (confirmed != nullptr) {
        const auto loads = transformed(confirmed->loadsRun, &LoadPlan::name);
        first.measured = roughCount(confirmed->total.moments.samples) + " samples in " +
                         lengthOfTrial(guide, *confirmed) +
                         (loads.empty() ? ", with no load from the lab"
                                        : ", under the " + fullList(loads) +
                                              (loads.size() > 1 ? " loads" : " load"));
    }
    first.open.insert(first.open.end(), judgement.verdict == Verdict::Missed ? 1 : 0,
                      "The deadline is missed.");
    for (const GuideStep step : guideSteps) {
        if (const StepResult result = resultOf(guide, step); result.isInTuning()) {
            first.changes.push_back(changeText(guide, result));
        } else if (result.need != StepResult::Need::AlreadyRight) {
            first.open.push_back(std::string(textsOf(step).title) + ": " + outcomeText(result) +
                                 '.');
        }
    }
    if (first.changes.empty()) {
        first.changes.emplace_back("Nothing");
    } else {
        first.open.emplace_back(
            "The changes last only if they are built into the product. The next pages show how.");
    }
    std::ranges::transform(warningsOf(guide), std::back_inserter(first.open), &Warning::message);
    first.open.emplace_back("A run of hours under the product's own loads may find a worse case.");
    return first;
}

} // namespace

Json guideKeys(const Experiment& guide) {
    const auto runObject = [](const Trial* trial) {
        if (trial == nullptr) {
            return Json();
        }
        Json json = statisticsObject(trial->total);
        json["run"] = trial->run;
        addVerdictKeys(trial->judgement, json);
        return json;
    };
    Json json{
        {"requirement", Json::parse(requirementJson(requirementOf(guide.plan)))},
        {"baseline", runObject(baselineOf(guide))},
        {"steps", transformed(guideSteps, [&](GuideStep step) { return stepObject(guide, step); })},
        {"confirmation", runObject(confirmation(guide))}};
    addVerdictKeys(judgementOfSearch(guide), json);
    return json;
}

std::string guideReportHtml(const Experiment& guide, const std::vector<std::string>& plots,
                            const ReportCover& cover) {
    auto plot = plots.begin();
    HtmlPage page = beginReport(firstPageOfGuide(guide), cover, *plot++);
    page.element("p", guideConclusion(guide));
    for (const Warning& warning : warningsOf(guide)) {
        page.box("warning", warning.message);
    }
    page.table(cellsTable(cellsOf(guide)), 1);
    page.element("h2", "The tuning");
    for (const GuideStep step : guideSteps) {
        if (const StepResult result = resultOf(guide, step); result.isInTuning()) {
            page.element("p", changeText(guide, result));
        }
    }
    for (const std::string& remark : remarksOn(guide)) {
        page.element("p", remark);
    }
    page.element("h2", "The steps");
    page.table(stepsTable(guide), 3);
    page.element("p", methodText(guide.plan));
    for (const GuideStep step : guideSteps) {
        const StepResult result = resultOf(guide, step);
        page.element("h2", textsOf(step).title);
        page.element("p", textsOf(step).what, R"( class="muted")");
        for (const std::string& line : foundLines(guide, result)) {
            page.element("p", line);
        }
        if (result.need == StepResult::Need::Change) {
            page.element("p", "The change: " + changeText(guide, result));
        }
        page.box("open", stepConclusion(guide, result));
        if (result.trialsDone > 0) {
            page.markup("<p>" + *plot++ + "</p>");
        }
        if (const auto code = codeLines(guide, result); !code.empty()) {
            page.box("code", join(code, "\n"));
        }
    }
    page.element("h2", "To repeat it");
    page.box("code", guideLine(guide.plan));
    if (!confirmedFixes(guide).empty()) {
        page.element("p", "To apply the target's settings until it reboots:");
        page.box("code", tuningLine(guide, "apply"));
    }
    return page.finish();
}

} // namespace latlab
