#include "agent/run/replay.h"

#include "agent/run/reporter.h"
#include "agent/system/files.h"
#include "agent/system/process.h"

namespace latlab::agent {
namespace {

bool hasRebooted(const RunRecord::Contents& contents) {
    const Facts& facts = *contents.description.facts;
    return facts.contains("boot_id") &&
           facts.at("boot_id") != readText("/proc/sys/kernel/random/boot_id");
}

/// Completes the log. Throws if it cannot serve a reader at this cursor.
void closeRecord(RunRecord& record, RunRecord::Contents& contents, std::int64_t cursor) {
    if (contents.last.ending) {
        return;
    }
    if (!hasRebooted(contents) && stillLives(contents.supervisor)) {
        throw targetFailure("run-unreachable",
                            "The run is in progress, but its supervisor does not answer.",
                            "Try again. Its record can be collected once it has ended.");
    }
    const Failure cause =
        hasRebooted(contents)
            ? targetRebooted()
            : brokenFailure("agent-died", "The run's supervisor on the target was killed.",
                            "Look in the target's kernel log (dmesg) for a lack of memory.");
    if (cursor > contents.log.last()) { // the reader got more than was written to disk
        record.erase();
        throw Failure(cause);
    }
    Update ending;
    ending.startNs = ending.endNs = contents.last.endNs;
    ending.slices.resize(contents.description.setup->series.size());
    ending.metrics = contents.last.metrics;
    ending.ending = {RunState::Interrupted, cause};
    contents.log.append(std::move(ending));
}

} // namespace

void replayRecord(Descriptor socket, std::int64_t requestId, const Attach& attach) {
    RunRecord record(attach.uuid, attach.folder);
    auto contents = record.read();
    try {
        if (!contents) {
            record.tidyUp();
            throw targetFailure("no-record", "The target has no record of this run for this user.",
                                "");
        }
        closeRecord(record, *contents, attach.cursor);
    } catch (const Failure& failure) {
        Reporter(std::move(socket), UpdateLog(false)).reply({requestId, failure});
        return;
    }
    Reporter reporter(std::move(socket), std::move(contents->log));
    reporter.keepRecord(record, contents->description, nullptr);
    reporter.handOver({});
}

} // namespace latlab::agent
