// How the controller gets a run into the database, and what it does when that fails.
#include "core/lab/run_controller.h"

namespace latlab {
namespace {

/// Each try waits 10 s for the database's lock.
constexpr int maxBusyTries = 6;

} // namespace

void RunController::loseStorage(const Failure& failure) {
    m_storing = false;
    if (m_adopting && m_run->id == 0) { // the target has the only copy
        m_run.reset();
        m_failure = failure;
        enter(Phase::Ended);
        return m_connection.close();
    }
    if (isDetached() && m_run->id > 0) { // the target keeps what we cannot
        m_unstored.clear();
        m_run->state = RunState::Running;
        m_failure = failure;
        m_leaving = true;
        enter(Phase::Saving);
        return flush();
    }
    m_storageFailure = failure;
    m_connection.send(Heartbeat{m_run->cursor});
    if (!m_sinceStop.isValid()) {
        stop();
    }
    flush();
}

/// One write at a time, so that each knows the outcome of the last.
void RunController::flush() {
    if (m_storing) {
        return;
    }
    if (m_unstored.empty() || m_storageFailure) {
        if (m_phase == Phase::Saving) {
            save();
        }
        return;
    }
    m_storing = true;
    const auto stored = [this, count = std::ssize(m_unstored)](std::int64_t cursor) {
        m_replacing = false;
        m_unstored.erase(m_unstored.begin(), m_unstored.begin() + count);
        m_busyTries = 0;
        goOn(cursor);
    };
    const auto failed = [this](const Failure& failure) {
        if (failure.id == "database-busy" && ++m_busyTries < maxBusyTries) {
            // An attached run would not outlive us, so its updates are as safe here.
            goOn(isDetached() ? 0 : m_run->cursor);
        } else {
            loseStorage(failure);
        }
    };
    m_library.ask(
        this,
        [id = m_run->id, updates = m_unstored, replace = m_replacing](Store& store) {
            return store.append(id, updates, replace);
        },
        stored, failed);
}

void RunController::goOn(std::int64_t cursor) {
    if (!m_away) {
        m_connection.send(Heartbeat{cursor});
    }
    m_storing = false;
    if (m_phase == Phase::Saving) {
        flush();
    }
    attachIfReady();
}

void RunController::save() {
    if (m_leaving && m_run->state == RunState::Running && !m_storageFailure) {
        return letGo();
    }
    if (m_storageFailure) {
        m_run->state = RunState::Failed;
        m_run->failure = m_failure = m_storageFailure;
    }
    m_storing = true;
    if (m_run->id > 0 && !m_unstored.empty()) { // the trouble may have passed
        m_unstored.back().ending.reset();
        m_library.ask(
            this,
            [id = m_run->id, updates = m_unstored](Store& store) { store.append(id, updates); },
            [] {}, [](const Failure& /*alreadyReported*/) {});
    }
    m_library.ask(
        this,
        [id = m_run->id, state = m_run->state, failure = m_run->failure](Store& store) {
            store.closeRun(id, state, failure);
        },
        [this] { conclude(); },
        [this](const Failure& failure) {
            if (!m_failure) {
                m_failure = failure;
            }
            enter(Phase::Ended);
        });
}

} // namespace latlab
