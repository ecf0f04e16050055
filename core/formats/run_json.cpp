#include "core/formats/run_json.h"

#include "core/analysis/claim.h"
#include "core/analysis/conditions.h"
#include "core/analysis/figures.h"
#include "core/analysis/test_figures.h"
#include "core/analysis/verdict.h"
#include "core/formats/report_json.h"

namespace latlab {
namespace {

constexpr int indent = 2;

Json errorObject(const Failure& failure) {
    return {{"id", failure.id}, {"message", failure.message}, {"fix", failure.fix}};
}

Json figuresObject(const Tally& tally) {
    const Figures figures = figuresOf(tally);
    return {{"samples", figures.samples},
            {"missed_periods", orNull(figures.missedPeriods)},
            {"overflows", orNull(figures.overflows)},
            {"max_is_lower_bound", figures.maxIsLowerBound},
            {"min_ns", orNull(figures.minNs)},
            {"mean_ns", orNull(figures.meanNs)},
            {"stddev_ns", orNull(figures.stddevNs)},
            {"p50_ns", orNull(figures.p50Ns)},
            {"p99_ns", orNull(figures.p99Ns)},
            {"p999_ns", orNull(figures.p999Ns)},
            {"max_ns", orNull(figures.maxNs)}};
}

Json seriesObject(const Series& series) {
    Json json = figuresObject(series.tally);
    json["key"] = series.info.key;
    json["name"] = series.info.name;
    json["quantity"] = series.info.quantity;
    json["cpu"] = orNull(series.info.cpu);
    json["in_force"] = toJson(series.info.inForce);
    return json;
}

} // namespace

Json runObject(const Run& run) {
    const Verdict verdict = verdictOf(run);
    const Claim claim = claimOf(run);
    Json json = {
        {"id", run.id > 0 ? Json(run.id) : Json()},
        {"uuid", run.uuid},
        {"name", run.name},
        {"started_at", run.startedAt},
        {"tags", run.tags},
        {"notes", run.notes},
        {"elapsed_ns", run.isImported() && run.elapsedNs == 0 ? Json() : Json(run.elapsedNs)},
        {"origin", run.origin},
        {"test", run.plan.test},
        {"target", run.target},
        {"facts", run.facts},
        {"settings", toJson(run.plan.settings)},
        {"in_force", toJson(run.inForce)},
        {"loads", toJson(run.plan.loads)},
        {"events", toJson(run.events)},
        {"deadline_ns", run.deadline ? Json(run.deadline->count()) : Json()},
        {"state", stateName(run.state)},
        {"total", figuresObject(run.total())},
        {"series", Json::array()},
        {"verdict",
         verdict == Verdict::None ? Json() : Json(verdict == Verdict::Met ? "met" : "missed")},
        {"evidence", claim.evidence.empty() ? Json()
                                            : Json{{"statement", claim.evidence},
                                                   {"supports", claim.supports},
                                                   {"does_not_support", claim.doesNotSupport}}},
        {"warnings", toJson(run.warnings)},
        {"metrics", metricsOf(run)},
        {"conditions", Json::array()},
        {"checks", toJson(run.checks.findings)},
        {"tuning", toJson(run.checks.tuning)},
        {"spikes", Json::array()}};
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

std::string runsJson(std::span<const Run> runs) {
    Json list = Json::array();
    for (const Run& run : runs) {
        list.push_back(runObject(run));
    }
    return dumped(list, indent);
}

std::string failureJson(const Failure& failure) {
    return dumped({{"error", errorObject(failure)}}, indent);
}

} // namespace latlab
