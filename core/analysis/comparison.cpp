#include "core/analysis/comparison.h"

#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/util/lists.h"

#include <QString>
#include <algorithm>

namespace latlab {

void requireComparableCount(std::size_t count) {
    if (count > maxCompared) {
        throw usageFailure("too-many-runs", "A comparison takes at most 16 runs.", "Choose fewer.");
    }
}

std::string letterOf(std::size_t position) {
    return (position < 26 ? "" : letterOf(position / 26 - 1)) +
           static_cast<char>('A' + position % 26);
}

std::string labelOf(std::span<const Run> runs, std::size_t position) {
    const std::string& label = runs[position].compared.label;
    return label.empty() ? letterOf(position) : label;
}

std::size_t seriesNamed(const Run& run, const std::string& typed) {
    const auto plain = [](const std::string& name) {
        return QString::fromStdString(name).toLower().remove(' ');
    };
    const std::vector<std::string> names =
        transformed(run.series, [](const Series& one) { return one.info.name; });
    const auto exact = std::ranges::find(names, typed);
    const auto found =
        exact != names.end() ? exact : std::ranges::find_if(names, [&](const std::string& name) {
            return plain(name) == plain(typed) || plain(name) == "cpu" + plain(typed);
        });
    if (found == names.end() && plain(typed) != "all") {
        throw usageFailure("no-such-series",
                           "Run " + std::to_string(run.id) + " has no series " + inQuotes(typed) +
                               '.',
                           "It has All, " + listText(names, 12) + '.');
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::vector<std::string> sharedSeriesNames(std::span<const Run> runs) {
    std::map<std::string, std::size_t> counts;
    for (const Run& run : runs) {
        for (const Series& series : run.series) {
            ++counts[series.info.name];
        }
    }
    std::vector<std::string> names{"All"};
    for (const Series& series : runs.front().series) {
        names.insert(names.end(), counts[series.info.name] >= runs.size() ? 1 : 0,
                     series.info.name);
    }
    return names;
}

void prepareComparison(std::span<Run> runs, const std::vector<std::string>& labels,
                       const std::vector<std::string>& series) {
    if (labels.size() > runs.size() || (series.size() > 1 && series.size() != runs.size())) {
        throw usageFailure(
            "usage",
            "The labels or the series do not match the " + counted(runs.size(), "run") + '.',
            "Give at most one label for each run, and one series for all or one for each.");
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        Run& run = runs[i];
        const std::size_t position = series.empty()
                                         ? run.series.size()
                                         : seriesNamed(run, series[series.size() > 1 ? i : 0]);
        run.compared = {i < labels.size() && labels[i] != "auto" ? printable(trimmed(labels[i]), 80)
                                                                 : "",
                        position < run.series.size() ? run.series[position].info.name : ""};
    }
}

bool hasChosenSeries(std::span<const Run> runs) {
    return std::ranges::any_of(runs, [](const Run& run) { return !run.compared.series.empty(); });
}

std::string comparedThread(std::span<const Run> runs) {
    if (!std::ranges::all_of(runs, &Run::followsProgram) || hasChosenSeries(runs)) {
        return {};
    }
    std::string name;
    double tightest = -1;
    for (const Run& run : runs) {
        if (const Judgement judgement = judgementOf(run);
            judgement.worstSeries && judgement.deadline) {
            const double used = static_cast<double>(judgement.maxNs.value_or(0)) /
                                static_cast<double>(judgement.deadline->count());
            name = used > tightest ? run.series[*judgement.worstSeries].info.name : name;
            tightest = std::max(tightest, used);
        }
    }
    const auto hasIt = [&](const Run& run) {
        return std::ranges::any_of(run.series,
                                   [&](const Series& one) { return one.info.name == name; });
    };
    return std::ranges::all_of(runs, hasIt) ? name : "";
}

Series comparedSeries(std::span<const Run> runs, std::size_t position) {
    const Run& run = runs[position];
    const std::string name =
        run.compared.series.empty() ? comparedThread(runs) : run.compared.series;
    return name.empty() ? run.totalSeries() : run.series.at(seriesNamed(run, name));
}

Tally comparedTally(std::span<const Run> runs, std::size_t position) {
    const Run& run = runs[position];
    return run.followsProgram() || !run.compared.series.empty()
               ? comparedSeries(runs, position).tally
               : run.total();
}

std::optional<Exceeding> comparedMisses(std::span<const Run> runs, std::size_t position) {
    const Run& run = runs[position];
    const std::string name =
        run.compared.series.empty() ? comparedThread(runs) : run.compared.series;
    return missesOfSeries(run, name.empty() ? run.series.size() : seriesNamed(run, name));
}

std::optional<Exceeding> missesOfSeries(const Run& run, std::size_t position) {
    if (!run.hasDeadline()) {
        return std::nullopt;
    }
    Exceeding misses;
    if (position == run.series.size()) {
        misses = {countLate(run), std::max(run.totalOf(judgementOf(run).quantity).moments.samples,
                                           run.totalMoments().samples)};
    } else {
        const RunEvidence evidence = run.evidence();
        const auto deadline = evidence.deadlineOf(evidence.series.at(position));
        if (!deadline || !evidence.isJudged(evidence.series[position])) {
            return std::nullopt;
        }
        misses = {missesOf(run, position, *deadline), run.series[position].tally.moments.samples};
    }
    // A miss can also lie in a delay that left no sample.
    misses.above.exact =
        misses.above.exact && !run.mayLackWorstSample() &&
        (misses.above.count > 0 || position < run.series.size() || !judgementOf(run).hasMisses);
    return misses;
}

Exceeding comparedAbove(std::span<const Run> runs, std::size_t position, Nanoseconds threshold) {
    const Tally tally = comparedTally(runs, position);
    const auto [count, exact] = countAbove(tally, threshold.count());
    return {{count, exact && !runs[position].mayLackWorstSample()}, tally.moments.samples};
}

Run overlayOf(std::span<const Run> runs) {
    Run overlay;
    overlay.state = RunState::Finished;
    overlay.plan.test = runs.front().plan.test;
    const char* quantity = std::ranges::all_of(runs, isSigned) ? "period_error" : "latency";
    for (const Run& run : runs) {
        Series series = comparedSeries(runs, overlay.series.size());
        series.info = {run.uuid, labelOf(runs, overlay.series.size()), quantity, std::nullopt,
                       series.info.effective};
        series.tally.unknown.flags |= run.mayLackWorstSample() ? UnknownFields::Maximum : 0U;
        overlay.series.push_back(std::move(series));
        overlay.uuid += run.uuid;
        overlay.elapsedNs = std::max(overlay.elapsedNs, run.elapsedNs);
        overlay.plan.test = run.plan.test == overlay.plan.test ? run.plan.test : unknownTest;
        overlay.deadline = overlay.deadline ? overlay.deadline : run.deadline;
    }
    if (std::ranges::any_of(runs, [&](const Run& run) {
            return run.deadline && run.deadline != overlay.deadline;
        })) {
        overlay.deadline.reset();
    }
    return overlay;
}

} // namespace latlab
