#include "core/text/run_json.h"

#include "core/analysis/claim.h"
#include "core/analysis/conditions.h"
#include "core/analysis/statistics.h"
#include "core/analysis/test_summary.h"
#include "core/analysis/verdict.h"
#include "core/model/finding_json.h"
#include "core/text/program_text.h"
#include "core/text/recurrence_text.h"
#include "core/text/sample_text.h"
#include "core/text/spike_text.h"

namespace latlab {
namespace {

constexpr int indent = 2;

Json seriesObject(const Series& series) {
    Json json = statisticsObject(series.tally);
    json["key"] = series.info.key;
    json["name"] = series.info.name;
    json["quantity"] = series.info.quantity;
    json["cpu"] = orNull(series.info.cpu);
    json["in_force"] = toJson(series.info.effective);
    return json;
}

Json partObject(const SpikePart& part) {
    const std::string priority = part.task.priorityText();
    return {{"kind", blameName(part.blame)},
            {"name", part.isCause() ? Json(part.name) : Json()},
            {"tid", part.task.id != 0 ? Json(part.task.id) : Json()},
            {"priority",
             priority.empty() ? Json() : Json(priority == "normal" ? "ordinary" : priority)},
            {"time_ns", part.ns}};
}

Json spikeObject(const Run& run, const Spike& spike, const Explanation& explanation) {
    const std::string check = helpfulCheck(run, explanation);
    Json json = {{"latency_ns", spike.latencyNs},
                 {"cpu", spike.cpu >= 0 ? Json(spike.cpu) : Json()},
                 {"at_ns", spike.atNs},
                 {"series", run.series.at(spike.series).info.key},
                 {"task", spike.task != 0 ? Json(explanation.waiter.name) : Json()},
                 {"cause", partObject(explanation.cause)},
                 {"summary", spikeSentence(spike, explanation)},
                 {"remark", spikeRemark(run, spike, explanation)},
                 {"check", check.empty() ? Json() : Json(check)},
                 {"lost_events", explanation.lostEvents},
                 {"parts", Json::array()},
                 {"stack", explanation.stack},
                 {"hints", Json::array()}};
    std::ranges::transform(explanation.parts, std::back_inserter(json["parts"]), partObject);
    for (const auto& [name, count, usual] : spike.hints) {
        json["hints"].push_back({{"name", name},
                                 {"count", count},
                                 {"usual", orNull(usual)},
                                 {"span_ns", spike.hintSpanNs}});
    }
    return json;
}

void addSpikeObjects(const Run& run, Json& json) {
    const std::vector<Explanation> explanations = explainAll(run.spikes);
    for (std::size_t i = 0; i < explanations.size(); ++i) {
        json["spikes"].push_back(spikeObject(run, run.spikes[i], explanations[i]));
    }
    for (const auto& [cause, spikes, worst] : rankCauses(explanations)) {
        Json& row = json["causes"].emplace_back(partObject(cause));
        row["spikes"] = spikes;
        row["worst_ns"] = run.spikes[worst].latencyNs;
    }
}

Json worstTaskObject(const Run& run) {
    const Event* worst = worstTaskOf(run);
    if (worst == nullptr) {
        return {};
    }
    Json json = toJson(worst->settings);
    json["name"] = worst->subject;
    return json;
}

} // namespace

Json errorObject(const Failure& failure) {
    return {{"id", failure.id}, {"message", failure.message}, {"fix", failure.fix}};
}

Json statisticsObject(const Tally& tally) {
    const Statistics statistics = statisticsOf(tally);
    return {{"samples", statistics.samples},
            {"missed_periods", orNull(statistics.missedPeriods)},
            {"overflows", orNull(statistics.overflows)},
            {"max_is_lower_bound", statistics.maxIsLowerBound},
            {"min_ns", orNull(statistics.minNs)},
            {"mean_ns", orNull(statistics.meanNs)},
            {"stddev_ns", orNull(statistics.stddevNs)},
            {"p50_ns", orNull(statistics.p50Ns)},
            {"p99_ns", orNull(statistics.p99Ns)},
            {"p999_ns", orNull(statistics.p999Ns)},
            {"max_ns", orNull(statistics.maxNs)}};
}

void addVerdictKeys(const Judgement& judgement, Json& json) {
    json["verdict"] =
        judgement.verdict == Verdict::None ? Json() : Json(verdictName(judgement.verdict));
    json["allowed_misses"] = judgement.allowed.any() ? Json(judgement.allowed.text()) : Json();
    Json& reasons = json["verdict_reasons"] = Json::array();
    for (const EvidenceGap& reason : judgement.reasons) {
        reasons.push_back({{"id", reason.id}, {"message", reason.message}});
    }
}

Json peerObject(const Run& run) {
    return run.peer ? Json{{"name", run.peer->name}, {"facts", run.peer->facts}} : Json();
}

Json runObject(const Run& run) {
    const Judgement judgement = judgementOf(run);
    const Claim claim = claimOf(run);
    Json json = {
        {"id", run.id > 0 ? Json(run.id) : Json()},
        {"uuid", run.uuid},
        {"name", run.name},
        {"started_at", run.startedAt},
        {"tags", run.tags},
        {"notes", run.notes},
        {"elapsed_ns", run.isImported() && run.elapsedNs == 0 ? Json() : Json(run.elapsedNs)},
        {"origin", nameIn(originNames, run.origin)},
        {"test", run.plan.test},
        {"target", run.target},
        {"facts", run.facts},
        {"peer", peerObject(run)},
        {"settings", toJson(run.plan.settings)},
        {"in_force", toJson(run.effective)},
        {"loads", toJson(run.plan.loads)},
        {"events", toJson(run.events)},
        {"deadline_ns", run.deadline ? Json(run.deadline->count()) : Json()},
        {"state", stateName(run.state)},
        {"detached", run.detached.has_value()},
        {"total", statisticsObject(run.total())},
        {"series", Json::array()},
        {"verdict_quantity", run.hasDeadline() ? Json(judgement.quantity) : Json()},
        {"verdict_max_ns", run.hasDeadline() ? orNull(judgement.maxNs) : Json()},
        {"evidence", claim.evidence.empty() ? Json()
                                            : Json{{"statement", claim.evidence},
                                                   {"supports", claim.supports},
                                                   {"does_not_support", claim.doesNotSupport}}},
        {"warnings", toJson(run.warnings)},
        {"metrics", metricsOf(run)},
        {"conditions", Json::array()},
        {"checks", toJson(run.checks.findings)},
        {"tuning", toJson(run.checks.tuning)},
        {"raw_samples", keptSamplesText(run).empty()
                            ? Json()
                            : Json{{"kept", run.keptSamples}, {"missing", run.missingSamples()}}},
        {"worst_task", worstTaskObject(run)},
        {"recurring_spikes", recurrenceJson(run)},
        {"causes", Json::array()},
        {"spikes", Json::array()}};
    addVerdictKeys(judgement, json);
    addSpikeObjects(run, json);
    addProgramKeys(run, json);
    json["total"]["max_is_lower_bound"] = run.maxIsLowerBound();
    for (const Series& series : run.series) {
        json["series"].push_back(seriesObject(series));
    }
    for (const Condition& condition : conditionsOf(run)) {
        json["conditions"].push_back({{"name", condition.name},
                                      {"unit", conditionUnit(condition.name)},
                                      {"min", condition.min},
                                      {"mean", condition.mean},
                                      {"max", condition.max}});
    }
    if (run.failure) {
        json["error"] = errorObject(*run.failure);
    }
    return json;
}

std::string runJson(const Run& run) {
    return dumped(runObject(run), indent);
}

void RunsJsonWriter::add(const Run& run) {
    const std::string alone = dumped(Json::array({runObject(run)}), indent);
    // Without its brackets and the line breaks beside them.
    m_out << (std::exchange(m_isEmpty, false) ? "[\n" : ",\n")
          << std::string_view(alone).substr(2, alone.size() - 4);
}

void RunsJsonWriter::finish() {
    m_out << (m_isEmpty ? "[]\n" : "\n]\n");
}

std::string failureJson(const Failure& failure) {
    return dumped({{"error", errorObject(failure)}}, indent);
}

} // namespace latlab
