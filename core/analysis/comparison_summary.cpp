#include "core/analysis/comparison_summary.h"

#include "agent/common/util/text.h"
#include "core/analysis/rebin.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/util/lists.h"

#include <algorithm>
#include <functional>
#include <set>

namespace latlab {
namespace {

/// Above this ratio, the longer run's maximum is likely to be higher only because it is longer.
constexpr double unequalRatio = 3;

/// In a sentence, a name such as Before needs quotation marks.
std::string nameOf(std::span<const Run> runs, std::size_t position) {
    const std::string& label = runs[position].compared.label;
    return label.empty() ? letterOf(position) : '"' + label + '"';
}

/// Warns if loads with the same name ran with different sizes, whether requested or automatic.
std::optional<Warning> unequalLoads(std::span<const Run> runs) {
    std::map<std::string, std::set<std::set<std::int64_t>>> sizesByLoad;
    for (const Run& run : runs) {
        std::map<std::string, std::set<std::int64_t>> own;
        for (const LoadSpan& span : loadSpans(run)) {
            own[span.load.name].insert(span.load.settings.valueOr(key::size, 0));
        }
        for (const auto& [name, sizes] : own) {
            sizesByLoad[name].insert(sizes);
        }
    }
    for (const auto& [name, sizes] : sizesByLoad) {
        if (sizes.size() > 1) {
            return Warning{"different-load-sizes",
                           "The " + name +
                               " load did not have the same size in all runs, so they did not all "
                               "do the same work."};
        }
    }
    return std::nullopt;
}

/// "A", "A and C" or "A, B and C"; empty if no run passes the test.
template <typename Test> std::string lettersWhere(std::span<const Run> runs, Test passes) {
    std::vector<std::string> letters;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (std::invoke(passes, runs[i])) {
            letters.push_back(nameOf(runs, i));
        }
    }
    return fullList(letters);
}

/// The positions of the runs with the smallest and the largest measure, among those that have one.
template <typename Measure>
std::optional<std::pair<std::size_t, std::size_t>> extremesBy(std::span<const Run> runs,
                                                              Measure measure) {
    std::multimap<std::int64_t, std::size_t> sorted;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (const std::optional<std::int64_t> value = measure(runs[i])) {
            sorted.emplace(*value, i);
        }
    }
    if (sorted.size() < 2) {
        return std::nullopt;
    }
    return std::pair(sorted.begin()->second, sorted.rbegin()->second);
}

std::optional<Warning> unequalLengths(std::span<const Run> runs) {
    const auto samplesOf = [](const Run& run) {
        return run.plan.traits().spins ? 0 : static_cast<std::int64_t>(run.totalMoments().samples);
    };
    for (const bool byTime : {true, false}) {
        const auto size = [&](const Run& run) { return byTime ? run.lengthNs() : samplesOf(run); };
        const auto text = [&](std::size_t i) {
            return byTime ? roughLength(size(runs[i])) : roughCount(size(runs[i])) + " samples";
        };
        const auto ends = extremesBy(runs, [&](const Run& run) {
            return size(run) > 0 ? std::optional(size(run)) : std::nullopt;
        });
        if (ends && static_cast<double>(size(runs[ends->second])) >
                        unequalRatio * static_cast<double>(size(runs[ends->first]))) {
            return Warning{"different-lengths",
                           nameOf(runs, ends->second) + (byTime ? " lasted " : " has ") +
                               text(ends->second) + " and " + nameOf(runs, ends->first) + " only " +
                               text(ends->first) +
                               ". A longer run finds a higher maximum, so compare the percentiles "
                               "and the tails."};
        }
    }
    return std::nullopt;
}

bool ofOneTest(std::span<const Run> runs) {
    return std::ranges::all_of(runs,
                               [&](const Run& run) { return run.plan.test == runs[0].plan.test; });
}

/// Whether the run missed its deadline in a series that is not in its total, such as the hold-up.
bool missedBesideTotal(const Run& run) {
    const Judgement judgement = judgementOf(run);
    return judgement.hasMisses && judgement.maxNs > statisticsOf(run.total()).maxNs;
}

std::string maximaSentence(std::span<const Run> runs) {
    const auto maxOf = [](const Run& run) { return statisticsOf(run.total()).maxNs; };
    const auto ends = extremesBy(runs, maxOf);
    if (!ends) {
        return "Too few of the runs have samples to compare their maxima.";
    }
    const auto [low, high] = *ends;
    const auto text = [&](std::size_t i) {
        return maximumText(maxOf(runs[i]), runs[i].mayLackWorstSample());
    };
    std::string beside;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (missedBesideTotal(runs[i])) {
            const Judgement judgement = judgementOf(runs[i]);
            beside += " That leaves out the " +
                      quantityName(judgement.quantity, runs[i].plan.test) + " of " +
                      maximumText(judgement.maxNs, runs[i].mayLackWorstSample()) + " in " +
                      nameOf(runs, i) + '.';
        }
    }
    if (!beside.empty() || runs[low].mayLackWorstSample() || text(low) == text(high) ||
        !ofOneTest(runs)) { // no run is known to be best
        std::vector<std::string> each;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            if (maxOf(runs[i]) && (runs.size() <= 4 || i == low || i == high)) {
                each.push_back(text(i) + " in " + nameOf(runs, i));
            }
        }
        return (runs.size() <= 4 ? "The maximum is " : "The maxima lie between ") + fullList(each) +
               '.' + beside;
    }
    return nameOf(runs, low) + (runs.size() > 2 ? " has the lowest" : " has the lower") +
           " maximum: " + text(low) + ", against " + (runs.size() > 2 ? "up to " : "") +
           text(high) + " in " + nameOf(runs, high) + '.';
}

std::string criticalThreadSentence(std::span<const Run> runs, const std::string& name) {
    std::vector<std::string> each;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        each.push_back(
            maximumText(statisticsOf(comparedTally(runs, i)).maxNs, runs[i].mayLackWorstSample()) +
            " in " + nameOf(runs, i));
    }
    return "The maximum response time of " + name + ", the thread closest to its deadline, is " +
           fullList(each) + '.';
}

/// The verdicts stay those of the whole runs, so a worse series must not go unmentioned.
std::string chosenSeriesSentence(std::span<const Run> runs) {
    std::vector<std::string> each;
    std::vector<std::string> worse;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Run& run = runs[i];
        const auto ownNs = statisticsOf(comparedTally(runs, i)).maxNs;
        each.push_back(maximumText(ownNs, run.mayLackWorstSample()) + " for " +
                       (run.compared.series.empty() ? "all series" : run.compared.series) + " in " +
                       nameOf(runs, i));
        if (const auto wholeNs = statisticsOf(run.outline()).maxNs; wholeNs > ownNs) {
            worse.push_back(maximumText(wholeNs, run.mayLackWorstSample()) + " in " +
                            nameOf(runs, i));
        }
    }
    return "The maximum is " + listText(each) + '.' +
           (worse.empty() ? "" : " Other series reach " + listText(worse) + '.');
}

/// Empty unless all runs that have a deadline have the same one.
std::string deadlineSentence(std::span<const Run> runs) {
    std::set<Nanoseconds> deadlines;
    for (const Run& run : runs) {
        if (run.hasDeadline()) {
            deadlines.insert(run.deadline.value_or(Nanoseconds(0))); // zero for the threads' own
        }
    }
    std::string text;
    std::set<std::string> named;
    for (const auto& [verdict, verb] : {std::pair(Verdict::Met, " met "),
                                        {Verdict::Missed, " missed "},
                                        {Verdict::None, " got no verdict on "}}) {
        const std::string letters = lettersWhere(runs, [wanted = verdict](const Run& run) {
            return run.hasDeadline() && verdictOf(run) == wanted;
        });
        std::set<std::string> quantities;
        for (const Run& run : runs) {
            if (const Judgement judgement = judgementOf(run);
                run.hasDeadline() && judgement.verdict == verdict) {
                // An allowed miss may have been a hold-up, but all quantities met the requirement.
                const bool isBorne =
                    verdict != Verdict::Missed && judgement.quantity == holdUpQuantity;
                quantities.insert(
                    quantityName(isBorne ? run.series.front().info.quantity : judgement.quantity,
                                 run.plan.test));
            }
        }
        if (deadlines.size() == 1 && !letters.empty()) {
            text +=
                letters + verb +
                (deadlines.begin()->count() == 0 ? "the threads' deadlines"
                 : text.empty() ? "the " + exactTime(*deadlines.begin()) + " deadline"
                                : "it") +
                (quantities == named ? ""
                                     : " for " + fullList({quantities.begin(), quantities.end()})) +
                ". ";
            named = quantities;
        }
    }
    for (std::size_t i = 0; i < runs.size() && !text.empty(); ++i) {
        const std::string clause = judgementOf(runs[i]).allowed.clause();
        text += clause.empty() ? "" : labelOf(runs, i) + " was judged" + clause + ". ";
    }
    return text;
}

} // namespace

std::vector<Warning> comparisonWarnings(std::span<const Run> runs) {
    std::vector<Warning> warnings;
    std::vector<std::string> tests;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        tests.push_back(nameOf(runs, i) + ": " + runs[i].plan.test);
    }
    if (!ofOneTest(runs)) {
        warnings.push_back(
            {"different-tests", "The runs are not of the same test (" + join(tests, ", ") +
                                    "), so their results may measure different things."});
    }
    if (auto warning = unequalLengths(runs)) {
        warnings.push_back(std::move(*warning));
    }
    if (auto warning = unequalLoads(runs)) {
        warnings.push_back(std::move(*warning));
    }
    const auto add = [&](const char* id, bool onlyIfSome, auto test, const char* before,
                         const char* after) {
        const std::string letters = lettersWhere(runs, test);
        if (!letters.empty() && !(onlyIfSome && std::ranges::all_of(runs, test))) {
            warnings.push_back({id, before + letters + after});
        }
    };
    add("max-unknown", false, &Run::maxIsLowerBound, "The true maximum of ",
        " is not known, and may be higher.");
    add(
        "broke-off", false, [](const Run& run) { return brokeOff(run.state); }, "",
        " ended abnormally, and may lack the worst sample.");
    add(
        "not-realtime", true,
        [](const Run& run) {
            return std::ranges::count(run.warnings, "not-realtime", &Warning::id) > 0;
        },
        "", " ran without a real-time priority.");
    add(
        "many-overruns", false,
        [&](const Run& run) {
            const Moments moments =
                comparedTally(runs, static_cast<std::size_t>(&run - runs.data())).moments;
            return moments.missedPeriods > (moments.samples + moments.missedPeriods) / 100;
        },
        "Over 1% of the periods of ",
        " were overruns. They have no sample, so the percentiles are too low.");
    add("emulated", true, &Run::wasEmulated, "",
        " ran on an emulator, whose results do not describe real hardware.");
    add(
        "no-histogram", false,
        [](const Run& run) { return run.total().unknown.has(UnknownFields::Shape); },
        "There is no histogram of ", ", so the plots show only the maximum.");
    add("conditions-unknown", false, &Run::isImported, "The loads and the tuning of ",
        " were not recorded, so more may have differed.");
    add(
        "different-resolution", true, [](const Run& run) { return gridOf(run.total()) > 1; },
        "The bins of ", " are coarser, so small differences in the percentiles mean nothing.");
    return warnings;
}

std::string comparisonSentence(std::span<const Run> runs) {
    std::vector<std::string> topics(ofOneTest(runs) ? 0 : 1, "test");
    for (const Difference& difference : differencesOf(runs)) {
        if (topics.empty() || topics.back() != difference.topic) {
            topics.push_back(difference.topic);
        }
    }
    const bool allKnown = std::ranges::none_of(runs, &Run::isImported);
    const std::string thread = comparedThread(runs);
    const std::string outcome =
        deadlineSentence(runs) + (hasChosenSeries(runs) ? chosenSeriesSentence(runs)
                                  : thread.empty()      ? maximaSentence(runs)
                                                        : criticalThreadSentence(runs, thread));
    if (topics.empty()) {
        return outcome + (allKnown ? " The runs did not differ in anything that was recorded."
                                   : " Too little was recorded to tell what differed.");
    }
    return outcome + (allKnown ? " The runs differed in " : " The runs differed at least in ") +
           fullList(topics) + '.';
}

} // namespace latlab
