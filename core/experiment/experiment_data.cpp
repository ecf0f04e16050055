#include "core/experiment/experiment_data.h"

#include "agent/common/util/text.h"
#include "core/experiment/experiment_text.h"
#include "core/experiment/guide_data.h"
#include "core/experiment/search.h"
#include "core/experiment/worst_load.h"
#include "core/export/data.h"
#include "core/export/html_page.h"
#include "core/text/run_json.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

Json withLevels(Json json, const ExperimentPlan& plan, const Levels& levels) {
    json["levels"] = Json::object();
    for (std::size_t i = 0; i < plan.factors.size(); ++i) {
        json["levels"][plan.factors[i].key] = plan.factors[i].levels.at(levels.at(i));
    }
    return json;
}

Json effectObject(const Effect& effect) {
    const Estimate& estimate = effect.estimate;
    return {{"key", effect.key},
            {"from", effect.from},
            {"to", effect.to},
            {"conclusion", conclusionName(estimate.conclusion())},
            {"ratio", estimate.rounds > 0 ? Json(estimate.ratio) : Json()},
            {"low", estimate.interval ? Json(estimate.interval->low) : Json()},
            {"high", estimate.interval ? Json(estimate.interval->high) : Json()},
            {"rounds", estimate.rounds},
            {"too_few_rounds", !estimate.interval}};
}

Json tuningObject(const Experiment& search) {
    const Trial* confirmed = confirmation(search);
    Json leads = Json::array();
    if (const Trial* traced = tracedTrial(search)) {
        for (const Lead& lead : traced->leads) {
            leads.push_back({{"run", traced->run},
                             {"sentence", lead.sentence},
                             {"check", lead.check.empty() ? Json() : Json(lead.check)}});
        }
    }
    Json json = {{"fixes", Json::array()},
                 {"run", Json()},
                 {"causes", leads},
                 {"left_out", search.plan.leftOut},
                 {"budget_ns", search.plan.budget.count()}};
    addVerdictKeys(judgementOfSearch(search), json);
    if (confirmed != nullptr) {
        json["fixes"] = chosenFixes(search);
        json["run"] = confirmed->run;
    }
    return json;
}

} // namespace

Json toJson(const ExperimentSummary& summary) {
    return {{"id", summary.id},
            {"name", summary.name},
            {"started_at", summary.startedAt},
            {"state", stateName(summary.state)},
            {"trial_count", summary.trials}};
}

Json toJson(const Experiment& experiment) {
    const ExperimentPlan& plan = experiment.plan;
    const Json stored = Json::parse(planJson(plan));
    Json json = toJson(ExperimentSummary{experiment.id, plan.name, experiment.startedAt,
                                         experiment.state(), std::ssize(experiment.trials)});
    json.update({{"targets", plan.targets()},
                 {"factors", stored["factors"]},
                 {"figure", stored["figure"]},
                 {"rounds", plan.budget.count() > 0 ? Json() : Json(plan.rounds)},
                 {"command", experimentLine(plan)},
                 {"summary", conclusionText(experiment)},
                 {"warnings", toJson(warningsOf(experiment))},
                 {"tuning", plan.findsTuning() ? tuningObject(experiment) : Json()},
                 {"effects", transformed(effectsOf(experiment), effectObject)},
                 {"combinations", Json::array()},
                 {"trials", Json::array()}});
    if (plan.isGuide()) {
        json.update(guideKeys(experiment));
    }
    if (plan.seeksLoad) {
        json["worst_load"] = {{"loads", worstLoadsOf(experiment)},
                              {"left_out", plan.leftOut},
                              {"budget_ns", plan.budget.count()}};
    }
    for (const Cell& cell : cellsOf(experiment)) {
        json["combinations"].push_back(withLevels(statisticsObject(cell.total), plan, cell.levels));
        json["combinations"].back()["runs"] = cell.runs;
    }
    for (const Trial& trial : experiment.trials) {
        json["trials"].push_back(withLevels(statisticsObject(trial.total), plan, trial.levels));
        json["trials"].back().update({{"run", trial.run},
                                      {"round", trial.round},
                                      {"stage", nameIn(stageNames, trial.stage)}});
    }
    return json;
}

std::string csvOf(const Experiment& experiment) {
    const Json json = toJson(experiment);
    const std::vector<std::string> columns =
        split("stage round run samples missed_periods mean_ns p99_ns p999_ns max_ns "
              "max_is_lower_bound key from to ratio low high rounds conclusion",
              ' ');
    const auto cellOf = [](const Json& object, const std::string& key) {
        const Json value = object.value(key, Json());
        return value.is_null()     ? ""
               : value.is_string() ? textCell(value.get<std::string>())
                                   : dumped(value);
    };
    std::string csv = "record,";
    for (const Factor& factor : experiment.plan.factors) {
        csv += textCell(factor.key) + ',';
    }
    csv += join(columns, ",") + '\n';
    for (const std::string record : {"trial", "combination", "effect"}) {
        for (const Json& row : json[record + 's']) {
            csv += record;
            for (const Factor& factor : experiment.plan.factors) {
                csv += ',' + cellOf(row.value("levels", Json::object()), factor.key);
            }
            for (const std::string& column : columns) {
                csv += ',' + cellOf(row, column);
            }
            csv += '\n';
        }
    }
    return csv;
}

std::string reportHtml(const Experiment& experiment, const std::vector<std::string>& plots) {
    const ExperimentPlan& plan = experiment.plan;
    HtmlPage page(plan.name);
    page.element("p", setUpText(experiment) + " · " + stateName(experiment.state()),
                 R"( class="muted")");
    page.box("open", conclusionText(experiment));
    for (const std::string& remark : remarksOn(experiment)) {
        page.element("p", remark);
    }
    for (const Warning& warning : warningsOf(experiment)) {
        page.box("warning", warning.message);
    }
    for (const std::string& plot : plots) {
        page.markup("<p>" + plot + "</p>");
    }
    page.element("h2", "Statistics");
    page.table(cellsTable(cellsOf(experiment)), 1);
    page.element("h2", "Effects");
    page.table(effectsTable(plan, effectsOf(experiment)), 1);
    page.element("p", methodText(plan));
    page.element("h2", "To repeat it");
    page.box("code", experimentLine(plan));
    if (hasFoundTuning(experiment)) {
        page.element("h2", "To apply the tuning");
        page.box("code", tuningLine(experiment, "apply"));
    }
    page.element("h2", "Trials, in the order run");
    TextTable trials{{"Trial", "Kernel", "Run", plan.statisticWords()}};
    for (const Trial& trial : experiment.trials) {
        trials.push_back({trialText(plan, trial), trial.kernel, std::to_string(trial.run),
                          roundedTime(trial.statisticNs(plan.statistic))});
    }
    page.table(trials, 2);
    return page.finish();
}

} // namespace latlab
