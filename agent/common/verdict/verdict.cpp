#include "agent/common/verdict/verdict.h"

#include "agent/common/catalog/catalog.h"
#include "agent/common/catalog/pair_settings.h"

#include <algorithm>
#include <tuple>

namespace latlab {
namespace {

bool hasSeriesOf(const RunEvidence& run, const char* quantity) {
    return std::ranges::any_of(
        run.series, [&](const RunEvidence::Series& one) { return one.info.quantity == quantity; });
}

/// Sets the judgement's quantity, and its maximum over all series of that quantity.
void chooseQuantity(const RunEvidence& run, const std::string& quantity, Judgement& judgement) {
    judgement.quantity = quantity;
    judgement.maxNs.reset();
    for (const RunEvidence::Series& series : run.series) {
        if (series.info.quantity == quantity && series.tally.moments.samples > 0) {
            judgement.maxNs = std::max(judgement.maxNs, std::optional(series.tally.moments.maxNs));
        }
    }
}

std::optional<std::size_t> worstSeriesOf(const RunEvidence& run) {
    const auto badness = [&](std::size_t position) {
        const std::int64_t maxNs = run.series[position].tally.moments.maxNs;
        const auto deadline = run.deadlineOf(run.series[position]);
        return std::tuple(
            deadline && maxNs > deadline->count(), run.isRequiredLoop(run.series[position]),
            deadline ? static_cast<double>(maxNs) / static_cast<double>(deadline->count()) : 0,
            maxNs);
    };
    std::optional<std::size_t> worst;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        if (run.isJudged(run.series[i]) && run.series[i].tally.moments.samples > 0 &&
            (!worst || badness(i) > badness(*worst))) {
            worst = i;
        }
    }
    return worst;
}

struct Delay {
    std::string quantity;
    std::int64_t atLeastNs = 0;
};

/// A delay that must have happened although no sample shows it. Stored runs may lack the series of
/// response times or of hold-ups.
Delay impliedDelay(const RunEvidence& run, const Judgement& judgement) {
    if (lacksResponseTimes(run) && judgement.maxNs) {
        constexpr std::int64_t largestNs = INT64_MAX / 2;
        return {responseTimeQuantity, std::min(*judgement.maxNs, largestNs) +
                                          std::min(run.plan.settings.nsOf(key::work), largestNs)};
    }
    if (run.hasWarning("periods-missed")) {
        return {holdUpQuantity, run.plan.settings.nsOf(key::interval)};
    }
    return {judgement.quantity,
            run.state == RunState::Running ? run.metric(overdueMetric).value_or(0) : 0};
}

} // namespace

const char* verdictName(Verdict verdict) {
    return verdict == Verdict::Met ? "met" : verdict == Verdict::Missed ? "missed" : "none";
}

Judgement judgeDeadline(const RunEvidence& run) {
    Judgement judgement{.worstSeries = worstSeriesOf(run)};
    if (!run.series.empty()) {
        chooseQuantity(run,
                       run.deadline && hasSeriesOf(run, responseTimeQuantity)
                           ? responseTimeQuantity
                           : run.series.front().info.quantity,
                       judgement);
    }
    if (!run.hasDeadline()) {
        return judgement;
    }
    const auto* worst = judgement.worstSeries ? &run.series[*judgement.worstSeries] : nullptr;
    judgement.deadline = worst != nullptr ? run.deadlineOf(*worst) : run.deadline;
    const std::int64_t deadlineNs = judgement.deadline.value_or(Nanoseconds::max()).count();
    judgement.verdict = Verdict::Missed;
    const bool isLate = worst != nullptr && worst->tally.moments.maxNs > deadlineNs;
    if (isLate) {
        chooseQuantity(run, worst->info.quantity, judgement);
    }
    if (worst != nullptr && run.plan.traits().sampling == Sampling::Jobs) {
        judgement.maxNs = worst->tally.moments.maxNs; // a slower thread may have more time
    }
    judgement.allowed = allowedMissesOf(run.plan.settings);
    judgement.hasMisses = isLate || run.hasWarning(unansweredWarning);
    // An export or a time range has no counts, so it cannot show how its misses were spread.
    const bool isUncounted = judgement.allowed.any() && !run.longestMissRun();
    const bool isBorne = isUncounted || run.bearsItsMisses();
    if (isLate && !isBorne) {
        return judgement;
    }
    const Delay delay = impliedDelay(run, judgement);
    const std::int64_t cycles =
        delay.atLeastNs / std::max<std::int64_t>(run.plan.settings.nsOf(key::interval), 1) + 1;
    if (delay.atLeastNs > deadlineNs && !judgement.allowed.covers(cycles, cycles)) {
        return {Verdict::Missed,   {},  delay.quantity, delay.atLeastNs, {}, judgement.deadline,
                judgement.allowed, true};
    }
    if (judgement.hasMisses && !isBorne) {
        return judgement;
    }
    judgement.reasons = gapsIn(run);
    if (judgement.hasMisses && isUncounted) {
        judgement.reasons.push_back({"misses-not-counted",
                                     "it is not known how its misses were spread",
                                     "The run allows some misses, but they were counted only for "
                                     "the whole run and its own deadline."});
    }
    judgement.verdict = judgement.reasons.empty() ? Verdict::Met : Verdict::None;
    return judgement;
}

bool lacksResponseTimes(const RunEvidence& run) {
    const TestDescription* test = testNamed(run.plan.test);
    return test != nullptr && test->traits.deadlineCoversWork &&
           run.plan.settings.nsOf(key::work) > 0 && !hasSeriesOf(run, responseTimeQuantity);
}

RunStatus statusOf(const Judgement& judgement, RunState state) {
    if (brokeOff(state)) {
        return RunStatus::BrokeOff;
    }
    if (judgement.verdict == Verdict::Missed) {
        return RunStatus::Missed;
    }
    return judgement.reasons.empty() ? RunStatus::Done : RunStatus::NoVerdict;
}

std::string quantityName(const std::string& quantity, const std::string& test) {
    constexpr auto names = std::to_array<std::pair<std::string_view, const char*>>(
        {{"latency", "wake-up latency"},
         {"user_latency", "wake-up latency"},
         {"switch", "switch time"},
         {"wait", "wait for the mutex"},
         {"cycle", "cycle time"},
         {holdUpQuantity, "hold-up"},
         {preemptedQuantity, "preemption"}});
    const auto* named =
        std::ranges::find_if(names, [&](const auto& one) { return one.first == quantity; });
    // An imported table of numbers does not say what its latencies measure.
    const TestDescription* known = testNamed(test);
    if (named != names.end() && known != nullptr && !known->traits.needsPeer) {
        return named->second;
    }
    std::string words = quantity.empty() ? "latency" : quantity;
    std::ranges::replace(words, '_', ' ');
    return words;
}

} // namespace latlab
