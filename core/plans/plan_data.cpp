#include "core/plans/plan_data.h"

#include "agent/common/util/text.h"
#include "core/experiment/results.h"
#include "core/export/junit.h"
#include "core/model/finding_json.h"
#include "core/text/run_json.h"
#include "core/text/run_line.h"
#include "core/util/lists.h"
#include "core/util/wording.h"

#include <QString>
#include <set>

namespace latlab {
namespace {

Json verdictValue(Verdict verdict) {
    return verdict == Verdict::None ? Json() : Json(verdictName(verdict));
}

Json stepOutcomeObject(const StepOutcome& outcome) {
    const Trial* attempt = outcome.attempt;
    return {{"name", outcome.step->run.name},
            {"verdict", verdictValue(outcome.verdict())},
            {"attempts", outcome.attempts},
            {"run", attempt != nullptr ? Json(attempt->run) : Json()},
            {"total", attempt != nullptr ? statisticsObject(attempt->total) : Json()},
            {"regression", attempt != nullptr && attempt->gate ? toJson(*attempt->gate) : Json()},
            {"limits", transformed(outcome.demands, [](const Demand& demand) {
                 return Json{{"verdict", verdictValue(demand.verdict)}, {"summary", demand.text}};
             })}};
}

std::string kernelOfResult(const Experiment& result) {
    return result.trials.empty() ? "" : result.trials.front().kernel;
}

Json resultObject(const Experiment& result) {
    const Qualification& own = result.plan.qualification.value();
    return {{"target", result.plan.target},
            {"kernel", result.trials.empty() ? Json() : Json(kernelOfResult(result))},
            {"state", stateName(result.state())},
            {"verdict", verdictValue(verdictOfAll(demandsOfResult(result)))},
            {"checks", toJson(own.findings.value_or(std::vector<Finding>()))},
            {"steps", transformed(stepOutcomesOf(result), stepOutcomeObject)},
            {"warnings", toJson(warningsOf(result))},
            {"error", own.trouble ? errorObject(*own.trouble) : Json()}};
}

std::string measuredSentence(const RunRequest& request, const Trial& attempt) {
    std::string text = "Run " + std::to_string(attempt.run) + " has " +
                       counted(attempt.total.moments.samples, "sample");
    for (const char* name : {key::interval.name, key::policy.name, key::priority.name}) {
        if (const Settings& settings = request.plan.settings; settings.has(name)) {
            text += std::string(", ") + name + ' ' + valueText(settings.values.at(name));
        }
    }
    return text + '.';
}

FirstPage firstPageOfPlan(const PlanRun& run) {
    const TestPlan& plan = run.plan();
    FirstPage first{.title = plan.name,
                    .subject = planRunTitle(run),
                    .verdict = run.verdict(),
                    .conclusion = planConclusion(run)};
    first.requirement =
        listText(transformed(plan.steps,
                             [](const PlanStep& step) {
                                 return step.run.name + " (" +
                                        (limitsText(step).empty() ? "no fixed limit"
                                                                  : limitsText(step)) +
                                        ')';
                             }),
                 5) +
        (plan.gateTolerance ? ". No step may be over " + fixedText(*plan.gateTolerance * 100, 0) +
                                  "% worse than in the accepted result."
                            : "");
    std::optional<std::pair<double, std::string>> tightest;
    std::set<std::string> kernels;
    for (const Experiment& result : run.results) {
        const std::string target =
            run.results.size() > 1 ? " on " + displayName(result.plan.target) : "";
        kernels.insert(kernelOfResult(result));
        for (const StepOutcome& outcome : stepOutcomesOf(result)) {
            if (const Trial* attempt = outcome.attempt;
                attempt != nullptr && attempt->judgement.deadline && attempt->judgement.maxNs) {
                const double used = static_cast<double>(*attempt->judgement.maxNs) /
                                    static_cast<double>(attempt->judgement.deadline->count());
                tightest = std::max(tightest, std::optional(std::pair(
                                                  used, marginText(attempt->judgement) + ", in " +
                                                            outcome.step->run.name + target)));
            }
        }
        for (const Demand& demand : demandsOfResult(result)) {
            first.open.insert(first.open.end(), demand.verdict == Verdict::Met ? 0 : 1,
                              displayName(result.plan.target) + " · " + demand.text);
        }
    }
    for (const Warning& warning : warningsOf(run.results.front())) {
        first.open.push_back(warning.message);
    }
    first.open.emplace_back(
        "A pass holds for these lengths and loads. A rarer delay can still occur.");
    kernels.erase("");
    first.margin = tightest ? tightest->second : "Not known";
    first.measured =
        printable(join(transformed(plan.steps, stepText), "; "), 300) +
        (kernels.empty() ? "" : ". Kernel: " + listText({kernels.begin(), kernels.end()}, 3));
    first.changes = {"Nothing: a plan measures a target as it is."};
    return first;
}

} // namespace

Json toJson(const PlanRun& run) {
    return {{"id", run.id()},
            {"name", run.plan().name},
            {"started_at", run.results.front().startedAt},
            {"state", stateName(run.state())},
            {"verdict", verdictValue(run.verdict())},
            {"accepted", run.results.front().plan.qualification.value().acceptance > 0},
            {"summary", planConclusion(run)},
            {"targets", transformed(run.results, resultObject)}};
}

Json toJson(const HistoryPoint& point) {
    const Trial& attempt = point.attempt;
    return {{"id", point.planRun},
            {"started_at", point.startedAt},
            {"kernel", attempt.kernel},
            {"run", attempt.run},
            {"verdict", verdictValue(point.verdict)},
            {"accepted", point.isAccepted},
            {"total", statisticsObject(attempt.total)},
            {"changed", point.isChange()},
            {"regression", attempt.change ? toJson(*attempt.change) : Json()}};
}

std::string junitOfPlan(const PlanRun& run) {
    auto suites = transformed(run.results, [&](const Experiment& result) {
        const std::string target = displayName(result.plan.target);
        return JunitSuite{run.plan().name + " on " + target,
                          target,
                          result.startedAt,
                          {{"kernel", kernelOfResult(result)}}};
    });
    for (const ResultRow& row : resultRowsOf(run)) {
        JunitSuite& suite = suites.at(row.result);
        suite.cases.push_back({"latlab.plan." + suite.host, row.step == 0 ? "Checks" : row.name,
                               row.attempt == nullptr ? 0 : row.attempt->took.count(),
                               row.verdict == Verdict::Met      ? ""
                               : row.verdict == Verdict::Missed ? "failure"
                                                                : "error",
                               row.sentences.front(), join(row.sentences, "\n") + '\n'});
        for (const Warning& warning :
             row.attempt == nullptr ? std::vector<Warning>() : row.attempt->warnings) {
            suite.cases.back().output += "Warning: " + warning.message + '\n';
        }
    }
    return junitXml(run.plan().name, suites);
}

std::string planReportHtml(const PlanRun& run, const std::vector<std::string>& plots,
                           const ReportCover& cover) {
    const auto verdicts = transformed(run.results, [](const Experiment& result) {
        return verdictOfAll(demandsOfResult(result));
    });
    const std::string caption =
        QString::fromStdString("On " + displayName(run.results.front().plan.target) + ':')
            .toHtmlEscaped()
            .toStdString();
    HtmlPage page = beginReport(firstPageOfPlan(run), cover, caption + "</p><p>" + plots.at(0));
    const std::vector<ResultRow> rows = resultRowsOf(run);
    page.element("p", run.plan().about);
    page.table(resultsTable(run, rows), 3);
    for (std::size_t i = 0; i < run.results.size(); ++i) {
        const Experiment& result = run.results[i];
        page.element("h2", displayName(result.plan.target) + ": " + passText(verdicts[i]));
        page.element("p", kernelOfResult(result), R"( class="muted")");
        page.markup(i == 0 ? "" : "<p>" + plots.at(i) + "</p>");
        for (const Warning& warning : warningsOf(result)) {
            page.box("warning", warning.message);
        }
        for (const ResultRow& row : rows) {
            if (row.result != i) {
                continue;
            }
            page.element("h3", row.name + ": " + passText(row.verdict));
            for (const std::string& sentence : row.sentences) {
                page.element("p", sentence);
            }
            if (row.step > 0) {
                const RunRequest request =
                    result.plan.qualification.value().plan.steps.at(row.step - 1).run.request();
                page.element("p",
                             row.attempt == nullptr ? "" : measuredSentence(request, *row.attempt),
                             R"( class="muted")");
                page.box("code", runLine(request, result.plan.target));
            }
        }
    }
    return page.finish();
}

} // namespace latlab
