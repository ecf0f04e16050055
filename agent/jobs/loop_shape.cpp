#include "agent/jobs/loop_shape.h"

#include <cmath>
#include <map>
#include <numeric>

namespace latlab::agent {
namespace {

using Stints = std::span<const Stint* const>;
using Times = std::vector<std::int64_t>;

std::int64_t quantileOf(Times times, double fraction) {
    const auto position =
        times.begin() + std::lround(fraction * static_cast<double>(times.size() - 1));
    std::ranges::nth_element(times, position);
    return *position;
}

/// How far from their median nine in ten of the times are.
std::int64_t spreadOf(Times times) {
    const std::int64_t medianNs = quantileOf(times, 0.5);
    for (std::int64_t& ns : times) {
        ns = std::abs(ns - medianNs);
    }
    return quantileOf(times, 0.9);
}

/// A program may round each due time by itself, as at 60 Hz.
bool isMultiple(std::int64_t ns, std::int64_t periodNs) {
    const std::int64_t times = (ns + periodNs / 2) / periodNs;
    return times > 0 && std::abs(ns - times * periodNs) <= 2 * times;
}

/// A wait for an absolute timer is always the one. Among the others it is the one in which the
/// thread sleeps longest, with a bias towards timers and against mutexes.
std::optional<Wait> waitForWork(std::span<const Stint> stints) {
    struct Use {
        Wait wait{};
        int releases = 0;
        int absolute = 0;
        double weightedNs = 0;
    };
    std::map<std::pair<const SystemCall*, std::uint64_t>, Use> uses;
    for (const Stint& stint : stints) {
        if (stint.wasReleased) {
            Use& use = uses[{stint.wait.call, stint.wait.key}];
            const double weight = stint.releasedBy == ReleasedBy::RelativeTimer ? 3
                                  : stint.wait.isMutex                          ? 0.001
                                                                                : 1;
            use.wait = stint.wait;
            ++use.releases;
            use.absolute += stint.releasedBy == ReleasedBy::Timer && stint.dueNs != 0 ? 1 : 0;
            use.weightedNs +=
                weight *
                static_cast<double>(std::max<std::int64_t>(stint.releasedNs - stint.enteredNs, 0));
        }
    }
    std::erase_if(uses, [](const auto& entry) { return entry.second.releases < 2; });
    const auto best = std::ranges::max_element(uses, {}, [](const auto& entry) {
        const Use& use = entry.second;
        return std::pair(2 * use.absolute > use.releases, use.weightedNs);
    });
    return best == uses.end() ? std::nullopt : std::optional(best->second.wait);
}

void findReleaser(Stints stints, LoopShape& loop) {
    std::array<int, releaserNames.size()> counts{};
    for (const Stint* stint : stints) {
        counts.at(static_cast<std::size_t>(stint->releasedBy)) += stint->wasReleased ? 1 : 0;
    }
    loop.releasedBy = static_cast<ReleasedBy>(std::ranges::max_element(counts) - counts.begin());
    for (const Stint* stint : stints) {
        if (stint->wasReleased && stint->releasedBy == loop.releasedBy &&
            loop.releasedBy >= ReleasedBy::Device) {
            loop.releaser = stint->waker;
        }
    }
}

/// A thread that is late skips periods, so the shortest gap may be a multiple of the period too.
std::int64_t gridOf(const Times& gaps) {
    const std::int64_t shortestNs = quantileOf(gaps, 0.1);
    for (int divisor = 1; divisor <= 8 && shortestNs / divisor >= 10'000; ++divisor) {
        const auto fits = [&](std::int64_t ns) { return isMultiple(ns, shortestNs / divisor); };
        if (10 * std::ranges::count_if(gaps, fits) >= 9 * std::ssize(gaps)) {
            const std::int64_t wholeNs = (shortestNs / divisor + 500) / 1000 * 1000;
            return std::abs(wholeNs - shortestNs / divisor) <= 2 ? wholeNs : shortestNs / divisor;
        }
    }
    return 0;
}

/// The mean of the gaps that are near their median, if most are.
std::int64_t usualGapOf(Times gaps) {
    const std::int64_t medianNs = quantileOf(gaps, 0.5);
    const std::size_t all = gaps.size();
    std::erase_if(gaps, [&](std::int64_t ns) { return std::abs(ns - medianNs) > medianNs / 5; });
    if (10 * gaps.size() < 6 * all) {
        return 0;
    }
    const std::int64_t meanNs =
        std::accumulate(gaps.begin(), gaps.end(), std::int64_t{0}) / std::ssize(gaps);
    std::int64_t stepNs = 1; // for four digits, which is all that the mean is good for
    while (meanNs / stepNs >= 10'000) {
        stepNs *= 10;
    }
    return (meanNs + stepNs / 2) / stepNs * stepNs;
}

void findPeriod(Stints stints, LoopShape& loop) {
    Times gaps;
    Times dueGaps;
    Times sleeps;
    for (std::size_t i = 1; i < stints.size(); ++i) {
        const Stint& before = *stints[i - 1];
        const Stint& stint = *stints[i];
        if (before.wasReleased && stint.wasReleased) {
            gaps.push_back(stint.releasedNs - before.releasedNs);
        }
        if (before.dueNs != 0 && stint.dueNs != 0) {
            dueGaps.push_back(stint.dueNs - before.dueNs);
            sleeps.push_back(stint.askedNs);
        }
    }
    const bool hasTimer = loop.releasedBy <= ReleasedBy::RelativeTimer && !dueGaps.empty();
    if (hasTimer && loop.releasedBy == ReleasedBy::Timer) {
        loop.periodNs = gridOf(dueGaps);
        loop.isOnGrid = loop.periodNs > 0;
    }
    if (loop.isOnGrid || gaps.size() < (hasTimer ? 1U : 3U)) {
        return;
    }
    loop.periodNs = usualGapOf(gaps);
    // A loop that computes each sleep from a fixed schedule has even gaps and uneven sleeps.
    if (hasTimer && spreadOf(sleeps) <= std::max<std::int64_t>(spreadOf(dueGaps), 1000)) {
        loop.sleepNs = std::max<std::int64_t>(quantileOf(sleeps, 0.5), 0);
        loop.periodNs = loop.periodNs > 0 ? loop.periodNs : usualGapOf({quantileOf(gaps, 0.5)});
    }
}

} // namespace

std::optional<LoopShape> findLoop(std::span<const Stint> stints) {
    // The earlier half may be start-up, which has waits of its own.
    const auto wait = waitForWork(stints.subspan(stints.size() >= 16 ? stints.size() / 2 : 0));
    if (!wait) {
        return std::nullopt;
    }
    std::vector<const Stint*> own;
    for (const Stint& stint : stints) {
        if (stint.wait.isSameAs(*wait)) {
            own.push_back(&stint);
        }
    }
    LoopShape loop{.wait = *wait, .releases = own.size()};
    const Stints recent = Stints(own).last(own.size() >= 16 ? own.size() * 3 / 4 : own.size());
    findReleaser(recent, loop);
    findPeriod(recent, loop);
    const auto fits = [&](std::size_t i) {
        if (loop.isOnGrid) {
            return own[i]->dueNs != 0 && own[i + 1]->dueNs != 0 &&
                   isMultiple(own[i + 1]->dueNs - own[i]->dueNs, loop.periodNs);
        }
        return loop.sleepNs == 0 || std::abs(own[i]->askedNs - loop.sleepNs) <= loop.sleepNs / 5;
    };
    std::size_t first = 0;
    while (first + recent.size() < own.size() && !fits(first)) {
        ++first;
    }
    loop.firstSteady = static_cast<std::size_t>(own[first] - stints.data());
    return loop;
}

} // namespace latlab::agent
