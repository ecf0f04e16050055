#include "core/export/archive.h"

#include "agent/common/util/base64.h"
#include "agent/common/wire/program_json.h"
#include "agent/common/wire/spike_json.h"
#include "core/model/finding_json.h"
#include "core/model/tally_blob.h"
#include "core/text/run_json.h"
#include "core/util/gzip.h"
#include "core/util/lines.h"

#include <array>

namespace latlab {
namespace {

class ArchiveWriter {
public:
    void add(const Json& json) {
        std::string line = dumped(json) + '\n';
        if (line.size() > maxLineBytes || m_packer.addedBytes() + line.size() > maxArchiveBytes) {
            throw usageFailure("export-too-large", "A .latlab file holds at most 2 GiB, unpacked.",
                               "Export fewer runs at a time, or copy the database.");
        }
        m_packer.add(line);
    }

    std::string finish() { return m_packer.finish(); }

private:
    GzipWriter m_packer;
};

Json archivedHead(const Run& run) {
    return {{"uuid", run.uuid},
            {"name", run.name},
            {"tags", run.tags},
            {"notes", run.notes},
            {"started_at", run.startedAt},
            {"origin", nameIn(originNames, run.origin)},
            {"target", run.target},
            {"facts", run.facts},
            {"peer", peerObject(run)},
            {"test", run.plan.test},
            {"settings", toJson(run.plan.settings)},
            {"loads", toJson(run.plan.loads)},
            {"in_force", toJson(run.effective)},
            {"deadline_ns", run.deadline ? Json(run.deadline->count()) : Json()},
            {"state", stateName(run.state)},
            {"failure", run.failure ? toJson(*run.failure) : Json()},
            {"cursor", run.cursor},
            {"elapsed_ns", run.elapsedNs},
            {"warnings", toJson(run.warnings)},
            {"metrics", run.metrics}};
}

} // namespace

std::string archiveOf(std::span<const WholeRun> runs) {
    ArchiveWriter writer;
    writer.add({{"format", "latlab"}, {"version", archiveVersion}});
    for (const auto& [run, slices, snapshot, samples] : runs) {
        writer.add({{"run", archivedHead(run)}});
        for (const auto& [info, tally, timeline] : run.series) {
            writer.add({{"series",
                         {{"key", info.key},
                          {"name", info.name},
                          {"quantity", info.quantity},
                          {"cpu", orNull(info.cpu)},
                          {"in_force", toJson(info.effective)},
                          {"tally", base64Of(packedTally(tally))}}}});
        }
        for (const auto& [series, point, tally] : slices) {
            writer.add({{"slice", {series, point.startNs, point.endNs, base64Of(tally)}}});
        }
        for (const auto& [series, packed] : samples) {
            writer.add({{"samples", Json::array({series, base64Of(packed)})}});
        }
        for (const Event& event : run.events) {
            writer.add({{"event", toJson(event)}});
        }
        for (const Reading& reading : run.readings) {
            writer.add({{"reading", toJson(reading)}});
        }
        for (const Spike& spike : run.spikes) {
            writer.add({{"spike", toJson(spike)}});
        }
        if (!run.threads.empty()) {
            writer.add({{"threads", toJson(run.threads)}});
        }
        if (snapshot) {
            writer.add({{"checks",
                         {{"findings", toJson(run.checks.findings)},
                          {"tuning", toJson(run.checks.tuning)},
                          {"snapshot", toJson(*snapshot)}}}});
        }
    }
    writer.add({{"end", runs.size()}});
    return writer.finish();
}

} // namespace latlab
