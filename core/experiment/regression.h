// The regression gate: whether new runs are worse than a baseline. docs/ci.md has the method.
#pragma once

#include "agent/common/verdict/verdict.h"
#include "agent/common/wire/json.h"
#include "core/experiment/tail_statistic.h"
#include "core/store/run_reader.h"

namespace latlab {

inline constexpr double defaultTolerance = 0.1;
/// Reads "10%" as 0.1.
double parseTolerance(const std::string& text);

struct GateOptions {
    double tolerance = defaultTolerance;
    /// Without one, both the 99th percentile and the maximum are judged.
    std::optional<TailStatistic> statistic{};
};

struct Regression {
    enum class Outcome { Same, Better, Worse, Unclear, NotComparable };
    struct Ratio {
        double value = 1;
        double low = 1;
        double high = 1;
    };

    Outcome outcome = Outcome::NotComparable;
    std::string reason{}; ///< Why it is unclear, or cannot be compared.
    std::optional<Ratio> ratio{};
    TailStatistic statistic = TailStatistic::Max; ///< The one that decided.
    double tolerance = defaultTolerance;
    bool byRuns = false; ///< Otherwise the observations are blocks of time.
    std::vector<std::int64_t> baselineRuns{};
    std::vector<std::int64_t> newRuns{};

    /// The gate is met if the new runs are the same or better.
    [[nodiscard]] Verdict verdict() const;
    [[nodiscard]] bool isChange() const {
        return outcome == Outcome::Better || outcome == Outcome::Worse;
    }
    [[nodiscard]] std::string sentence(const std::string& baseline = "the baseline") const;
};

/// Each series' samples in the slices that start in the span.
using TalliesInSpan = std::function<std::vector<Tally>(const Run&, TimeSpan)>;
/// The runs need their timelines. The first `baselineCount` of them are the baseline.
Regression regressionOf(std::span<const Run> runs, std::size_t baselineCount,
                        const GateOptions& options, const TalliesInSpan& talliesOf);
Regression regressionOf(std::span<const Run> runs, std::size_t baselineCount,
                        const GateOptions& options, RunReader store);

Json toJson(const Regression& regression);
Regression regressionFrom(const Json& json);

} // namespace latlab
