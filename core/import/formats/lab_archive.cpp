// Reads a .latlab file, which is untrusted input.
#include "agent/common/util/base64.h"
#include "agent/common/util/text.h"
#include "agent/common/wire/program_json.h"
#include "agent/common/wire/spike_json.h"
#include "core/import/json_format.h"
#include "core/model/finding_json.h"
#include "core/model/run_labels.h"
#include "core/model/tally_blob.h"

#include <QDateTime>
#include <QUuid>

namespace latlab {
namespace {

void demand(bool condition, const char* problem) {
    if (!condition) {
        throw std::invalid_argument(problem);
    }
}

std::int64_t momentFrom(const Json& json, std::int64_t earliest = 0) {
    return integerFrom(json, earliest, std::int64_t{1} << 60U);
}

std::string bytesFrom(const Json& json) {
    return bytesOfBase64(json.get<std::string>());
}

Run archivedRun(const Json& json) {
    Run run;
    const QUuid uuid(QString::fromStdString(textFrom(json.at("uuid"))));
    run.uuid = uuid.toString(QUuid::WithoutBraces).toStdString();
    run.name = textFrom(json.at("name"));
    run.tags = listFrom(json.at("tags"), textFrom);
    run.notes = checkedNotes(json.at("notes").get<std::string>());
    run.startedAt = textFrom(json.at("started_at"));
    run.origin = originNamed(textFrom(json.at("origin")));
    run.target = textFrom(json.at("target"));
    run.facts = factsFrom(json.at("facts"));
    if (const Json peer = json.value("peer", Json()); !peer.is_null()) {
        run.peer = {textFrom(peer.at("name")), factsFrom(peer.at("facts"))};
    }
    run.plan = {textFrom(json.at("test")), settingsFrom(json.at("settings")),
                listFrom(json.at("loads"), loadFrom)};
    run.effective = settingsFrom(json.at("in_force"));
    if (!json.at("deadline_ns").is_null()) {
        run.deadline = Nanoseconds(integerFrom(json.at("deadline_ns"), 1));
    }
    if (!json.at("failure").is_null()) {
        run.failure = failureFrom(json.at("failure"));
    }
    const auto state = stateNamed(textFrom(json.at("state")));
    demand(state && !uuid.isNull() &&
               QDateTime::fromString(QString::fromStdString(run.startedAt), Qt::ISODateWithMs)
                   .isValid(),
           "a run lacks its UUID, its state or its time");
    run.state = *state;
    if (run.state == RunState::Running) {
        run.state = RunState::Interrupted;
        run.failure =
            brokenFailure("interrupted", "This copy was made while the run was in progress.",
                          "Importing a later copy replaces it.");
    }
    run.cursor = integerFrom(json.at("cursor"), 0);
    run.elapsedNs = momentFrom(json.at("elapsed_ns"));
    run.warnings = listFrom(json.at("warnings"), warningFrom, maxNotes);
    run.metrics = metricsFrom(json.at("metrics"));
    return run;
}

void takeSlice(const Json& json, WholeRun& whole) {
    const auto series =
        static_cast<std::size_t>(integerFrom(json.at(0), 0, std::ssize(whole.run.series) - 1));
    const std::int64_t startNs = momentFrom(json.at(1));
    std::string bytes = bytesFrom(json.at(3));
    const Moments moments = unpackedTally(bytes).moments;
    demand(moments.samples > 0 &&
               (whole.slices.empty() ||
                std::pair(whole.slices.back().series, whole.slices.back().point.startNs) <
                    std::pair(series, startNs)),
           "a slice is empty or out of order");
    whole.slices.push_back(
        {series,
         {startNs, momentFrom(json.at(2), startNs), moments.minNs, moments.maxNs, moments.maxAtNs},
         std::move(bytes)});
}

/// A kind that this release does not know is skipped.
void takePart(ImportJob& job, const std::string& kind, const Json& json) {
    WholeRun& whole = job.runs.back();
    Run& run = whole.run;
    if (kind == "series") {
        demand(run.series.size() < maxSeries, "a run has too many series");
        const Json& cpu = json.at("cpu");
        run.series.push_back(
            {{textFrom(json.at("key")), textFrom(json.at("name")), textFrom(json.at("quantity")),
              cpu.is_null() ? std::nullopt
                            : std::optional(static_cast<int>(integerFrom(cpu, 0, INT32_MAX))),
              settingsFrom(json.at("in_force"))},
             unpackedTally(bytesFrom(json.at("tally")))});
        job.countBins(run.series.back().tally.histogram.bins.size());
    } else if (kind == "slice") {
        takeSlice(json, whole);
    } else if (kind == "samples") {
        whole.samples.push_back(
            {static_cast<std::size_t>(integerFrom(json.at(0), 0, std::ssize(run.series) - 1)),
             bytesFrom(json.at(1))});
        run.keptSamples += unpackedSamples(whole.samples.back().packed).size();
    } else if (kind == "event") {
        demand(run.events.size() < 2 * maxNotes, "a run has too many events");
        run.events.push_back(eventFrom(json));
    } else if (kind == "reading") {
        run.readings.push_back(readingFrom(json));
    } else if (kind == "spike") {
        const Spike spike = spikeFrom(json);
        demand(spike.series < run.series.size(), "a spike has no series");
        keepWorst(run.spikes, {spike});
    } else if (kind == "threads") {
        run.threads = threadsFrom(json, run.series.size());
    } else if (kind == "checks") {
        run.checks = {listFrom(json.at("findings"), findingFrom),
                      listFrom(json.at("tuning"), recordFrom, maxSurveyed)};
        whole.snapshot = std::make_shared<Snapshot>(snapshotFrom(json.at("snapshot")));
    }
}

/// Returns true at the end of an archive.
bool takeArchiveLine(ImportJob& job, const Json& json) {
    demand(json.is_object() && !json.empty(), "the line is not part of a run");
    const bool startsAnother = json.contains("run") || json.contains("end");
    demand(!startsAnother || job.runs.empty() || !job.runs.back().run.series.empty(),
           "a run has no series");
    if (json.contains("format")) {
        if (const std::int64_t version = integerFrom(json.at("version"), 1);
            version > archiveVersion) {
            job.lines.refuse("the file is from a newer Latency Lab: its format is version " +
                                 std::to_string(version) + ", and this program knows up to " +
                                 std::to_string(archiveVersion),
                             "Update Latency Lab.", "file-newer");
        }
    } else if (json.contains("run")) {
        job.add(WholeRun{archivedRun(json.at("run"))});
    } else if (!json.contains("end")) {
        demand(!job.runs.empty(), "a part comes before its run");
        takePart(job, json.begin().key(), json.front());
    }
    return json.contains("end");
}

void readArchive(ImportJob& job) {
    bool ended = false;
    std::size_t bytes = 0;
    while (job.lines.next()) {
        const std::string_view line = trimmed(job.lines.text());
        bytes += line.size();
        if (bytes > maxArchiveBytes) {
            job.lines.refuse("a .latlab file holds at most 2 GiB, unpacked", {}, "file-too-large");
        }
        try {
            ended = line.empty() ? ended : takeArchiveLine(job, parseBounded(line));
        } catch (const Failure&) {
            throw;
        } catch (const std::exception& error) {
            job.lines.refuse("the file is damaged: " + jsonProblem(error),
                             "Have it exported again.");
        }
    }
    if (!ended) {
        job.lines.refuseCut("its last run has no end");
    }
}

const Registered<TextFormat> labArchive({"Latency Lab's .latlab",
                                         R"(^\s*\{\s*"format":\s*"latlab")", readArchive,
                                         TextFormat::Rank::Own});

} // namespace
} // namespace latlab
