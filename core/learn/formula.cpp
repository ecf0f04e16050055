#include "core/learn/formula.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/analysis/verdict.h"
#include "core/learn/lesson.h"
#include "core/model/target_facts.h"
#include "core/util/lists.h"

#include <QRegularExpression>

namespace latlab {
namespace {

using Amount = std::optional<double>;

template <typename T> Amount amountOf(const std::optional<T>& value) {
    return value ? Amount(static_cast<double>(*value)) : std::nullopt;
}

template <auto Member> Amount ofTotal(const Run& run) {
    return amountOf(std::optional(statisticsOf(run.total()).*Member));
}

Amount ofMetric(const Run& run, const char* name) {
    return run.metrics.contains(name) ? amountOf(std::optional(run.metrics.at(name)))
                                      : std::nullopt;
}

Amount lateSamples(const Run& run) {
    return run.deadline ? amountOf(std::optional(countLate(run).count)) : std::nullopt;
}

/// Zero for a normal (non-real-time) thread, and 100 for SCHED_DEADLINE, which outranks all.
Amount grantedPriority(const Run& run) {
    if (run.series.empty() || !run.series.front().info.effective.has(key::priority)) {
        return std::nullopt;
    }
    const Settings& effective = run.series.front().info.effective;
    return effective.valueOr(key::policy, "") == "deadline" ? 100
                                                            : effective.valueOr(key::priority, 0);
}

struct NamedStatistic {
    std::string_view name;
    const char* title;
    bool isTime;
    Amount (*of)(const Run&);
};

constexpr std::array<NamedStatistic, 17> namedStatistics{{
    {"samples", "Samples", false, ofTotal<&Statistics::samples>},
    {"missed", "Overruns", false, ofTotal<&Statistics::missedPeriods>},
    {"min", "Minimum", true, ofTotal<&Statistics::minNs>},
    {"mean", "Mean", true, ofTotal<&Statistics::meanNs>},
    {"median", "Median", true, ofTotal<&Statistics::p50Ns>},
    {"p99", "99%", true, ofTotal<&Statistics::p99Ns>},
    {"p999", "99.9%", true, ofTotal<&Statistics::p999Ns>},
    {"max", "Maximum", true, ofTotal<&Statistics::maxNs>},
    {"deviation", "Std. deviation", true, ofTotal<&Statistics::stddevNs>},
    {"spikes", "Spikes kept", false,
     [](const Run& run) { return amountOf(std::optional(run.spikes.size())); }},
    {"late", "Past the deadline", false, lateSamples},
    {"deadline", "Deadline", true,
     [](const Run& run) { return run.deadline ? Amount(run.deadline->count()) : Amount(); }},
    {"length", "Length", true, [](const Run& run) { return Amount(run.elapsedNs); }},
    {"priority", "Priority", false, grantedPriority},
    {"faults", "Page faults", false, [](const Run& run) { return ofMetric(run, "page_faults"); }},
    {"falls", "Falls", false, [](const Run& run) { return ofMetric(run, "falls"); }},
    {"limit", "Stall limit", true, [](const Run& run) { return ofMetric(run, "stall_limit_ns"); }},
}};

const NamedStatistic& statisticNamed(const std::string& name) {
    const auto* found = std::ranges::find(namedStatistics, name, &NamedStatistic::name);
    if (found == namedStatistics.end()) {
        const auto known =
            transformed(namedStatistics, [](const auto& one) { return std::string(one.name); });
        throw badLesson("There is no statistic " + inQuotes(name) + ".",
                        "Choose from: " + join(known, ", ") + ".");
    }
    return *found;
}

/// "b.max" is the run at position 1 and "max".
std::pair<const Run&, std::string> referenced(const std::string& reference,
                                              std::span<const Run> runs) {
    const auto position =
        static_cast<std::size_t>(reference.empty() ? -1 : reference.front() - 'a');
    if (reference.size() < 3 || reference[1] != '.' || position >= runs.size()) {
        throw badLesson(inQuotes(reference) + " names no statistic of this step's runs.",
                        "Write the run's letter and a statistic, such as a.max.");
    }
    return {runs[position], reference.substr(2)};
}

struct Operand {
    Amount amount;
    bool isTime = false;
};

/// "a.max", "2 * a.max", "50us" or "3".
Operand operandOf(const QString& text, std::span<const Run> runs) {
    bool isNumber = false;
    if (const auto star = text.indexOf('*'); star >= 0 && text.count('*') == 1) {
        const double factor = text.left(star).toDouble(&isNumber);
        if (!isNumber) {
            throw badLesson("The factor in " + inQuotes(text.toStdString()) + " is not a number.",
                            "Write it first, as in 2 * a.max.");
        }
        const Operand plain = operandOf(text.mid(star + 1).trimmed(), runs);
        return {plain.amount ? Amount(factor * *plain.amount) : Amount(), plain.isTime};
    }
    if (const double number = text.toDouble(&isNumber); isNumber) {
        return {number, false};
    }
    if (!text.isEmpty() && text.front().isDigit()) {
        return {static_cast<double>(parseTime(text.toStdString()).count()), true};
    }
    const auto [run, name] = referenced(text.toStdString(), runs);
    return {statisticNamed(name).of(run), statisticNamed(name).isTime};
}

bool comparisonHolds(const QString& text, std::span<const Run> runs) {
    static const QRegularExpression shape("^([^<>=]+)(<=|>=|==|<|>)([^<>=]+)$");
    const auto parts = shape.match(text);
    if (!parts.hasMatch()) {
        throw badLesson(inQuotes(text.toStdString()) + " is not a comparison.",
                        "Write one such as a.max > 2 * b.max, with <, <=, ==, >= or >, and join "
                        "several with \"and\".");
    }
    const Operand left = operandOf(parts.captured(1).trimmed(), runs);
    const Operand right = operandOf(parts.captured(3).trimmed(), runs);
    if (left.isTime != right.isTime) {
        throw badLesson(inQuotes(text.toStdString()) + " compares a time with a count.",
                        "Give a time its unit, such as 50us.");
    }
    if (!left.amount || !right.amount) {
        return false;
    }
    return parts.captured(2).contains(*left.amount < *right.amount   ? '<'
                                      : *left.amount > *right.amount ? '>'
                                                                     : '=');
}

std::string placeholderText(const QString& inside, std::span<const Run> runs) {
    const QStringList sides = inside.split('/');
    if (sides.size() == 2) {
        const Amount above = operandOf(sides[0].trimmed(), runs).amount;
        const Amount below = operandOf(sides[1].trimmed(), runs).amount;
        if (!above || !below || *below <= 0 || *above < 0) {
            return "an unknown number of times";
        }
        const double ratio = *above / *below;
        return (ratio < 10 ? fixedText(ratio, 1)
                           : grouped(static_cast<std::uint64_t>(std::min(ratio + 0.5, 1e18)))) +
               " times";
    }
    const auto [run, name] = referenced(inside.toStdString(), runs);
    if (name == "kernel") {
        return kernelType(run.facts);
    }
    return statisticNamed(name).of(run) ? statisticText(name, run) : "unknown";
}

} // namespace

std::string statisticTitle(const std::string& name) {
    return statisticNamed(name).title;
}

std::string statisticText(const std::string& name, const Run& run) {
    const NamedStatistic& statistic = statisticNamed(name);
    const Amount amount = statistic.of(run);
    if (!amount) {
        return "–";
    }
    const bool isBound = (name == "max" && run.maxIsLowerBound()) ||
                         (name == "late" && run.deadline && !countLate(run).exact);
    return (isBound ? "≥ " : "") +
           (statistic.isTime ? roundedTime(*amount)
                             : grouped(static_cast<std::uint64_t>(std::max(*amount, 0.0))));
}

bool holds(const std::string& condition, std::span<const Run> runs) {
    bool all = true;
    for (const QString& part : QString::fromStdString(condition).simplified().split(" and ")) {
        all = comparisonHolds(part, runs) && all; // evaluate every part, so that each is checked
    }
    return all;
}

std::string filledIn(const std::string& text, std::span<const Run> runs) {
    static const QRegularExpression placeholder(R"(\{([^{}]*)\})");
    const QString source = QString::fromStdString(text);
    std::string filled;
    qsizetype done = 0;
    for (const auto& match : placeholder.globalMatch(source)) {
        filled += source.mid(done, match.capturedStart() - done).toStdString();
        // Keep a unit on the same line as its number.
        filled += QString::fromStdString(placeholderText(match.captured(1).trimmed(), runs))
                      .replace(QRegularExpression(" (?=[nµm]?s$)"), "\u00a0")
                      .toStdString();
        done = match.capturedEnd();
    }
    return filled + source.mid(done).toStdString();
}

} // namespace latlab
