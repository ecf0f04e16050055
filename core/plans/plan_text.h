// The results of test plans in words and plain tables.
#pragma once

#include "core/experiment/qualification.h"
#include "core/experiment/qualification_store.h"
#include "core/text/run_text.h"

namespace latlab {

/// "passed", "failed" or "no verdict".
const char* passText(Verdict verdict);
/// "Plan 3 · its name · its targets · when · passed".
std::string planRunTitle(const PlanRun& run);
/// The verdict, and the first reason against a pass.
std::string planConclusion(const PlanRun& run);

/// "timer for 10 min under memory".
std::string stepText(const PlanStep& step);
/// "deadline 100 µs, p99 50 µs".
std::string limitsText(const PlanStep& step);

/// A check or a step on one target.
struct ResultRow {
    std::size_t result = 0;
    std::string name;
    std::size_t step = 0; ///< From 1, or zero for a check.
    Verdict verdict = Verdict::None;
    const Trial* attempt = nullptr;
    std::vector<std::string> sentences{}; ///< Those that decide come first.
    bool isRunning = false;
};
/// They point into the results.
std::vector<ResultRow> resultRowsOf(const PlanRun& run);
/// The titles, and a line for each row.
TextTable resultsTable(const PlanRun& run, std::span<const ResultRow> rows);

/// One step's result at one time.
struct HistoryPoint {
    std::int64_t planRun = 0;
    std::string startedAt;
    Trial attempt;
    Verdict verdict = Verdict::None;
    bool isAccepted = false;

    [[nodiscard]] bool isChange() const { return attempt.change && attempt.change->isChange(); }
};
inline constexpr std::size_t maxHistory = 200;
/// Leaves out the results in which the step did not run to its end.
std::vector<HistoryPoint> historyOfStep(std::span<const Experiment> results,
                                        const std::string& step);

/// How the point's run differed from the one before: the titles, and a row for each thing.
TextTable whatDifferedAt(const HistoryPoint& point, RunReader store);

} // namespace latlab
