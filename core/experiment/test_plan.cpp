#include "core/experiment/test_plan.h"

#include "agent/common/util/text.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/model/check_texts.h"
#include "core/model/finding_json.h"
#include "core/util/lists.h"

namespace latlab {
namespace {

Json planStepObject(const PlanStep& step) {
    Json percentiles = Json::array();
    for (const auto& [oneIn, limit] : step.limits.percentiles) {
        percentiles.push_back({{"one_in", oneIn}, {"ns", limit.count()}});
    }
    return {{"run", Json::parse(presetJson(step.run))},
            {"max_ns", step.limits.max.value_or(Nanoseconds(0)).count()},
            {"percentiles", percentiles},
            {"misses", step.limits.misses}};
}

PlanStep planStepFrom(const Json& json) {
    PlanStep step{parsePreset(dumped(json.at("run")))};
    if (const std::int64_t maxNs = integerFrom(json.at("max_ns"), 0); maxNs > 0) {
        step.limits.max = Nanoseconds(maxNs);
    }
    for (const Json& limit : json.at("percentiles")) {
        const auto oneIn = static_cast<std::uint64_t>(integerFrom(limit.at("one_in")));
        requireThat(std::ranges::count(percentileNames, oneIn, &PercentileName::oneIn) > 0,
                    "a percentile is unknown");
        step.limits.percentiles[oneIn] = Nanoseconds(integerFrom(limit.at("ns"), 1));
    }
    step.limits.misses = static_cast<std::uint64_t>(integerFrom(json.at("misses"), 0));
    return step;
}

void countMisses(const Run& run, bool hasResponses, StepEvidence& result) {
    const RunEvidence evidence = run.evidence();
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const Series& series = run.series[i];
        const auto deadline = evidence.deadlineOf(evidence.series[i]);
        if (!deadline || !evidence.isJudged(evidence.series[i])) {
            continue;
        }
        const bool isPrimary = run.isPrimary(series);
        // A late wake-up is also a late response.
        const bool isRepeated =
            hasResponses && series.info.quantity != responseTimeQuantity && isPrimary;
        const CountAbove late = isRepeated ? CountAbove() : missesOf(run, i, *deadline);
        const std::uint64_t overruns = isPrimary ? series.tally.moments.missedPeriods : 0;
        const std::uint64_t most =
            late.exact
                ? late.count
                : countAbove(series.tally, deadline->count() - deadline->count() / 50 - 1).count;
        result.fewestMisses += late.count + overruns;
        result.mostMisses += std::max(most, late.count) + overruns;
    }
    result.fewestMisses = std::max<std::uint64_t>(result.fewestMisses, 1);
    result.mostMisses = std::max(result.mostMisses, result.fewestMisses);
}

Demand demandOfTime(const std::string& name, std::int64_t ns, Nanoseconds limit) {
    const bool isMet = ns <= limit.count();
    return {isMet ? Verdict::Met : Verdict::Missed, name + " is " + roundedNs(ns) +
                                                        (isMet ? ", within" : ", above") +
                                                        " the limit of " + exactTime(limit) + '.'};
}

Demand demandOfMisses(const PlanStep& step, const StepEvidence& evidence) {
    const std::uint64_t allowed = step.limits.misses;
    const std::string deadline = step.run.deadline.empty()
                                     ? "A thread's deadline"
                                     : "The deadline of " + exactTime(parseTime(step.run.deadline));
    const std::string count =
        grouped(evidence.fewestMisses) +
        (evidence.mostMisses > evidence.fewestMisses ? " to " + grouped(evidence.mostMisses) : "");
    return {
        evidence.fewestMisses > allowed ? Verdict::Missed
        : evidence.mostMisses > allowed ? Verdict::None
                                        : Verdict::Met,
        deadline +
            (evidence.mostMisses == 0
                 ? " was never missed"
                 : " was missed in " + count + (evidence.mostMisses == 1 ? " cycle" : " cycles")) +
            (allowed > 0 ? ", and the plan allows " + grouped(allowed) : "") + '.' +
            (evidence.overruns == 0
                 ? ""
                 : " The run has " + counted(evidence.overruns, "overrun") +
                       (evidence.mostMisses == 0 ? ", since the deadline is longer than the period."
                                                 : ", and those count too."))};
}

Demand demandOfBursts(const AllowedMisses& allowed, const StepEvidence& evidence) {
    const bool isMet = evidence.mostMisses == 0 || evidence.bearsMisses;
    return {isMet ? Verdict::Met : Verdict::Missed,
            std::string("The deadline was ") + (isMet ? "met" : "missed") + allowed.clause() +
                ". " + (evidence.mostMisses == 0 ? "No cycle missed." : evidence.bursts)};
}

} // namespace

bool TestPlan::checksProgram() const {
    return std::ranges::any_of(checks,
                               [](const std::string& id) { return textOfCheck(id).needsProgram; });
}

Json toJson(const Qualification& qualification) {
    const TestPlan& plan = qualification.plan;
    return {{"name", plan.name},
            {"about", plan.about},
            {"file", plan.fileName},
            {"checks", plan.checks},
            {"steps", transformed(plan.steps, planStepObject)},
            {"gate_tolerance", orNull(plan.gateTolerance)},
            {"program", qualification.program},
            {"plan_run", qualification.planRun},
            {"findings", qualification.findings ? toJson(*qualification.findings) : Json()},
            {"trouble", qualification.trouble ? toJson(*qualification.trouble) : Json()},
            {"acceptance", qualification.acceptance}};
}

Qualification qualificationFrom(const Json& json) {
    Qualification qualification{{textFrom(json.at("name")), textFrom(json.at("about")),
                                 listFrom(json.at("checks"), textFrom),
                                 listFrom(json.at("steps"), planStepFrom)},
                                textFrom(json.at("program")),
                                integerFrom(json.at("plan_run"), 0)};
    requireThat(!qualification.plan.steps.empty(), "a plan has no step");
    qualification.plan.fileName = textFrom(json.at("file"));
    if (!json.at("gate_tolerance").is_null()) {
        qualification.plan.gateTolerance = json.at("gate_tolerance").get<double>();
    }
    if (!json.at("findings").is_null()) {
        qualification.findings = listFrom(json.at("findings"), findingFrom);
    }
    if (!json.at("trouble").is_null()) {
        qualification.trouble = failureFrom(json.at("trouble"));
    }
    qualification.acceptance = integerFrom(json.at("acceptance"), 0);
    return qualification;
}

StepEvidence StepEvidence::of(const Run& run) {
    const RunEvidence evidence = run.evidence();
    const Tally responses = run.totalOf(responseTimeQuantity);
    const bool hasResponses = responses.moments.samples > 0;
    StepEvidence result{run.state,
                        gapsIn(evidence),
                        {},
                        hasResponses ? responses : run.total(),
                        run.totalMoments().missedPeriods};
    for (const RunEvidence::Series& series : evidence.series) {
        if (const Moments& moments = series.tally.moments;
            evidence.isJudged(series) && moments.samples > 0) {
            result.worstNs = std::max(result.worstNs, std::optional(moments.maxNs));
        }
    }
    if (const Judgement judgement = judgementOf(run); judgement.hasMisses) {
        result.bearsMisses = evidence.bearsItsMisses();
        result.bursts = burstsText(run);
        result.worstNs = std::max(result.worstNs, judgement.maxNs);
        countMisses(run, hasResponses, result);
    }
    if (!result.worstNs && result.gaps.empty()) { // a test for gaps has found none
        result.worstNs = run.plan.settings.nsOf(key::threshold);
    }
    return result;
}

Verdict verdictOfAll(std::span<const Demand> demands) {
    const auto count = [&](Verdict verdict) {
        return std::ranges::count(demands, verdict, &Demand::verdict);
    };
    return count(Verdict::Missed) > 0                    ? Verdict::Missed
           : count(Verdict::None) > 0 || demands.empty() ? Verdict::None
                                                         : Verdict::Met;
}

Demand demandOfCheck(const Finding& finding) {
    return {finding.needsWork()                 ? Verdict::Missed
            : finding.status == Status::Unknown ? Verdict::None
                                                : Verdict::Met,
            textOfCheck(finding.id).title + " (" + statusName(finding.status) +
                "): " + finding.found};
}

std::vector<Demand> demandsOfStep(const PlanStep& step, const StepEvidence& evidence) {
    std::vector<Demand> demands = transformed(evidence.gaps, [](const EvidenceGap& gap) {
        return Demand{Verdict::None, gap.message};
    });
    if (step.limits.max && evidence.worstNs) {
        demands.push_back(demandOfTime("The maximum", *evidence.worstNs, *step.limits.max));
    }
    for (const auto& [oneIn, limit] : step.limits.percentiles) {
        const std::string name =
            std::ranges::find(percentileNames, oneIn, &PercentileName::oneIn)->name;
        if (const auto ns = percentile(evidence.tally, oneIn); !ns) {
            demands.push_back({Verdict::None, "The run has too few samples for " + name +
                                                  ", which needs " + grouped(oneIn) + '.'});
        } else if (evidence.state == RunState::Finished) { // until then, it can still fall
            demands.push_back(demandOfTime(name, *ns, limit));
        }
    }
    if (!step.run.deadline.empty() || traitsOfTest(step.run.test).sampling == Sampling::Jobs) {
        const AllowedMisses allowed =
            parseAllowedMisses(fact(step.run.settings, key::allowMisses.name));
        if (allowed.any()) {
            demands.push_back(demandOfBursts(allowed, evidence));
        }
        if (!allowed.any() || step.limits.misses > 0) {
            demands.push_back(demandOfMisses(step, evidence));
        }
    }
    return demands;
}

} // namespace latlab
