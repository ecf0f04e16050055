#include "core/formats/comparison_text.h"

#include "core/analysis/figures.h"
#include "core/formats/run_json.h"

#include <array>
#include <cmath>

namespace latlab {
namespace {

struct ComparedFigure {
    const char* title;
    const char* key;
    std::optional<double> (*of)(const Figures&);
};

template <auto Member> std::optional<double> asDouble(const Figures& figures) {
    return figures.*Member ? std::optional(static_cast<double>(*(figures.*Member))) : std::nullopt;
}

constexpr std::array<ComparedFigure, 7> comparedFigures{
    {{"Min", "min_ns", asDouble<&Figures::minNs>},
     {"Mean", "mean_ns", asDouble<&Figures::meanNs>},
     {"Deviation", "stddev_ns", asDouble<&Figures::stddevNs>},
     {"Median", "p50_ns", asDouble<&Figures::p50Ns>},
     {"99%", "p99_ns", asDouble<&Figures::p99Ns>},
     {"99.9%", "p999_ns", asDouble<&Figures::p999Ns>},
     {"Max", "max_ns", asDouble<&Figures::maxNs>}}};

/// A maximum that is only a lower bound has no difference from another.
Figures knownFigures(const Run& run) {
    Figures figures = figuresOf(run.total());
    figures.maxNs = run.mayLackWorstSample() ? std::nullopt : figures.maxNs;
    return figures;
}

struct Departure {
    std::optional<double> differenceNs;
    std::optional<double> ratio;
};

Departure departureOf(const ComparedFigure& figure, const Figures& base, const Figures& other) {
    const auto from = figure.of(base);
    const auto to = figure.of(other);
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

std::vector<std::string> comparedRow(std::span<const Run> runs, std::size_t position) {
    const Run& run = runs[position];
    const Figures figures = figuresOf(run.total());
    std::vector<std::string> row{letteredName(runs, position), roughCount(figures.samples),
                                 run.lengthNs() > 0 ? roughLength(run.lengthNs()) : "–"};
    for (const ComparedFigure& figure : comparedFigures) {
        row.push_back(figure.of(figures) ? roundedTime(*figure.of(figures)) : "–");
    }
    row.back() = maximumText(figures.maxNs, run.mayLackWorstSample());
    return row;
}

} // namespace

std::string letteredName(std::span<const Run> runs, std::size_t position) {
    return letterOf(position) + ": " + runs[position].name;
}

ComparisonTable comparisonTable(std::span<const Run> runs) {
    ComparisonTable table{{{"Run", "Samples", "Length"}}, {}};
    for (const ComparedFigure& figure : comparedFigures) {
        table.cells.front().emplace_back(figure.title);
    }
    const Figures base = knownFigures(runs.front());
    for (std::size_t i = 0; i < runs.size(); ++i) {
        table.cells.push_back(comparedRow(runs, i));
        table.runOfRow.emplace_back(i);
    }
    for (std::size_t i = 1; i < runs.size(); ++i) {
        std::vector<std::string> differences{letterOf(i) + " − A", "", ""};
        std::vector<std::string> ratios{letterOf(i) + " ÷ A", "", ""};
        const Figures own = knownFigures(runs[i]);
        for (const ComparedFigure& figure : comparedFigures) {
            const auto [differenceNs, ratio] = departureOf(figure, base, own);
            differences.push_back(differenceNs ? signedTime(*differenceNs) : "–");
            ratios.push_back(ratio ? ratioText(*ratio) : "–");
        }
        table.cells.insert(table.cells.end(), {differences, ratios});
        table.runOfRow.resize(table.runOfRow.size() + 2);
    }
    return table;
}

TextTable differencesTable(std::span<const Run> runs) {
    TextTable table{{"In", "What"}};
    for (std::size_t i = 0; i < runs.size(); ++i) {
        table.front().push_back(letterOf(i));
    }
    for (const auto& [topic, name, values] : differencesOf(runs)) {
        table.push_back({topic, name});
        for (const auto& value : values) {
            table.back().push_back(value.value_or("not on record"));
        }
    }
    return table;
}

std::string comparisonJson(std::span<const Run> runs) {
    Json json{{"runs", Json::array()},
              {"against_first", Json::array()},
              {"differences", Json::array()},
              {"warnings", toJson(comparisonWarnings(runs))},
              {"summary", comparisonSentence(runs)}};
    const Figures base = knownFigures(runs.front());
    for (const Run& run : runs) {
        json["runs"].push_back(runObject(run));
    }
    for (const Run& run : runs.subspan(1)) {
        Json against{{"id", run.id}};
        const Figures own = knownFigures(run);
        for (const ComparedFigure& figure : comparedFigures) {
            const auto [differenceNs, ratio] = departureOf(figure, base, own);
            against["difference"][figure.key] = orNull(differenceNs);
            against["ratio"][figure.key] = orNull(ratio);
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
