#include "core/analysis/recurrence.h"

#include "core/analysis/conditions.h"
#include "core/analysis/statistics.h"

#include <cmath>
#include <numeric>

namespace latlab {
namespace {

/// How many of the highest spikes are examined together. Regular ones may lie below random ones.
constexpr std::array<std::size_t, 6> spikeCounts{6, 12, 25, 50, 100, 200};
constexpr std::size_t followersPerSpike = 8;
/// The chance that random spikes give a finding of one kind.
constexpr double falseFindingRate = 0.02;

struct TimedSpike {
    double atNs = 0;
    std::int64_t latencyNs = 0;
};
using TimedSpikes = std::vector<TimedSpike>;

/// The maxima of the time slices that stand out, the highest first.
TimedSpikes highestSpikes(const Run& run) {
    const Series all = run.totalSeries();
    const std::int64_t floorNs =
        run.plan.traits().spins ? 0 : 3 * percentile(all.tally, 2).value_or(0);
    TimedSpikes spikes;
    for (const TimelinePoint& point : all.timeline) {
        if (point.maxNs > floorNs) {
            spikes.push_back({static_cast<double>(point.maxAtNs), point.maxNs});
        }
    }
    std::ranges::stable_sort(spikes, std::greater(), &TimedSpike::latencyNs);
    return spikes;
}

/// The first few that are this far from all before them, in the order of time.
TimedSpikes spreadOut(const TimedSpikes& spikes, std::size_t count, double distanceNs) {
    TimedSpikes kept;
    for (auto spike = spikes.begin(); spike != spikes.end() && kept.size() < count; ++spike) {
        if (std::ranges::none_of(kept, [&](const TimedSpike& other) {
                return std::abs(other.atNs - spike->atNs) < distanceNs;
            })) {
            kept.push_back(*spike);
        }
    }
    std::ranges::sort(kept, {}, &TimedSpike::atNs);
    return kept;
}

/// Minus the logarithm of the chance of so many hits or more, by Chernoff's bound.
double surprise(double hits, double tries, double expected) {
    if (hits <= expected) {
        return 0;
    }
    const double misses = tries - hits;
    return hits * std::log(hits / expected) +
           (misses > 0 ? misses * std::log(misses / (tries - expected)) : 0);
}

Recurrence recurrenceOf(Recurrence::Kind kind, TimedSpikes spikes) {
    std::ranges::sort(spikes, {}, &TimedSpike::latencyNs);
    return {kind, spikes.size(), spikes.at(spikes.size() / 2).latencyNs};
}

/// A test sees a delay only when it next wakes, so the times of spikes have this step.
double stepOfTimes(const Run& run) {
    double stepNs = 1e6;
    for (const Series& series : run.series) {
        if (const auto samples = static_cast<double>(series.tally.moments.samples);
            samples > 0 && run.isPrimary(series) && !run.plan.traits().spins) {
            stepNs = std::max(stepNs, static_cast<double>(run.lengthNs()) / samples);
        }
    }
    return stepNs;
}

/// Compares each spike with the next few, and not with a fixed grid, so that a drift does no harm.
struct PeriodFit {
    double periodNs = 0;
    double toleranceNs = 0;
    double hits = 0;     ///< The spikes that another one follows by a whole number of periods.
    double expected = 0; ///< By chance.
    double excessPairs = 0;
    double sumNs = 0;
    double periods = 0;
    std::vector<bool> fits{};

    PeriodFit(const TimedSpikes& spikes, double period, double tolerance, double stepNs)
        : periodNs(period), toleranceNs(tolerance), fits(spikes.size()) {
        const double chance = (2 * tolerance + stepNs) / period;
        for (std::size_t i = 0; i < spikes.size(); ++i) {
            double chanceOfNone = 1;
            bool isHit = false;
            for (std::size_t next = i + 1; next < spikes.size() && next <= i + followersPerSpike;
                 ++next) {
                const double lagNs = spikes[next].atNs - spikes[i].atNs;
                const double multiple = std::floor(lagNs / period + 0.5);
                if (multiple > 0) {
                    const bool isAligned = std::abs(lagNs - multiple * period) <= tolerance;
                    // Among too many followers, one would fit by chance.
                    const bool counts = chanceOfNone == 1 || chanceOfNone * (1 - chance) > 0.75;
                    chanceOfNone *= counts ? 1 - chance : 1;
                    excessPairs += (isAligned ? 1 : 0) - chance;
                    if (isAligned && counts && !std::exchange(isHit, true)) {
                        fits[i] = fits[next] = true;
                        sumNs += lagNs;
                        periods += multiple;
                    }
                }
            }
            hits += isHit ? 1 : 0;
            expected += 1 - chanceOfNone;
        }
    }

    /// One hit is no evidence, since the period was taken from it.
    [[nodiscard]] double evidence() const {
        return hits < 3 || hits < 2.5 * expected
                   ? 0
                   : surprise(hits - 1, static_cast<double>(fits.size()) - 2, expected);
    }
};

/// The times between neighbours, and whole fractions of the shortest: a time slice keeps only its
/// maximum, so most spikes of a short period are not seen.
std::vector<double> candidatePeriods(const TimedSpikes& spikes, double shortestNs) {
    std::vector<double> periods;
    std::vector<double> gaps;
    for (std::size_t i = 1; i < spikes.size(); ++i) {
        gaps.push_back(spikes[i].atNs - spikes[i - 1].atNs);
        for (std::size_t back = 1; back <= std::min<std::size_t>(i, 3); ++back) {
            periods.push_back(spikes[i].atNs - spikes[i - back].atNs);
        }
    }
    std::ranges::sort(gaps);
    for (const double gap : std::span(gaps).first(std::min<std::size_t>(gaps.size(), 4))) {
        for (int parts = 2; parts <= 12; ++parts) {
            periods.push_back(gap / parts);
        }
    }
    std::erase_if(periods, [&](double period) { return period < shortestNs; });
    return periods;
}

/// Half a period fits as well as the period, and twice the period fits half of the pairs.
PeriodFit fundamentalOf(const TimedSpikes& spikes, const PeriodFit& found, double stepNs) {
    std::vector<PeriodFit> related;
    const double periodNs = found.sumNs / found.periods;
    for (int times = 12; times >= -8; --times) {
        const double otherNs = times > 0 ? periodNs * times : periodNs / (2 - times);
        const PeriodFit fit(spikes, otherNs,
                            std::clamp(otherNs / 100, 1.5 * stepNs, found.toleranceNs), stepNs);
        // A small fraction of the period would also fit some random spikes.
        if (fit.evidence() > found.evidence() / 3 || times == 1) {
            related.push_back(fit);
        }
    }
    const double most = std::ranges::max_element(related, {}, &PeriodFit::excessPairs)->excessPairs;
    const auto longest = std::ranges::find_if(related, [&](const PeriodFit& fit) {
        return fit.hits > 0 && fit.excessPairs >= 0.62 * most;
    });
    return longest == related.end() ? found : *longest;
}

std::optional<Recurrence> regularPeriod(const Run& run, const TimedSpikes& highest) {
    const double stepNs = stepOfTimes(run);
    std::optional<std::pair<TimedSpikes, PeriodFit>> best;
    double bestMargin = 0;
    for (const std::size_t count : spikeCounts) {
        const TimedSpikes spikes = spreadOut(highest, count, 4 * stepNs);
        const std::vector<double> periods = candidatePeriods(spikes, 15 * stepNs);
        const double needed = std::log(
            static_cast<double>(periods.size() * spikeCounts.size() + 1) / falseFindingRate);
        for (const double periodNs : periods) {
            for (const double toleranceNs : {1.5 * stepNs, periodNs / 100}) {
                if (toleranceNs < 1.5 * stepNs) {
                    continue;
                }
                PeriodFit fit(spikes, periodNs, toleranceNs, stepNs);
                if (const double margin = fit.evidence() - needed; margin > bestMargin) {
                    bestMargin = margin;
                    best.emplace(spikes, std::move(fit));
                }
            }
        }
        if (spikes.size() < count) {
            break;
        }
    }
    if (!best) {
        return std::nullopt;
    }
    const PeriodFit fit = fundamentalOf(best->first, best->second, stepNs);
    TimedSpikes fitting;
    for (std::size_t i = 0; i < fit.fits.size(); ++i) {
        fitting.insert(fitting.end(), fit.fits[i] ? 1 : 0, best->first[i]);
    }
    Recurrence found = recurrenceOf(Recurrence::Kind::Period, fitting);
    found.periodNs = std::llround(fit.sumNs / fit.periods);
    found.skipsPeriods = fit.periods > 1.25 * fit.hits;
    return found;
}

/// Parts of a run, in the order of time, with a name for each.
struct Occasion {
    double startNs = 0;
    double endNs = 0;
    std::string subject;
};

/// A burst counts once, so that one bad second cannot make a finding.
std::optional<Recurrence> coincidence(const Run& run, const TimedSpikes& highest,
                                      Recurrence::Kind kind,
                                      const std::vector<Occasion>& occasions) {
    const auto lengthNs = static_cast<double>(run.lengthNs());
    double coveredNs = 0;
    double untilNs = 0;
    for (const Occasion& occasion : occasions) {
        coveredNs += std::max(occasion.endNs - std::max(occasion.startNs, untilNs), 0.0);
        untilNs = std::max(untilNs, occasion.endNs);
    }
    const double fraction = coveredNs / lengthNs;
    for (const std::size_t count :
         {std::size_t{50}, std::size_t{25}, std::size_t{12}, std::size_t{6}, std::size_t{3}}) {
        const TimedSpikes first(
            highest.begin(),
            highest.begin() + static_cast<std::ptrdiff_t>(std::min(highest.size(), 4 * count)));
        const TimedSpikes spikes = spreadOut(first, count, lengthNs / 60);
        TimedSpikes fitting;
        std::string subject;
        for (const TimedSpike& spike : spikes) {
            const auto during =
                std::ranges::lower_bound(occasions, spike.atNs, {}, &Occasion::endNs);
            if (during != occasions.end() && during->startNs <= spike.atNs) {
                subject = fitting.empty() ? during->subject : subject;
                fitting.push_back(spike);
            }
        }
        const auto hits = static_cast<double>(fitting.size());
        const auto tries = static_cast<double>(spikes.size());
        if (fraction > 0 && hits >= 3 && hits / tries >= fraction + 0.7 * (1 - fraction) &&
            surprise(hits, tries, tries * fraction) > std::log(20 / falseFindingRate)) {
            Recurrence found = recurrenceOf(kind, fitting);
            found.subject = subject;
            return found;
        }
    }
    return std::nullopt;
}

/// The top third of the temperatures, if they differ by 3 °C or more.
std::vector<Occasion> hotOccasions(const Run& run) {
    const std::vector<Condition> conditions = conditionsOf(run);
    const auto heat = std::ranges::find(conditions, "temperature", &Condition::name);
    if (heat == conditions.end() || heat->max - heat->min < 3) {
        return {};
    }
    const double hot = heat->max - (heat->max - heat->min) / 3;
    std::vector<Occasion> occasions;
    for (const Reading& reading : run.readings) {
        if (reading.name == heat->name && reading.highest() >= hot) {
            occasions.push_back({static_cast<double>(reading.startNs),
                                 static_cast<double>(reading.endNs),
                                 conditionText(heat->name, hot)});
        }
    }
    return occasions;
}

std::vector<Occasion> messageOccasions(const Run& run) {
    constexpr double nearNs = 150e6; // the agent looks for messages ten times a second
    std::vector<Occasion> occasions;
    for (const Event& event : run.events) {
        if (const auto atNs = static_cast<double>(event.atNs); event.kind == Event::Kind::Kernel) {
            occasions.push_back({atNs - nearNs, atNs + nearNs, event.subject});
        }
    }
    std::ranges::stable_sort(occasions, {}, &Occasion::startNs);
    return occasions;
}

} // namespace

std::vector<Recurrence> recurrencesOf(const Run& run) {
    const TimedSpikes highest =
        run.series.empty() || run.lengthNs() <= 0 ? TimedSpikes() : highestSpikes(run);
    std::vector<Recurrence> all;
    if (highest.size() < 3) {
        return all;
    }
    const auto add = [&](const std::optional<Recurrence>& found) {
        if (found) {
            all.push_back(*found);
        }
    };
    add(regularPeriod(run, highest));
    std::map<std::string, std::vector<Occasion>> loads;
    for (const LoadSpan& span : loadSpans(run)) {
        loads[span.load.name].push_back({static_cast<double>(span.startNs),
                                         static_cast<double>(span.endNs.value_or(run.elapsedNs)),
                                         span.load.name});
    }
    for (const auto& [name, occasions] : loads) {
        add(coincidence(run, highest, Recurrence::Kind::Load, occasions));
    }
    add(coincidence(run, highest, Recurrence::Kind::Temperature, hotOccasions(run)));
    add(coincidence(run, highest, Recurrence::Kind::KernelMessage, messageOccasions(run)));
    return all;
}

} // namespace latlab
