// The datasets of OSADL's test farm.
#include "core/import/json_format.h"

#include <cmath>

namespace latlab {
namespace {

/// "cores" holds the axis and then an array for each core. Overflows are not recorded.
void readOsadlJson(ImportJob& job, const Json& json) {
    RunDraft draft("OSADL dataset", "timer");
    noteFacts(json, draft,
              {{"hostname", "/system/hostname"},
               {"kernel_release", "/kernel/version"},
               {"cmdline", "/kernel/cmdline"},
               {"cpu_model", "/processor/type"},
               {"source_command", "/condition/cyclictest"}});
    draft.noteStart(textAt(json, "/timestamps/origin"));
    const Json condition = json.value("condition", Json::object());
    if (const std::int64_t intervalNs = job.time(condition.value("interval", 0.0), microsecondNs);
        intervalNs > 0) {
        draft.run.plan.settings.set(key::interval, Nanoseconds(intervalNs));
        draft.run.elapsedNs = std::llround(std::clamp(
            condition.value("cycles", 0.0) * static_cast<double>(intervalNs), 0.0, 1e18));
    }
    if (const std::string load = textAt(json, "/condition/load"); !load.empty()) {
        draft.run.notes = "Load, by the file: " + load;
    }
    const Json& latency = json.at("latency");
    const Json& cores = latency.at("cores");
    const std::int64_t unitNs = job.unit(unitNamed(textAt(latency, "/granularity")), draft);
    job.requireSeriesCount(cores.size() - 1);
    for (std::size_t core = 1; core < cores.size(); ++core) {
        SeriesDraft& series = draft.series.emplace_back(cpuSeries(static_cast<int>(core) - 1));
        if (cores.at(core).size() != cores.at(0).size()) {
            throw std::invalid_argument("a core's histogram is not as long as the axis");
        }
        series.stepNs = unitNs;
        for (std::size_t i = 0; i < cores.at(0).size(); ++i) {
            const std::int64_t ns = job.time(cores.at(0).at(i).get<double>(), unitNs);
            job.addBin(series, {ns, ns + unitNs, job.count(cores.at(core).at(i).get<double>())});
        }
        if (latency.contains("maxima")) {
            series.maxNs = job.time(latency.at("maxima").at(core - 1).get<double>(), unitNs);
        }
    }
    job.add(std::move(draft));
}

const Registered<JsonFormat> osadlJson({"OSADL's datasets", "/latency/cores", readOsadlJson});

} // namespace
} // namespace latlab
