// Detached runs, which pass from one writer to the next and may have none.
#include "core/store/database.h"
#include "core/store/store.h"

namespace latlab {

Run Store::takeUpRun(std::int64_t id) {
    WriteTransaction oneTaker(*m_database);
    Run run = loadRun(id);
    if (run.wasGivenUp()) {
        m_database->exec(
            "UPDATE runs SET state = 'running', failure = NULL, verdict = NULL WHERE id = " +
            std::to_string(id));
        run.state = RunState::Running;
        run.failure.reset();
    }
    if (run.state != RunState::Running) {
        return run;
    }
    if (m_locks.isClaimed(id)) {
        throw usageFailure("followed-elsewhere",
                           "Another program is storing run " + std::to_string(id) + ".",
                           "Use that program, or close it first.");
    }
    m_locks.claim(id);
    try {
        oneTaker.commit();
    } catch (...) {
        m_locks.release(id);
        throw;
    }
    return run;
}

void Store::leaveRun(std::int64_t id) {
    m_locks.release(id);
}

void Store::giveUpRun(std::int64_t id) {
    takeUpRun(id);
    closeRun(id, RunState::Interrupted,
             brokenFailure("given-up", "The run was given up without a word from its target.",
                           "What had arrived is kept. If the target comes back, \"latlab stop " +
                               std::to_string(id) + "\" ends the run there and fetches the rest."));
}

std::vector<Run> Store::waitingRuns() {
    SQLite::Statement row(*m_database, "SELECT id FROM detached_runs JOIN runs ON id = run WHERE "
                                       "state = 'running' ORDER BY id");
    std::vector<Run> runs;
    while (row.executeStep()) {
        if (const std::int64_t id = row.getColumn(0).getInt64(); !m_locks.isClaimed(id)) {
            runs.push_back(readRun(id, Detail::Figures));
            runs.back().detached = readDetachment(id);
        }
    }
    return runs;
}

} // namespace latlab
