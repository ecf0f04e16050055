#include "core/formats/report_json.h"

#include "core/checks/check_texts.h"

namespace latlab {
namespace {

Json processObject(const Report& report) {
    Json threads = Json::array();
    for (const Rung& rung : report.ladder) {
        if (rung.watched) {
            threads.push_back({{"tid", rung.thread.tid},
                               {"name", rung.thread.name},
                               {"policy", rung.thread.policy},
                               {"priority", rung.thread.priority},
                               {"cpus", rung.thread.cpus},
                               {"last_cpu", orNull(rung.lastCpu)},
                               {"faults_per_second", orNull(rung.faultsPerSecond)},
                               {"migrations_per_second", orNull(rung.migrationsPerSecond)}});
        }
    }
    return {{"pid", report.snapshot->watchedPid},
            {"locked_kib", orNull(memoryKib(*report.snapshot, "VmLck"))},
            {"threads", threads}};
}

} // namespace

Json toJson(const Finding& finding) {
    const CheckText text = textOfCheck(finding.id);
    return {{"id", finding.id},
            {"title", text.title},
            {"step", text.step},
            {"status", statusName(finding.status)},
            {"found", finding.found},
            {"sources", finding.sources},
            {"why", text.why},
            {"fix", finding.fix},
            {"risk", text.risk},
            {"commands", finding.commands},
            {"changes", toJson(finding.changes)},
            {"boot_parameters", finding.bootParameters}};
}

Finding findingFrom(const Json& json) {
    return {textFrom(json.at("id")),
            statusNamed(textFrom(json.at("status"))).value_or(Status::Unknown),
            textFrom(json.at("found")),
            listFrom(json.at("sources"), textFrom),
            textFrom(json.at("fix")),
            listFrom(json.at("commands"), textFrom, maxSurveyed),
            listFrom(json.at("changes"), changeFrom, maxSurveyed),
            listFrom(json.at("boot_parameters"), textFrom)};
}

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
