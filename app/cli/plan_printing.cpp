#include "app/cli/plan_printing.h"

#include "agent/common/util/text.h"
#include "app/cli/terminal.h"
#include "core/experiment/results.h"
#include "core/util/wording.h"

#include <set>

namespace latlab::cli {

std::string planRunText(const PlanRun& run) {
    const std::vector<ResultRow> rows = resultRowsOf(run);
    std::string text = planRunTitle(run) + "\n\n" + tableText(resultsTable(run, rows), 3);
    for (const ResultRow& row : rows) {
        if (row.step == 0 || row.attempt != nullptr || row.sentences.size() > 1) {
            text +=
                '\n' +
                (run.results.size() > 1 ? displayName(run.results[row.result].plan.target) + " · "
                                        : "") +
                row.name + ":\n";
            for (const std::string& sentence : row.sentences) {
                text += wrapped(sentence, 2);
            }
        }
    }
    std::set<std::string> said;
    for (const Experiment& result : run.results) {
        for (const Warning& warning : warningsOf(result)) {
            text += said.insert(warning.message).second
                        ? "\nWarning " + warning.id + ":\n" + wrapped(warning.message, 2)
                        : "";
        }
    }
    return text + '\n' + wrapped(planConclusion(run), 0);
}

std::string planOutline(const ExperimentPlan& plan) {
    const TestPlan& own = plan.qualification.value().plan;
    TextTable table{{"Step", "Run", "Limits"}};
    for (const PlanStep& step : own.steps) {
        table.push_back({step.run.name, stepText(step), limitsText(step)});
    }
    return own.name + " on " + displayName(plan.target) + ": about " +
           roughLength(plan.expectedTime().count()) + ".\n" +
           (own.checks.empty() ? "" : wrapped("Checks: " + join(own.checks, ", ") + '.', 0)) +
           tableText(table, 3);
}

} // namespace latlab::cli
