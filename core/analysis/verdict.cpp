#include "core/analysis/verdict.h"

#include "agent/common/catalog/catalog.h"
#include "core/analysis/test_summary.h"
#include "core/util/lists.h"

#include <algorithm>
#include <set>

namespace latlab {
namespace {

/// " on CPU 0 at 1.2 s", or as much of that as the run recorded.
std::string placeOf(const Run& run, const Series& worst) {
    std::string when = run.hasTimeline() ? " at " + lengthText(worst.tally.moments.maxAtNs) : "";
    const std::string& name = worst.info.name;
    if ((run.isImported() && run.series.size() == 1) ||
        (run.plan.traits().needsPeer && run.hasTimeline())) {
        return when;
    }
    if (name.starts_with("CPU ") || name.starts_with("Thread ")) {
        return " on " +
               (run.isPrimary(worst) || !worst.info.cpu
                    ? name
                    : "CPU " + std::to_string(*worst.info.cpu)) +
               when;
    }
    return (run.isPrimary(worst) ? " in the series " + name : "") + when;
}

/// "the worst wake-up latency in 1,000 samples came on CPU 0 at 1.2 s". If another of the
/// quantities that the deadline covers was worse, it gives both.
std::string worstClause(const Run& run, const Series& worst) {
    const Moments total = run.totalMoments();
    const std::string place = placeOf(run, worst);
    const std::string primary =
        std::string(run.isImported() && run.maxIsLowerBound() ? "the worst known " : "the worst ") +
        quantityName(run.series.front().info.quantity, run.plan.test);
    if (run.isPrimary(worst)) {
        return primary + " in " + counted(total.samples, "sample") +
               (place.empty() ? " was " + roundedNs(total.maxNs) : " came" + place);
    }
    return "the worst " + quantityName(worst.info.quantity, run.plan.test) + " was " +
           roundedNs(worst.tally.moments.maxNs) + place +
           (total.samples > 0 ? ", and " + primary + ' ' + roundedNs(total.maxNs) : "");
}

const Series& worstPrimarySeries(const Run& run) {
    return *std::ranges::max_element(run.series, {}, [&](const Series& series) {
        return run.isPrimary(series) ? series.tally.moments.maxNs : INT64_MIN;
    });
}

std::string deadlineText(const Run& run) {
    return run.followsProgram() ? "the deadlines"
                                : "the " + exactTime(run.deadline.value()) + " deadline";
}

/// It names the first two causes.
std::string noVerdictClause(const Run& run, const Judgement& judgement) {
    std::vector<std::string> causes;
    const bool mayCome = std::ranges::all_of(judgement.reasons, &EvidenceGap::mayClose);
    for (const EvidenceGap& reason : judgement.reasons) {
        if (reason.mayClose == mayCome && reason.id != stillRunningGap && causes.size() < 2) {
            causes.push_back(reason.cause);
        }
    }
    return "No verdict on " + deadlineText(run) + (mayCome ? " yet" : "") + ", because " +
           fullList(causes);
}

/// The tracer reports nothing for a spin that finds no gap, so a complete run without samples is
/// the best result.
std::optional<std::string> withoutGaps(const Run& run, const Judgement& judgement) {
    const std::vector<std::string> gaps = gapIdsOf(run);
    const bool running = run.state == RunState::Running;
    if (run.plan.traits().sampling != Sampling::GapsOnly || gaps.size() > (running ? 1 : 0) ||
        (run.deadline && judgement.verdict != Verdict::Met && !judgement.isMetSoFar())) {
        return std::nullopt;
    }
    const std::string found = " gap above " +
                              exactTime(Nanoseconds(run.plan.settings.nsOf(key::threshold))) +
                              (running ? " so far." : " in " + roughLength(run.elapsedNs) + '.');
    return !run.deadline
               ? "No" + found
               : (running ? "Meeting " : "Met ") + deadlineText(run) + ": there was no" + found;
}

std::string withoutSamples(const Run& run, const Judgement& judgement) {
    if (auto sentence = withoutGaps(run, judgement)) {
        return *sentence;
    }
    const Sampling sampling = run.plan.traits().sampling;
    if (run.state != RunState::Running) {
        return run.hasDeadline() ? noVerdictClause(run, judgement) + '.'
               : sampling == Sampling::Recorded && !brokeOff(run.state)
                   ? "None of the chosen tasks was woken on the chosen CPUs."
               : run.isImported() ? "The file holds no samples."
                                  : "The run ended before its first sample.";
    }
    if (run.effective.valueOr(key::silent, false)) {
        return "The console stays silent while the target measures. The results come at the end, "
               "or when you stop.";
    }
    if (sampling == Sampling::Probed) {
        return std::ranges::count(run.events, Event::Kind::Program, &Event::kind) > 0
                   ? "Waiting for the program's first valid cycle."
                   : "Waiting for a program to open its probe.";
    }
    if (sampling == Sampling::Jobs) {
        return "Waiting for the program's threads to settle into their loops.";
    }
    return sampling == Sampling::Recorded ? "Waiting for one of the chosen tasks to be woken."
                                          : "Waiting for the first sample.";
}

/// Zero unless a loop is hanging now, for longer than the deadline (or a second, if there is none).
std::int64_t hangingNs(const Run& run) {
    const auto overdue = run.metrics.find(overdueMetric);
    return run.state == RunState::Running && overdue != run.metrics.end() &&
                   (run.followsProgram() ||
                    overdue->second > run.deadline.value_or(std::chrono::seconds(1)).count())
               ? overdue->second
               : 0;
}

std::string unusedAllowance(const Judgement& judgement) {
    return judgement.allowed.any() ? " No cycle missed," + judgement.allowed.clause() + '.' : "";
}

std::string withUnanswered(const Run& run) {
    const std::uint64_t samples = run.totalMoments().samples;
    return (run.deadline ? "Missed " + deadlineText(run) + ": " : "") + unansweredText(run) +
           " never came in time." +
           (samples == 0 ? ""
                         : " Of the others, " + worstClause(run, worstPrimarySeries(run)) + '.');
}

/// For a run that has misses, and allows some.
std::string withAllowance(const Run& run, const Judgement& judgement) {
    const std::string subject = deadlineText(run) + judgement.allowed.clause();
    const std::string head = judgement.verdict == Verdict::Missed ? "Missed " + subject
                             : judgement.verdict == Verdict::Met  ? "Met " + subject
                             : judgement.isMetSoFar()             ? "So far meeting " + subject
                                                                  : noVerdictClause(run, judgement);
    const std::string bursts = burstsText(run);
    return head + '.' + (bursts.empty() ? "" : ' ' + bursts) +
           (run.hasUnanswered() ? ' ' + unansweredText(run) + " never came in time." : "") +
           (judgement.worstSeries
                ? " T" + worstClause(run, run.series.at(*judgement.worstSeries)).substr(1) + '.'
                : "");
}

std::string withDeadline(const Run& run, const Judgement& judgement) {
    const Series& worst = run.series.at(*judgement.worstSeries);
    const std::int64_t worstNs = worst.tally.moments.maxNs;
    const std::string margin = roundedTime(
        std::abs(static_cast<double>(run.deadline->count()) - static_cast<double>(worstNs)));
    const std::string detail = ": " + worstClause(run, worst) + '.';
    if (judgement.verdict == Verdict::Missed) {
        return "Missed " + deadlineText(run) +
               (worstNs <= run.deadline->count()
                    ? ": the " + quantityName(judgement.quantity, run.plan.test) +
                          " was at least " + roundedNs(judgement.maxNs.value_or(0)) + '.'
                    : (run.maxIsLowerBound() ? " by at least " : " by ") + margin + detail);
    }
    if (judgement.verdict == Verdict::None && !judgement.isMetSoFar()) {
        return noVerdictClause(run, judgement) + ". T" + worstClause(run, worst).substr(1) + '.';
    }
    return (judgement.isMetSoFar() ? "Meeting " + deadlineText(run) + " so far"
                                   : "Met " + deadlineText(run)) +
           ", with " + margin + " to spare" + detail + unusedAllowance(judgement);
}

std::string withThreads(const Run& run, const Judgement& judgement) {
    const Series& worst = run.series.at(judgement.worstSeries.value());
    const std::int64_t worstNs = worst.tally.moments.maxNs;
    const std::string took =
        roundedNs(worstNs) +
        (run.hasTimeline() ? " at " + lengthText(worst.tally.moments.maxAtNs) : "");
    if (judgement.verdict == Verdict::Missed) {
        const auto [count, exact] =
            missesOf(run, *judgement.worstSeries, judgement.deadline.value());
        const std::uint64_t others = countLate(run).count - count;
        return "The thread " + worst.info.name + " missed its " + shortTime(*judgement.deadline) +
               " deadline in " + (exact ? "" : "at least ") +
               grouped(std::max<std::uint64_t>(count, 1)) + " of " +
               counted(worst.tally.moments.samples, "job") + ". Its worst took " + took + '.' +
               (others == 0 ? "" : " Other threads missed " + counted(others, "deadline") + '.');
    }
    if (!judgement.deadline || (judgement.verdict == Verdict::None && !judgement.isMetSoFar())) {
        return noVerdictClause(run, judgement) + ". The worst job of " + worst.info.name +
               " took " + took + '.';
    }
    return std::string(judgement.isMetSoFar() ? "Meeting every deadline so far"
                                              : "Met every deadline") +
           ". The worst job of " + worst.info.name + " had " +
           roundedNs(judgement.deadline->count() - worstNs) + " of its " +
           shortTime(*judgement.deadline) + " to spare." + unusedAllowance(judgement);
}

/// Absent until the sample rate is known.
std::optional<double> timeLeftNs(const Run& run, const Series& series, std::int64_t loops) {
    const auto samples = static_cast<double>(series.tally.moments.samples);
    const auto intervalNs = static_cast<double>(
        series.info.effective
            .valueOr(key::interval, Nanoseconds(run.plan.settings.nsOf(key::interval)))
            .count());
    if (intervalNs <= 0 && samples == 0) {
        return std::nullopt;
    }
    return (static_cast<double>(loops) - samples) *
           (intervalNs > 0 ? intervalNs : static_cast<double>(run.elapsedNs) / samples);
}

} // namespace

Judgement judgementOf(const Run& run) {
    return judgeDeadline(run.evidence());
}

Verdict verdictOf(const Run& run) {
    return judgementOf(run).verdict;
}

CountAbove missesOf(const Run& run, std::size_t position, Nanoseconds deadline) {
    const auto thread = std::ranges::find(run.threads, position, &ThreadProfile::series);
    return thread != run.threads.end() && run.fromNs == 0 && !run.metrics.empty()
               ? CountAbove{static_cast<std::uint64_t>(thread->misses), true}
               : countAbove(run.series[position].tally, deadline.count());
}

CountAbove countLate(const Run& run) {
    if (!run.followsProgram()) {
        const std::string quantity = judgementOf(run).quantity;
        const auto lateIn = [&](const std::string& one) {
            return countAbove(run.totalOf(one), run.deadline.value().count());
        };
        CountAbove late = lateIn(quantity);
        std::set<std::string> others;
        // A response time contains the wake-up. The other quantities can be late in other cycles.
        for (const Series& series : run.series) {
            const std::string& other = series.info.quantity;
            if (other != quantity && quantity != responseTimeQuantity &&
                deadlineCovers(other, run.series.front().info.quantity) &&
                series.tally.moments.maxNs > run.deadline.value().count()) {
                others.insert(other);
            }
        }
        for (const std::string& other : others) {
            late = {std::max(late.count, lateIn(other).count), false};
        }
        return late;
    }
    const RunEvidence evidence = run.evidence();
    CountAbove sum{0, true};
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        if (const auto deadline = evidence.deadlineOf(evidence.series[i]);
            deadline && run.isPrimary(run.series[i])) {
            const auto [count, exact] = missesOf(run, i, *deadline);
            sum = {sum.count + count, sum.exact && exact};
        }
    }
    return sum;
}

std::vector<Warning> otherWarnings(const Run& run, const Judgement& judgement) {
    std::vector<Warning> warnings = run.warnings;
    std::erase_if(warnings, [&](const Warning& warning) {
        return std::ranges::count(judgement.reasons, warning.message, &EvidenceGap::message) > 0;
    });
    return warnings;
}

std::vector<std::string> gapIdsOf(const Run& run) {
    RunEvidence evidence = run.evidence();
    evidence.deadline.reset();
    return transformed(gapsIn(evidence), &EvidenceGap::id);
}

std::string verdictSentence(const Run& run) {
    if (const std::int64_t ns = hangingNs(run); ns > 0) {
        return "The loop hangs: its cycle has been due for " + roundedNs(ns) + '.';
    }
    const Judgement judgement = judgementOf(run);
    if (judgement.hasMisses && judgement.allowed.any()) {
        return withAllowance(run, judgement);
    }
    if (run.hasUnanswered()) {
        return withUnanswered(run);
    }
    if (run.followsProgram() && judgement.worstSeries) {
        return withThreads(run, judgement);
    }
    if (run.deadline && judgement.worstSeries) {
        return withDeadline(run, judgement);
    }
    if (run.totalMoments().samples == 0) {
        return judgement.verdict == Verdict::Missed ? "Missed " + deadlineText(run) + '.'
                                                    : withoutSamples(run, judgement);
    }
    return 'T' + worstClause(run, worstPrimarySeries(run)).substr(1) + '.';
}

std::string verdictWithMaximum(const Run& run) {
    const Judgement judgement = judgementOf(run);
    const bool saysIt = run.isImported() && run.series.size() == 1;
    return (judgement.maxNs && !saysIt
                ? "Maximum " + maximumText(judgement.maxNs, run.maxIsLowerBound()) + ". "
                : "") +
           verdictSentence(run);
}

Progress progressOf(const Run& run) {
    const Settings& settings = run.plan.settings;
    const auto elapsedNs = static_cast<double>(run.elapsedNs);
    const std::string done = clockTime(run.elapsedNs) + " done";
    if (run.state == RunState::Running && run.effective.valueOr(key::silent, false)) {
        return {std::nullopt, run.elapsedNs == 0 ? "Measuring, with the console silent"
                                                 : "Fetching the results: " + done};
    }
    double leftNs = 0;
    if (settings.nsOf(key::duration) > 0) {
        leftNs = static_cast<double>(settings.nsOf(key::duration)) +
                 2 * static_cast<double>(settings.nsOf(key::trim)) - elapsedNs;
    } else if (const std::int64_t loops = settings.valueOr(key::loops, 0); loops > 0) {
        for (const Series& series : run.series) { // the slowest series decides
            const auto own = timeLeftNs(run, series, loops);
            if (!own) {
                return {0, done};
            }
            leftNs = std::max(leftNs, *own);
        }
    } else {
        return {std::nullopt, done + ", until stopped"};
    }
    leftNs = std::clamp(leftNs, 0.0, 0x1p62);
    return {elapsedNs / std::max(elapsedNs + leftNs, 1.0),
            done + ", " + clockTime(static_cast<std::int64_t>(leftNs) + 999'999'999) + " left"};
}

} // namespace latlab
