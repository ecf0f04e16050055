#include "core/experiment/regression.h"

#include "agent/common/util/text.h"
#include "core/analysis/comparability.h"
#include "core/analysis/comparison.h"
#include "core/experiment/estimate.h"
#include "core/util/lists.h"

#include <cmath>
#include <numeric>

namespace latlab {
namespace {

using GateOutcome = Regression::Outcome;

constexpr std::array gateOutcomeNames{"same", "better", "worse", "unclear", "not-comparable"};
constexpr double blocksPerRun = 20;
constexpr std::size_t fewestBlocks = 5;
/// The gate is met only if the confidence interval rules out this ratio.
constexpr double ratioToRuleOut = 2;

/// For one side and one statistic: each run's logarithms, block by block.
using RunLogs = std::vector<std::vector<double>>;

double averageOf(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sum of the products of the deviations that are `lag` apart.
double productsOf(std::span<const double> values, std::size_t lag) {
    const double mean = averageOf(values);
    double sum = 0;
    for (std::size_t i = lag; i < values.size(); ++i) {
        sum += (values[i] - mean) * (values[i - lag] - mean);
    }
    return sum;
}

std::vector<double> allBlocksOf(const RunLogs& side) {
    std::vector<double> all;
    for (const std::vector<double>& run : side) {
        all.insert(all.end(), run.begin(), run.end());
    }
    return all;
}

struct Spread {
    double difference = 0;
    double variance = 0;
    double degrees = 0;
};

/// Welch's test. Blocks that resemble their neighbours, in a burst or a drift, count as fewer.
Spread spreadOfBlocks(const std::array<RunLogs, 2>& sides) {
    Spread spread;
    double weights = 0;
    for (const RunLogs& side : sides) {
        const std::vector<double> blocks = allBlocksOf(side);
        const auto count = static_cast<double>(blocks.size());
        const double squares = productsOf(blocks, 0) + 1e-12;
        // The usual estimate of the correlation is too low by about 1 / count.
        const double correlation =
            std::clamp(productsOf(blocks, 1) / squares + 1 / count, 0.0, 0.8);
        const double independent = std::max(count * (1 - correlation) / (1 + correlation), 2.0);
        const double variance = squares / (count - 1) / independent;
        spread.difference = averageOf(blocks) - spread.difference;
        spread.variance += variance;
        weights += variance * variance / (independent - 1);
    }
    spread.degrees = std::max(spread.variance * spread.variance / weights, 2.0);
    return spread;
}

/// The variance is pooled, so that one side may be a single run.
Spread spreadOfRuns(const std::array<RunLogs, 2>& sides) {
    Spread spread;
    double squares = 0;
    double inverseCounts = 0;
    for (const RunLogs& side : sides) {
        const std::vector<double> means = transformed(side, averageOf);
        spread.difference = averageOf(means) - spread.difference;
        spread.degrees += static_cast<double>(means.size()) - 1;
        squares += productsOf(means, 0);
        inverseCounts += 1 / static_cast<double>(means.size());
    }
    spread.variance = squares / spread.degrees * inverseCounts;
    return spread;
}

void concludeGate(Regression& result, const std::array<RunLogs, 2>& sides, std::size_t statistics) {
    const Spread spread = result.byRuns ? spreadOfRuns(sides) : spreadOfBlocks(sides);
    const double reach = studentLimit(0.05 / static_cast<double>(statistics),
                                      static_cast<std::size_t>(spread.degrees)) *
                             std::sqrt(spread.variance) +
                         bucketWidth;
    const Regression::Ratio ratio{std::exp(spread.difference), std::exp(spread.difference - reach),
                                  std::exp(spread.difference + reach)};
    const std::vector<double> before = allBlocksOf(sides[0]);
    const double deviation = std::sqrt(productsOf(before, 0) / static_cast<double>(before.size()));
    const double limit = std::max(ratioToRuleOut, 1 + 2 * result.tolerance);
    const double outlier = std::ranges::max(allBlocksOf(sides[1])) - std::ranges::max(before);
    result.ratio = ratio;
    result.outcome = GateOutcome::Unclear;
    if (ratio.low > 1 + result.tolerance) {
        result.outcome = GateOutcome::Worse;
    } else if (ratio.high >= limit) {
        result.reason = "The runs vary too much to exclude a latency " + ratioText(limit) +
                        " as high. Measure for longer.";
    } else if (outlier > std::max(std::log(limit), 4 * deviation)) {
        result.reason =
            "A rare spike in the new runs is " + ratioText(std::exp(outlier)) +
            " the baseline's worst. Longer runs on both sides can show whether it is new.";
    } else {
        result.outcome =
            ratio.high * (1 + result.tolerance) < 1 ? GateOutcome::Better : GateOutcome::Same;
    }
}

/// The chosen series, or else all that a deadline would cover.
Tally gatedTally(const Run& run, const std::string& chosen, const std::vector<Tally>& tallies) {
    const RunEvidence evidence = run.evidence();
    Tally sum;
    for (std::size_t i = 0; i < std::min(run.series.size(), tallies.size()); ++i) {
        if (evidence.isJudged(evidence.series[i]) &&
            (chosen.empty() || run.series[i].info.name == chosen)) {
            sum.merge(tallies[i]);
        }
    }
    return sum;
}

std::uint64_t samplesForGate(TailStatistic statistic) {
    return statistic == TailStatistic::P999 ? 1500 : 150;
}

struct GatedRun {
    const Run& run;
    std::string series;
    Tally total;
};

/// The same for all runs, since a longer block has a higher maximum. It is made of whole slices.
std::int64_t blockLengthNs(std::span<const GatedRun> runs, std::uint64_t samples) {
    double sliceNs = 0;
    double shortestNs = INFINITY;
    double neededNs = 0;
    for (const auto& [run, series, total] : runs) {
        const auto lengthNs = static_cast<double>(run.lengthNs());
        const auto widthNs = static_cast<double>(sliceWidthNs(run.elapsedNs));
        auto widths = transformed(run.series.front().timeline, [](const TimelinePoint& point) {
            return point.endNs - point.startNs;
        });
        std::ranges::sort(widths);
        const double usualNs = widths.empty() ? 0 : static_cast<double>(widths[widths.size() / 2]);
        sliceNs = std::max({sliceNs, widthNs, std::round(usualNs / widthNs) * widthNs});
        shortestNs = std::min(shortestNs, lengthNs);
        if (!run.plan.traits().spins) {
            neededNs = std::max(neededNs, lengthNs * static_cast<double>(samples) /
                                              static_cast<double>(std::max<std::uint64_t>(
                                                  total.moments.samples, 1)));
        }
    }
    return std::llround(
        std::min(sliceNs * std::max({1.0, std::round(shortestNs / blocksPerRun / sliceNs),
                                     std::ceil(neededNs / sliceNs)}),
                 1e18));
}

/// For each statistic, the logarithms of the run's blocks. The last block takes the remainder.
RunLogs logsOfBlocks(const GatedRun& gated, std::int64_t blockNs,
                     std::span<const TailStatistic> statistics, const TalliesInSpan& talliesOf) {
    const Run& run = gated.run;
    const std::int64_t count = blockNs == 0 ? 1 : (run.lengthNs() + blockNs / 10) / blockNs;
    RunLogs logs(statistics.size());
    for (std::int64_t block = 0; block < count; ++block) {
        const Tally tally =
            blockNs == 0
                ? gated.total
                : gatedTally(
                      run, gated.series,
                      talliesOf(run, {block * blockNs,
                                      block + 1 == count ? INT64_MAX : (block + 1) * blockNs}));
        // A block can be empty after a stall, whose sample is in another block.
        for (std::size_t i = 0;
             i < statistics.size() && (tally.moments.samples > 0 || run.plan.traits().spins); ++i) {
            logs[i].push_back(
                std::log(tailNsOf(tally, statistics[i], run.plan.settings.nsOf(key::threshold))));
        }
    }
    return logs;
}

/// A run always passes against itself. Two of its series may be compared.
const Run* runOnBothSides(std::span<const Run> runs, std::size_t baselineCount) {
    for (const Run& run : runs.first(baselineCount)) {
        if (std::ranges::any_of(runs.subspan(baselineCount), [&](const Run& other) {
                return other.id == run.id && other.compared.series == run.compared.series;
            })) {
            return &run;
        }
    }
    return nullptr;
}

/// Returns why the runs are too short, or empty text.
std::string whyTooShort(const std::array<RunLogs, 2>& sides, bool byRuns, bool hasBlocks) {
    if (!hasBlocks && !byRuns) {
        return "An imported run has no blocks of time, so the two sides need four runs or more in "
               "all.";
    }
    const auto isShort = [&](const RunLogs& side) {
        return std::ranges::any_of(side, &std::vector<double>::empty) ||
               (!byRuns && allBlocksOf(side).size() < fewestBlocks);
    };
    return std::ranges::any_of(sides, isShort)
               ? "The runs are too short: each side needs five blocks of time, with 150 samples in "
                 "each (1,500 for the 99.9th percentile)."
               : "";
}

} // namespace

double parseTolerance(const std::string& text) {
    bool isNumber = false;
    const QString typed = QString::fromStdString(text).trimmed();
    const double percent =
        typed.chopped(typed.endsWith('%') ? 1 : 0).replace(',', '.').toDouble(&isNumber);
    if (!isNumber || !typed.endsWith('%') || std::isnan(percent) || percent < 0 || percent > 1000) {
        throw settingFailure(inQuotes(text) + " is not a tolerance.",
                             "Give a percentage from 0% to 1000%, such as 10%.");
    }
    return percent / 100;
}

Regression regressionOf(std::span<const Run> runs, std::size_t baselineCount,
                        const GateOptions& options, const TalliesInSpan& talliesOf) {
    Regression result{.reason = whyNotComparable(runs),
                      .tolerance = options.tolerance,
                      .baselineRuns = transformed(runs.first(baselineCount), &Run::id),
                      .newRuns = transformed(runs.subspan(baselineCount), &Run::id)};
    if (const Run* run = runOnBothSides(runs, baselineCount)) {
        result.reason = "Run " + std::to_string(run->id) + " is on both sides.";
    }
    if (!result.reason.empty()) {
        return result;
    }
    const std::string thread = comparedThread(runs);
    std::vector<GatedRun> gated;
    for (const Run& run : runs) {
        const std::string series = run.compared.series.empty() ? thread : run.compared.series;
        gated.push_back(
            {run, series, gatedTally(run, series, transformed(run.series, &Series::tally))});
    }
    const bool hasBlocks = runs.front().hasTimeline();
    const auto [fewest, most] = std::ranges::minmax(
        transformed(gated, [](const GatedRun& one) { return one.total.moments.samples; }));
    const bool hasLikeMaxima =
        hasBlocks || runs.front().plan.traits().spins || most <= fewest + fewest / 4;
    std::vector<TailStatistic> statistics{TailStatistic::P99, TailStatistic::Max};
    if (options.statistic || runs.front().plan.traits().spins) {
        statistics = {options.statistic.value_or(TailStatistic::Max)};
    }
    if (!hasLikeMaxima && statistics.back() == TailStatistic::Max) {
        result.reason = "The imported runs differ in length, so their maxima cannot be compared. "
                        "Choose a percentile.";
        return result;
    }
    const std::int64_t blockNs =
        hasBlocks ? blockLengthNs(gated, samplesForGate(statistics.front())) : 0;
    std::vector<std::array<RunLogs, 2>> logs(statistics.size());
    for (std::size_t position = 0; position < runs.size(); ++position) {
        const RunLogs own = logsOfBlocks(gated[position], blockNs, statistics, talliesOf);
        for (std::size_t i = 0; i < statistics.size(); ++i) {
            logs[i].at(position < baselineCount ? 0 : 1).push_back(own[i]);
        }
    }
    result.byRuns = runs.size() >= (hasBlocks ? 5 : 4);
    result.outcome = GateOutcome::Unclear;
    result.reason = whyTooShort(logs.front(), result.byRuns, hasBlocks);
    if (!result.reason.empty()) {
        return result;
    }
    std::vector<Regression> each(statistics.size(), result);
    for (std::size_t i = 0; i < each.size(); ++i) {
        each[i].statistic = statistics[i];
        concludeGate(each[i], logs[i], each.size());
    }
    return std::ranges::max(each, {}, [](const Regression& one) {
        return std::tuple(one.outcome == GateOutcome::Worse, one.outcome == GateOutcome::Unclear,
                          one.outcome == GateOutcome::Better && one.statistic == TailStatistic::Max,
                          one.ratio->value);
    });
}

Regression regressionOf(std::span<const Run> runs, std::size_t baselineCount,
                        const GateOptions& options, RunReader store) {
    return regressionOf(runs, baselineCount, options, [&](const Run& run, TimeSpan span) {
        return store.loadTallies(run.id, span);
    });
}

Verdict Regression::verdict() const {
    return outcome == Outcome::Worse  ? Verdict::Missed
           : outcome < Outcome::Worse ? Verdict::Met
                                      : Verdict::None;
}

std::string Regression::sentence(const std::string& baseline) const {
    if (!ratio) {
        return (outcome == Outcome::NotComparable ? "This cannot be compared with "
                                                  : "No conclusion against ") +
               baseline + ". " + reason;
    }
    constexpr std::array starts{"Not clearly worse than ", "Better than ", "Worse than ",
                                "No conclusion against "};
    return starts.at(static_cast<std::size_t>(outcome)) + baseline + ": the typical " +
           infoOf(statistic).words + " is " + ratioText(ratio->value) + " as high (" +
           ratioText(ratio->low) + " to " + ratioText(ratio->high) + ")." +
           (reason.empty() ? "" : ' ' + reason);
}

Json toJson(const Regression& regression) {
    const auto& ratio = regression.ratio;
    return {{"conclusion", nameIn(gateOutcomeNames, regression.outcome)},
            {"ratio", ratio ? Json(ratio->value) : Json()},
            {"low", ratio ? Json(ratio->low) : Json()},
            {"high", ratio ? Json(ratio->high) : Json()},
            {"figure", ratio ? Json(infoOf(regression.statistic).name) : Json()},
            {"tolerance", regression.tolerance},
            {"observations", regression.byRuns ? "runs" : "blocks"},
            {"baseline_runs", regression.baselineRuns},
            {"new_runs", regression.newRuns},
            {"reason", regression.reason.empty() ? Json() : Json(regression.reason)},
            {"summary", regression.sentence()}};
}

Regression regressionFrom(const Json& json) {
    const auto idFrom = [](const Json& id) { return integerFrom(id); };
    Regression regression{
        .outcome =
            enumNamed<GateOutcome>(gateOutcomeNames, textFrom(json.at("conclusion"))).value(),
        .reason = json.at("reason").is_null() ? "" : textFrom(json.at("reason")),
        .tolerance = json.at("tolerance").get<double>(),
        .byRuns = json.at("observations") == "runs",
        .baselineRuns = listFrom(json.at("baseline_runs"), idFrom),
        .newRuns = listFrom(json.at("new_runs"), idFrom)};
    if (!json.at("ratio").is_null()) {
        regression.ratio = {json.at("ratio").get<double>(), json.at("low").get<double>(),
                            json.at("high").get<double>()};
        regression.statistic = tailStatisticNamed(textFrom(json.at("figure")));
    }
    return regression;
}

} // namespace latlab
