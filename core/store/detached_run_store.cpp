#include "core/store/detached_run_store.h"

#include "core/store/query.h"
#include "core/store/run_reader.h"
#include "core/store/run_writer.h"
#include "core/store/sqlite_file.h"
#include "core/store/target_store.h"

namespace latlab {

Run DetachedRunStore::takeUpRun(std::int64_t id) {
    WriteTransaction oneTaker(sql());
    Run run = RunReader(database()).loadRun(id);
    if (run.wasGivenUp()) {
        sql().exec("UPDATE runs SET state = 'running', failure = NULL, verdict = NULL WHERE id = " +
                   std::to_string(id));
        run.state = RunState::Running;
        run.failure.reset();
    }
    if (run.state != RunState::Running) {
        return run;
    }
    if (locks().isClaimed(id)) {
        throw usageFailure("followed-elsewhere",
                           "Another program is storing run " + std::to_string(id) + ".",
                           "Use that program, or close it first.");
    }
    locks().claim(id);
    try {
        oneTaker.commit();
    } catch (...) {
        locks().release(id);
        throw;
    }
    return run;
}

void DetachedRunStore::releaseRun(std::int64_t id) {
    locks().release(id);
}

void DetachedRunStore::giveUpRun(std::int64_t id) {
    takeUpRun(id);
    RunWriter(database())
        .closeRun(id, RunState::Interrupted,
                  brokenFailure(
                      "given-up", "The run was abandoned without an answer from its target.",
                      "The data received so far is kept. If the target comes back, \"latlab stop " +
                          std::to_string(id) + "\" ends the run there and fetches the rest."));
}

std::vector<Run> DetachedRunStore::waitingRuns() {
    Query row(
        sql(),
        "SELECT id FROM detached_runs JOIN runs ON id = run WHERE state = 'running' ORDER BY id");
    std::vector<Run> runs;
    while (row.executeStep()) {
        if (const std::int64_t id = row.integer(0); !locks().isClaimed(id)) {
            runs.push_back(RunReader(database()).readRun(id, RunReader::Detail::Statistics));
            runs.back().detached = TargetStore(database()).readDetachment(id);
        }
    }
    return runs;
}

} // namespace latlab
