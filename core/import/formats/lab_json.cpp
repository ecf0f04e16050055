// The JSON that the lab prints and exports.
#include "agent/common/util/text.h"
#include "core/analysis/verdict.h"
#include "core/import/json_format.h"
#include "core/model/run_labels.h"

#include <climits>

namespace latlab {
namespace {

SeriesDraft ownSeriesInJson(ImportJob& job, const Json& json) {
    const auto optional = [&](const char* key, auto convert) {
        const Json value = json.value(key, Json());
        return value.is_null() ? std::nullopt : std::optional(convert(value.get<double>()));
    };
    const auto count = [&](double value) { return job.count(value); };
    const auto time = [&](double value) { return job.time(value, 1); };
    const auto precise = [&](double value) { return job.preciseTime(value, 1); };
    SeriesDraft series{
        .info = {textFrom(json.at("key")), textFrom(json.at("name")), textFrom(json.at("quantity")),
                 optional("cpu",
                          [&](double cpu) { return static_cast<int>(job.count(cpu) % INT_MAX); }),
                 settingsFrom(json.at("in_force"))},
        .hasHistogram = json.contains("histogram"),
        .overflow = optional("overflows", count),
        .samples = count(json.at("samples").get<double>()),
        .missedPeriods = optional("missed_periods", count),
        .minNs = optional("min_ns", time),
        .maxNs = optional("max_ns", time),
        .meanNs = optional("mean_ns", precise),
        .deviationNs = optional("stddev_ns", precise),
        .maxIsLowerBound = json.value("max_is_lower_bound", false),
        .extremesPrevail = true};
    if (series.hasHistogram) {
        const Json& histogram = json.at("histogram");
        for (const Json& bin : histogram.at("bins")) {
            job.addBin(series, {time(bin.at(0).get<double>()), time(bin.at(1).get<double>()),
                                count(bin.at(2).get<double>())});
        }
        series.stepNs = integerFrom(histogram.at("resolution_ns"), 1, 1'000'000'000'000);
        series.underflow = count(histogram.at("underflows").get<double>());
        series.scaleEndNs = time(histogram.at("end_ns").get<double>());
    }
    return series;
}

/// An imported run has no loads, events or metrics. The gaps in the evidence that those showed are
/// kept as warnings.
void keepGaps(const Json& json, Run& run) {
    Run whole = run;
    whole.deadline.reset();
    whole.origin = originNamed(textFrom(json.at("origin")));
    whole.plan.loads = listFrom(json.value("loads", Json::array()), loadFrom);
    whole.events = listFrom(json.value("events", Json::array()), eventFrom, 2 * maxNotes);
    whole.metrics = metricsFrom(json.value("metrics", Json::object()));
    const std::vector<std::string> known = gapIdsOf(run);
    for (const EvidenceGap& gap : gapsIn(whole.evidence())) {
        if (std::ranges::count(known, gap.id) == 0) {
            run.warnings.push_back({gap.id, gap.message});
        }
    }
}

void readOwnJson(ImportJob& job, const Json& json) {
    RunDraft draft("Latency Lab JSON", printable(textFrom(json.at("test")), 40));
    Run& run = draft.run;
    run.facts.merge(factsFrom(json.at("facts")));
    if (textFrom(json.at("origin")) != "imported" || run.facts.contains("source_time")) {
        draft.noteStart(textFrom(json.at("started_at")));
    }
    run.name = printable(textFrom(json.at("name")), 196);
    run.tags = listFrom(json.value("tags", Json::array()), textFrom);
    run.notes = checkedNotes(json.value("notes", ""));
    run.plan.settings = settingsFrom(json.at("settings"));
    run.effective = settingsFrom(json.at("in_force"));
    run.elapsedNs =
        json.at("elapsed_ns").is_null() ? 0 : integerFrom(json.at("elapsed_ns"), 0, INT64_MAX / 4);
    run.warnings = listFrom(json.at("warnings"), warningFrom);
    run.state = stateNamed(textFrom(json.at("state"))).value_or(RunState::Running);
    run.state = run.state == RunState::Running ? RunState::Interrupted : run.state;
    if (!json.at("deadline_ns").is_null()) {
        run.deadline = Nanoseconds(integerFrom(json.at("deadline_ns"), 1));
    }
    job.requireSeriesCount(json.at("series").size(), maxSeries);
    for (const Json& series : json.at("series")) {
        draft.series.push_back(ownSeriesInJson(job, series));
    }
    job.add(std::move(draft));
    keepGaps(json, job.runs.back().run);
}

const Registered<JsonFormat> labJson({"Latency Lab's JSON", "/series", readOwnJson});

} // namespace
} // namespace latlab
