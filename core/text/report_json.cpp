#include "core/text/report_json.h"

namespace latlab {
namespace {

Json processObject(const Report& report) {
    Json threads = Json::array();
    for (const RankedThread& ranked : report.ranking) {
        if (ranked.watched) {
            threads.push_back({{"tid", ranked.thread.tid},
                               {"name", ranked.thread.name},
                               {"policy", ranked.thread.policy},
                               {"priority", ranked.thread.priority},
                               {"cpus", ranked.thread.cpus},
                               {"last_cpu", orNull(ranked.lastCpu)},
                               {"faults_per_second", orNull(ranked.faultsPerSecond)},
                               {"migrations_per_second", orNull(ranked.migrationsPerSecond)}});
        }
    }
    return {{"pid", report.snapshot->watchedPid},
            {"locked_kib", orNull(memoryKib(*report.snapshot, "VmLck"))},
            {"threads", threads}};
}

} // namespace

Json toJson(const Report& report) {
    Json json = {{"checks", toJson(report.findings)}, {"next", Json::array()}};
    for (const Finding* finding : report.nextSteps()) {
        json["next"].push_back(finding->id);
    }
    if (report.snapshot) {
        json["cpus"] = formatCpuList(report.intent.cpus);
        json["priority"] = report.intent.priority;
        json["boot_parameters"] = report.bootParameters();
        json["tuning"] = toJson(report.snapshot->journal);
        if (report.snapshot->watchedPid != 0) {
            json["process"] = processObject(report);
        }
    }
    return json;
}

} // namespace latlab
