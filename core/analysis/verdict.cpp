#include "core/analysis/verdict.h"

#include "agent/protocol/catalog_outside.h"
#include "agent/protocol/text.h"
#include "core/analysis/figures.h"
#include "core/analysis/test_figures.h"

#include <algorithm>

namespace latlab {
namespace {

std::optional<std::int64_t> maximum(const Moments& moments) {
    return moments.samples > 0 ? std::optional(moments.maxNs) : std::nullopt;
}

std::string whereAndWhen(const Run& run, const Moments& total) {
    const auto worst = std::ranges::find_if(run.series, [&](const Series& series) {
        return run.isPrimary(series) && series.tally.moments.maxNs == total.maxNs;
    });
    if (run.isImported() && run.series.size() == 1) { // there is no more to tell
        return "was " + roundedTime(static_cast<double>(total.maxNs));
    }
    if (isPaired(run.plan.settings) && run.hasTimeline()) {
        return "came at " + lengthText(total.maxAtNs);
    }
    return (run.plan.test == "probe" || run.plan.test == "inversion" ||
                    run.plan.test == "pendulum" || run.plan.test == "unknown"
                ? "came in the series "
                : "came on ") +
           worst->info.name + (run.hasTimeline() ? " at " + lengthText(total.maxAtNs) : "");
}

std::string withoutSamples(const Run& run) {
    const bool running = run.state == RunState::Running;
    // The tracer is silent about a spin that finds nothing, so there is no maximum to judge.
    if (run.plan.test == "hardware" && !brokeOff(run.state) && !run.maxIsLowerBound() &&
        run.elapsedNs > run.plan.settings.nsOf("window")) {
        const Nanoseconds threshold(run.plan.settings.nsOf("threshold"));
        return "No gap above " + exactTime(threshold) +
               (running ? " so far" : " in " + roughLength(run.elapsedNs)) +
               (!run.deadline ? "."
                : *run.deadline >= threshold
                    ? ", and so none above the " + exactTime(*run.deadline) + " deadline."
                    : ". The test could not see a smaller one that missed the " +
                          exactTime(*run.deadline) + " deadline.");
    }
    if (run.plan.test == "wakeup" && !brokeOff(run.state)) {
        return running ? "Waiting for one of the chosen tasks to be woken."
                       : std::string("None of the chosen tasks was woken on the chosen CPUs") +
                             (run.deadline ? ", so the deadline was not put to the test." : ".");
    }
    if (run.plan.test == "probe" && running) {
        return std::ranges::count(run.events, "program", &Event::kind) > 0
                   ? "Waiting for the program's first sound cycle."
                   : "Waiting for a program to open its probe.";
    }
    return running            ? "Waiting for the first sample."
           : run.isImported() ? "The file holds no samples."
                              : "The run ended before its first sample.";
}

/// Zero unless a probed loop hangs right now, for longer than the deadline or else a second.
std::int64_t hangingNs(const Run& run) {
    const auto overdue = run.metrics.find(overdueMetric);
    return run.state == RunState::Running && overdue != run.metrics.end() &&
                   overdue->second > run.deadline.value_or(std::chrono::seconds(1)).count()
               ? overdue->second
               : 0;
}

std::string withUnanswered(const Run& run, const Moments& total) {
    const std::string what = unansweredText(run) + " never came in time.";
    return (run.deadline ? "Missed the " + exactTime(*run.deadline) + " deadline: " : "") + what +
           (total.samples == 0 ? ""
                               : " The worst of the other " + grouped(total.samples) + ' ' +
                                     whereAndWhen(run, total) + '.');
}

/// Absent until the pace is known.
std::optional<double> timeLeftNs(const Run& run, const Series& series, std::int64_t loops) {
    const auto samples = static_cast<double>(series.tally.moments.samples);
    const auto intervalNs = static_cast<double>(
        series.info.inForce.valueOr("interval", Nanoseconds(run.plan.settings.nsOf("interval")))
            .count());
    if (intervalNs <= 0 && samples == 0) {
        return std::nullopt;
    }
    return (static_cast<double>(loops) - samples) *
           (intervalNs > 0 ? intervalNs : static_cast<double>(run.elapsedNs) / samples);
}

} // namespace

Verdict verdictOf(RunState state, std::optional<Nanoseconds> deadline,
                  std::optional<std::int64_t> maxNs, bool maxIsLowerBound) {
    if (!deadline || !maxNs) {
        return Verdict::None;
    }
    if (*maxNs > deadline->count()) {
        return Verdict::Missed;
    }
    return brokeOff(state) || maxIsLowerBound ? Verdict::None : Verdict::Met;
}

Verdict verdictOf(const Run& run) {
    return run.deadline && (run.hasUnanswered() || hangingNs(run) > 0)
               ? Verdict::Missed
               : verdictOf(run.state, run.deadline, maximum(run.totalMoments()),
                           run.maxIsLowerBound());
}

Verdict verdictOf(const RunSummary& run) {
    return run.deadline && std::ranges::count(itemsOf(run.warningIds), unansweredWarning) > 0
               ? Verdict::Missed
               : verdictOf(run.state, run.deadline, run.maxNs, run.maxIsLowerBound);
}

std::string verdictSentence(const Run& run) {
    const Moments total = run.totalMoments();
    const bool running = run.state == RunState::Running;
    if (const std::int64_t ns = hangingNs(run); ns > 0) {
        return "The loop hangs: its cycle has been due for " +
               roundedTime(static_cast<double>(ns)) + '.';
    }
    if (run.hasUnanswered()) {
        return withUnanswered(run, total);
    }
    if (total.samples == 0) {
        return withoutSamples(run);
    }
    const bool hidesSome = run.isImported() && run.maxIsLowerBound();
    const std::string worst =
        (hidesSome ? "worst known of " : "worst of ") + grouped(total.samples) +
        (total.samples == 1 ? " sample" : " samples") + ' ' + whereAndWhen(run, total) + ".";
    if (!run.deadline) {
        return "The " + worst;
    }
    const std::string deadline = "the " + exactTime(*run.deadline) + " deadline";
    const std::string margin = roundedTime(
        std::abs(static_cast<double>(run.deadline->count()) - static_cast<double>(total.maxNs)));
    switch (verdictOf(run.state, run.deadline, total.maxNs, run.maxIsLowerBound())) {
    case Verdict::Missed:
        return "Missed " + deadline + (run.maxIsLowerBound() ? " by at least " : " by ") + margin +
               ": the " + worst;
    case Verdict::Met:
        return (running ? "Meeting " + deadline + " so far" : "Met " + deadline) + ", with " +
               margin + " to spare: the " + worst;
    case Verdict::None:
        break;
    }
    return "No verdict on " + deadline +
           (brokeOff(run.state) ? ", because the run broke off"
                                : ", because the maximum is not known") +
           ": the " + worst;
}

std::string verdictWithMaximum(const Run& run) {
    const auto maxNs = maximum(run.totalMoments());
    const bool saysIt = run.isImported() && run.series.size() == 1;
    return (maxNs && !saysIt ? "Maximum " + maximumText(maxNs, run.maxIsLowerBound()) + ". " : "") +
           verdictSentence(run);
}

Progress progressOf(const Run& run) {
    const Settings& settings = run.plan.settings;
    const auto elapsedNs = static_cast<double>(run.elapsedNs);
    const std::string done = clockTime(run.elapsedNs) + " done";
    double leftNs = 0;
    if (settings.nsOf("duration") > 0) {
        leftNs = static_cast<double>(settings.nsOf("duration")) +
                 2 * static_cast<double>(settings.nsOf("trim")) - elapsedNs;
    } else if (const std::int64_t loops = settings.numberOr("loops", 0); loops > 0) {
        for (const Series& series : run.series) { // the slowest decides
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
