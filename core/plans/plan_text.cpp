#include "core/plans/plan_text.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/model/check_texts.h"
#include "core/text/comparison_text.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

std::vector<std::string> decidingFirst(std::vector<Demand> demands) {
    std::ranges::stable_sort(demands, {}, [](const Demand& demand) {
        return std::pair(demand.verdict != Verdict::Missed, demand.verdict == Verdict::Met);
    });
    return transformed(demands, &Demand::text);
}

std::string targetsText(const PlanRun& run) {
    return run.results.size() == 1 ? displayName(run.results.front().plan.target)
                                   : counted(run.results.size(), "target");
}

} // namespace

const char* passText(Verdict verdict) {
    return verdict == Verdict::Met      ? "passed"
           : verdict == Verdict::Missed ? "failed"
                                        : "no verdict";
}

std::string planRunTitle(const PlanRun& run) {
    return "Plan " + std::to_string(run.id()) + " · " + run.plan().name + " · " + targetsText(run) +
           " · " + localTime(run.results.front().startedAt) + " · " +
           (run.state() == ExperimentState::Finished || run.verdict() == Verdict::Missed
                ? passText(run.verdict())
                : stateName(run.state()));
}

std::string planConclusion(const PlanRun& run) {
    const Verdict verdict = run.verdict();
    const TestPlan& plan = run.plan();
    if (verdict == Verdict::Met) {
        return "Passed on " + targetsText(run) + ": " +
               (plan.checks.empty() ? "" : counted(plan.checks.size(), "check") + " and ") +
               counted(plan.steps.size(), "step") + '.';
    }
    if (verdict == Verdict::None && run.state() == ExperimentState::Running) {
        return "Nothing has failed so far.";
    }
    std::vector<const Experiment*> culprits;
    for (const Experiment& result : run.results) {
        culprits.insert(culprits.end(), verdictOfAll(demandsOfResult(result)) == verdict ? 1 : 0,
                        &result);
    }
    const Experiment& first = *culprits.at(0);
    const auto& trouble = first.plan.qualification.value().trouble;
    const std::vector<Demand> demands = demandsOfResult(first);
    return (verdict == Verdict::Missed ? "Failed on " : "No verdict on ") +
           listText(transformed(
                        culprits,
                        [](const Experiment* result) { return displayName(result->plan.target); }),
                    3) +
           ". " +
           (verdict == Verdict::None && trouble ? trouble->message
            : verdict == Verdict::None && !first.isFinished()
                ? "The plan was stopped before its end."
                : std::ranges::find(demands, verdict, &Demand::verdict)->text);
}

std::string stepText(const PlanStep& step) {
    const Preset& run = step.run;
    const auto names =
        transformed(run.loads, [](const std::string& load) { return split(load, ':').front(); });
    return run.test + " for " +
           (run.settings.contains("loops")
                ? run.settings.at("loops") + " loops"
                : exactTime(parseLength(fact(run.settings, "duration")))) +
           (names.empty()
                ? ", no load"
                : " under the " + fullList(names) + (names.size() > 1 ? " loads" : " load"));
}

std::string limitsText(const PlanStep& step) {
    std::vector<std::string> parts;
    if (!step.run.deadline.empty()) {
        parts.push_back("deadline " + step.run.deadline);
    }
    if (step.limits.misses > 0) {
        parts.push_back("misses " + grouped(step.limits.misses));
    }
    if (step.limits.max) {
        parts.push_back("max " + exactTime(*step.limits.max));
    }
    for (const auto& [oneIn, limit] : step.limits.percentiles) {
        parts.push_back(std::ranges::find(percentileNames, oneIn, &PercentileName::oneIn)->name +
                        (' ' + exactTime(limit)));
    }
    return join(parts, ", ");
}

std::vector<ResultRow> resultRowsOf(const PlanRun& run) {
    std::vector<ResultRow> rows;
    for (std::size_t i = 0; i < run.results.size(); ++i) {
        const Qualification& own = run.results[i].plan.qualification.value();
        if (const std::vector<Demand> checks = demandsOfChecks(own); !checks.empty()) {
            rows.push_back({i, counted(own.plan.checks.size(), "check"), 0, verdictOfAll(checks),
                            nullptr, decidingFirst(checks)});
        }
        std::size_t number = 0;
        bool isFirstOpen = true;
        for (const StepOutcome& outcome : stepOutcomesOf(run.results[i])) {
            ResultRow& row =
                rows.emplace_back(ResultRow{i, outcome.step->run.name, ++number, outcome.verdict(),
                                            outcome.attempt, decidingFirst(outcome.demands)});
            const bool isNext = !outcome.isDone && std::exchange(isFirstOpen, false);
            row.isRunning = isNext && run.results[i].running;
            if (row.isRunning) {
                row.sentences = {"The step is running."};
            } else if (isNext && own.trouble) {
                row.sentences.insert(row.sentences.begin(), own.trouble->message);
            }
            if (outcome.attempts > 1) {
                row.sentences.push_back("It was interrupted " +
                                        counted(outcome.attempts - 1, "time") + " before.");
            }
        }
    }
    return rows;
}

TextTable resultsTable(const PlanRun& run, std::span<const ResultRow> rows) {
    TextTable table{{"Target", "Step", "Result", "Run", "99%", "Maximum"}};
    for (const ResultRow& row : rows) {
        const Trial* attempt = row.attempt;
        table.push_back(
            {displayName(run.results.at(row.result).plan.target), row.name,
             row.isRunning                        ? "running"
             : row.step > 0 && attempt == nullptr ? "not run"
                                                  : passText(row.verdict),
             attempt == nullptr ? "" : std::to_string(attempt->run),
             attempt == nullptr ? "" : maximumText(percentile(attempt->evidence.tally, 100), false),
             attempt == nullptr ? ""
                                : maximumText(attempt->evidence.worstNs,
                                              attempt->total.unknown.has(UnknownFields::Maximum))});
    }
    return table;
}

std::vector<HistoryPoint> historyOfStep(std::span<const Experiment> results,
                                        const std::string& step) {
    std::vector<HistoryPoint> points;
    for (const Experiment& result : results) {
        const Qualification& own = result.plan.qualification.value();
        for (const StepOutcome& outcome : stepOutcomesOf(result)) {
            if (outcome.step->run.name == step && outcome.isDone &&
                outcome.attempt->evidence.worstNs) {
                points.push_back({own.planRun, result.startedAt, *outcome.attempt,
                                  outcome.verdict(), own.acceptance > 0});
            }
        }
    }
    return points;
}

TextTable whatDifferedAt(const HistoryPoint& point, RunReader store) {
    if (!point.attempt.change) {
        return {{"This is the first result."}};
    }
    try {
        std::array runs{
            store.loadRun(point.attempt.change->baselineRuns.at(0), RunReader::Detail::Statistics),
            store.loadRun(point.attempt.run, RunReader::Detail::Statistics)};
        prepareComparison(runs, {"Before", "Plan " + std::to_string(point.planRun)}, {});
        const TextTable table = differencesTable(runs);
        return table.size() > 1 ? table : TextTable{{"No difference was recorded."}};
    } catch (const Failure&) {
        return {{"The run before it was deleted."}};
    }
}

} // namespace latlab
