#include "core/analysis/claim.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/model/target_facts.h"

#include <algorithm>

namespace latlab {
namespace {

/// A run with fewer samples is too short for a claim (docs/runs.md gives the source).
constexpr std::uint64_t samplesForAClaim = 100'000'000;

/// Such a test takes a sample only when something goes wrong, so its count is not a sample size.
bool countsOnlyGaps(const Run& run) {
    const TestTraits traits = run.plan.traits();
    return traits.sampling == Sampling::GapsOnly || (traits.spins && !run.isImported());
}

std::string supportedBound(const Run& run, std::uint64_t samples, const std::string& what) {
    if (countsOnlyGaps(run) || samples < 30) {
        return "It shows that " + what + " did not happen while the test was measuring.";
    }
    // The rule of three: no event in n trials bounds its rate by 3/n, with 95% confidence.
    return "If the samples are independent and the conditions stay the same, " + what +
           " is rarer than 1 in " + roughCount(samples / 3) + ", with 95% confidence.";
}

std::string limitsOf(const Run& run, std::uint64_t samples) {
    std::string text = "It is no guarantee: a rarer delay, another load or another setting may "
                       "give a worse case.";
    if (samples < samplesForAClaim && !countsOnlyGaps(run)) {
        text += " A claim about a product usually needs 100 million samples or more.";
    }
    if (!run.isImported() && loadsThroughout(run).empty()) {
        text += " It says nothing about the target under load.";
    }
    if (run.wasEmulated()) {
        text += " The target was emulated, so it says nothing about any hardware.";
    }
    return text;
}

/// " on CPU 0" if the loads ran on only some of the target's CPUs.
std::string placeOfLoads(const Run& run) {
    CpuList loaded;
    for (const LoadSpan& span : loadSpans(run)) {
        const auto cpus = cpusInList(span.load.settings.valueOr(key::ranOn, ""));
        loaded = together(loaded, cpus.value_or(CpuList()));
    }
    return loaded.empty() || within(usableCpusOf(run.facts), loaded) ? ""
                                                                     : " on " + cpusText(loaded);
}

Claim claimWithMisses(const Run& run, const Judgement& judgement, const std::string& basis) {
    auto [count, exact] = countLate(run);
    if (run.hasUnanswered()) {
        count += std::max<std::uint64_t>(unansweredCount(run), 1);
        exact = exact && unansweredCount(run) > 0;
    } else if (count == 0) { // the miss has no sample
        count = 1;
        exact = false;
    }
    const std::string evidence = (exact ? "" : "At least ") + grouped(count) +
                                 (count == 1 ? " miss" : " misses") + " in " + basis;
    const std::string deadline =
        (run.deadline ? exactTime(*run.deadline) : "the deadlines") + judgement.allowed.clause();
    if (judgement.verdict != Verdict::Missed) {
        return {evidence,
                judgement.verdict == Verdict::Met ? "It shows that this run met " + deadline + '.'
                                                  : "It shows that misses can happen.",
                limitsOf(run, run.totalMoments().samples)};
    }
    return {evidence,
            (judgement.allowed.any() ? "One burst" : "One miss") +
                (" is enough: under these conditions the target does not meet " + deadline) + '.',
            run.spikes.empty() ? "It does not show the cause, or how bad the worst case can get."
                               : "It does not show how bad the worst case can get."};
}

} // namespace

std::map<std::string, bool> loadsThroughout(const Run& run) {
    std::map<std::string, double> onNs;
    for (const LoadSpan& span : loadSpans(run)) {
        const std::int64_t endNs = std::min(span.endNs.value_or(run.elapsedNs), run.elapsedNs);
        if (endNs > run.fromNs) {
            onNs[span.load.name] += static_cast<double>(endNs - std::max(span.startNs, run.fromNs));
        }
    }
    std::map<std::string, bool> loads;
    for (const auto& [name, ns] : onNs) {
        loads[name] = ns >= 0.95 * static_cast<double>(run.lengthNs());
    }
    return loads;
}

std::string loadsPhrase(const Run& run) {
    if (run.isImported()) {
        return "under unknown load";
    }
    std::vector<std::string> phrases;
    for (const bool throughout : {true, false}) {
        std::vector<std::string> names;
        for (const auto& [name, whole] : loadsThroughout(run)) {
            if (whole == throughout) {
                names.push_back(name);
            }
        }
        if (!names.empty()) {
            phrases.push_back("under the " + fullList(names) +
                              (names.size() > 1 ? " loads" : " load") +
                              (throughout ? "" : " for part of the time"));
        }
    }
    return phrases.empty() ? "with no load from the lab"
                           : join(phrases, ", and ") + placeOfLoads(run);
}

Claim claimOf(const Run& run) {
    const Tally total = run.total();
    const std::uint64_t samples = total.moments.samples;
    const Judgement judgement = judgementOf(run);
    if (samples == 0) {
        return judgement.verdict != Verdict::Met
                   ? Claim{}
                   : Claim{"No gap over " + roughLength(run.lengthNs()) + ", " + loadsPhrase(run) +
                               '.',
                           supportedBound(run, 0, "a miss"), limitsOf(run, 0)};
    }
    const std::uint64_t skipped = run.plan.traits().timesPeriods ? total.moments.missedPeriods : 0;
    // Streams run for longer than the time that is measured.
    const std::int64_t lengthNs =
        std::min(run.lengthNs(),
                 run.plan.settings.has(key::trim) && run.plan.settings.nsOf(key::duration) > 0
                     ? run.plan.settings.nsOf(key::duration)
                     : INT64_MAX);
    const std::string basis =
        roughCount(samples + unansweredCount(run)) +
        (run.plan.traits().timesPeriods ? " period"
         : run.followsProgram()         ? " job"
         : countsOnlyGaps(run)          ? " gap"
                                        : " sample") +
        (samples == 1 ? "" : "s") + (lengthNs > 0 ? " over " + roughLength(lengthNs) : "") + ", " +
        loadsPhrase(run) + '.' +
        (skipped == 0 ? ""
                      : " Another " + roughCount(skipped) + (skipped == 1 ? " was" : " were") +
                            " lost to overruns while a thread was late.");
    const std::string worst = roundedNs(total.moments.maxNs);
    if (judgement.verdict == Verdict::Missed || judgement.hasMisses) {
        return claimWithMisses(run, judgement, basis);
    }
    if (run.mayLackWorstSample()) {
        return {"A maximum of at least " + worst + " in " + basis,
                "It shows that " + worst + " can happen.",
                brokeOff(run.state)
                    ? "It gives no upper bound: a longer delay may have aborted the run."
                    : "It gives no upper bound, because the true maximum is not known."};
    }
    const bool met = judgement.verdict == Verdict::Met || judgement.isMetSoFar();
    if (run.hasDeadline() && !met) {
        return {"Nothing above " + worst + " in " + basis,
                "It shows that " + worst + " can happen.",
                "It does not show that the deadline is met."};
    }
    return {(met ? "No miss" : "Nothing above " + worst) + " in " + basis,
            supportedBound(run, samples, met ? "a miss" : "a worse sample"),
            limitsOf(run, samples)};
}

} // namespace latlab
