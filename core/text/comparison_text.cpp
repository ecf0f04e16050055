#include "core/text/comparison_text.h"

#include "core/analysis/comparison_summary.h"
#include "core/analysis/statistics.h"
#include "core/text/run_json.h"

#include <array>
#include <cmath>

namespace latlab {
namespace {

struct ComparedStatistic {
    const char* title;
    const char* key;
    std::optional<double> (*of)(const Statistics&);
};

template <auto Member> std::optional<double> asDouble(const Statistics& statistics) {
    return statistics.*Member ? std::optional(static_cast<double>(*(statistics.*Member)))
                              : std::nullopt;
}

constexpr std::array<ComparedStatistic, 7> comparedStatistics{
    {{"Min", "min_ns", asDouble<&Statistics::minNs>},
     {"Mean", "mean_ns", asDouble<&Statistics::meanNs>},
     {"Std. deviation", "stddev_ns", asDouble<&Statistics::stddevNs>},
     {"Median", "p50_ns", asDouble<&Statistics::p50Ns>},
     {"99%", "p99_ns", asDouble<&Statistics::p99Ns>},
     {"99.9%", "p999_ns", asDouble<&Statistics::p999Ns>},
     {"Max", "max_ns", asDouble<&Statistics::maxNs>}}};

/// A maximum that is only a lower bound cannot be compared with another.
Statistics knownStatistics(std::span<const Run> runs, std::size_t position) {
    Statistics statistics = statisticsOf(comparedTally(runs, position));
    statistics.maxNs = runs[position].mayLackWorstSample() ? std::nullopt : statistics.maxNs;
    return statistics;
}

struct Departure {
    std::optional<double> differenceNs;
    std::optional<double> ratio;
};

Departure departureOf(const ComparedStatistic& statistic, const Statistics& base,
                      const Statistics& other) {
    const auto from = statistic.of(base);
    const auto to = statistic.of(other);
    if (!from || !to) {
        return {};
    }
    return {*to - *from, *from > 0 && *to > 0 ? std::optional(*to / *from) : std::nullopt};
}

std::string signedTime(double ns) {
    return std::abs(ns) < 0.5 ? "0" : (ns > 0 ? "+" : "−") + roundedTime(std::abs(ns));
}

std::string ratioText(double ratio) {
    const int power = static_cast<int>(std::floor(std::log10(ratio)));
    return "×" + fixedText(ratio, std::clamp((ratio < 1 ? 1 : 2) - power, 0, 9));
}

Json exceedingObject(const std::optional<Exceeding>& exceeding) {
    return exceeding ? Json{{"count", exceeding->above.count},
                            {"fraction", exceeding->fraction()},
                            {"is_lower_bound", !exceeding->above.exact}}
                     : Json();
}

std::vector<std::string> comparedRow(std::span<const Run> runs, std::size_t position) {
    const Run& run = runs[position];
    const Statistics statistics = statisticsOf(comparedTally(runs, position));
    std::vector<std::string> row{letteredName(runs, position), roughCount(statistics.samples),
                                 run.lengthNs() > 0 ? roughLength(run.lengthNs()) : "–"};
    for (const ComparedStatistic& statistic : comparedStatistics) {
        row.push_back(statistic.of(statistics) ? roundedTime(*statistic.of(statistics)) : "–");
    }
    row.back() = maximumText(statistics.maxNs, run.mayLackWorstSample());
    return row;
}

} // namespace

std::string letteredName(std::span<const Run> runs, std::size_t position) {
    const auto& [label, series] = runs[position].compared;
    return (label.empty() ? letterOf(position) + ": " + runs[position].name : label) +
           (series.empty() || !label.empty() ? "" : ", " + series);
}

std::string exceedingText(const std::optional<Exceeding>& exceeding) {
    if (!exceeding) {
        return "–";
    }
    const auto [count, exact] = exceeding->above;
    const double percent = 100 * exceeding->fraction();
    return (exact ? "" : "≥ ") + grouped(count) +
           (percent > 0
                ? " (" +
                      fixedText(percent,
                                std::clamp(1 - static_cast<int>(std::floor(std::log10(percent))), 1,
                                           12)) +
                      "%)"
                : "");
}

ComparisonTable comparisonTable(std::span<const Run> runs, std::optional<Nanoseconds> threshold) {
    const std::string thread = comparedThread(runs);
    ComparisonTable table{
        {{thread.empty() ? "Run" : "The thread " + thread + " in", "Samples", "Length"}}, {}};
    for (const ComparedStatistic& statistic : comparedStatistics) {
        table.cells.front().emplace_back(statistic.title);
    }
    const Statistics base = knownStatistics(runs, 0);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        table.cells.push_back(comparedRow(runs, i));
        table.runOfRow.emplace_back(i);
    }
    for (std::size_t i = 1; i < runs.size(); ++i) {
        std::vector<std::string> differences{labelOf(runs, i) + " − " + labelOf(runs, 0), "", ""};
        std::vector<std::string> ratios{labelOf(runs, i) + " ÷ " + labelOf(runs, 0), "", ""};
        const Statistics own = knownStatistics(runs, i);
        for (const ComparedStatistic& statistic : comparedStatistics) {
            const auto [differenceNs, ratio] = departureOf(statistic, base, own);
            differences.push_back(differenceNs ? signedTime(*differenceNs) : "–");
            ratios.push_back(ratio ? ratioText(*ratio) : "–");
        }
        table.cells.insert(table.cells.end(), {differences, ratios});
        table.runOfRow.resize(table.runOfRow.size() + 2);
    }
    const auto addColumn = [&](const std::string& title, const auto& cellOf) {
        table.cells.front().push_back(title);
        for (std::size_t row = 1; row < table.cells.size(); ++row) {
            table.cells[row].push_back(row <= runs.size() ? cellOf(row - 1) : "");
        }
    };
    if (std::ranges::any_of(runs, &Run::hasDeadline)) {
        addColumn("Misses", [&](std::size_t i) { return exceedingText(comparedMisses(runs, i)); });
    }
    const auto overruns = [&](std::size_t i) { return knownStatistics(runs, i).missedPeriods; };
    if (std::ranges::any_of(table.runOfRow,
                            [&](const auto& i) { return i && overruns(*i) > 0U; })) {
        addColumn("Overruns", [&](std::size_t i) {
            const auto count = overruns(i);
            return count ? grouped(*count) : "–";
        });
    }
    if (threshold) {
        addColumn("Above " + shortTime(*threshold),
                  [&](std::size_t i) { return exceedingText(comparedAbove(runs, i, *threshold)); });
    }
    return table;
}

TextTable differencesTable(std::span<const Run> runs) {
    TextTable table{{"In", "What"}};
    for (std::size_t i = 0; i < runs.size(); ++i) {
        table.front().push_back(labelOf(runs, i));
    }
    for (const auto& [topic, name, values] : differencesOf(runs)) {
        table.push_back({topic, name});
        for (const auto& value : values) {
            table.back().push_back(value.value_or("not recorded"));
        }
    }
    return table;
}

std::string comparisonJson(std::span<const Run> runs, std::optional<Nanoseconds> threshold) {
    Json json{{"runs", Json::array()},
              {"threshold_ns", threshold ? Json(threshold->count()) : Json()},
              {"against_first", Json::array()},
              {"differences", Json::array()},
              {"warnings", toJson(comparisonWarnings(runs))},
              {"summary", comparisonSentence(runs)}};
    const Statistics base = knownStatistics(runs, 0);
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Run& run = runs[i];
        json["runs"].push_back(runObject(run));
        Json compared = statisticsObject(comparedTally(runs, i));
        compared.update(
            {{"id", run.id},
             {"label", labelOf(runs, i)},
             {"series", comparedSeries(runs, i).info.name},
             {"misses", exceedingObject(comparedMisses(runs, i))},
             {"above_threshold",
              threshold ? exceedingObject(comparedAbove(runs, i, *threshold)) : Json()}});
        json["compared"].push_back(compared);
    }
    for (std::size_t i = 1; i < runs.size(); ++i) {
        Json against{{"id", runs[i].id}};
        const Statistics own = knownStatistics(runs, i);
        for (const ComparedStatistic& statistic : comparedStatistics) {
            const auto [differenceNs, ratio] = departureOf(statistic, base, own);
            against["difference"][statistic.key] = orNull(differenceNs);
            against["ratio"][statistic.key] = orNull(ratio);
        }
        json["against_first"].push_back(against);
    }
    for (const auto& [topic, name, values] : differencesOf(runs)) {
        Json list = Json::array();
        std::ranges::transform(values, std::back_inserter(list), orNull<std::string>);
        json["differences"].push_back({{"topic", topic}, {"name", name}, {"values", list}});
    }
    return dumped(json, 2);
}

} // namespace latlab
