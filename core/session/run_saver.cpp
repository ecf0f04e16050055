#include "core/session/run_saver.h"

#include "core/store/detached_run_store.h"
#include "core/store/run_writer.h"

namespace latlab {
namespace {

/// Each try waits 10 s for the database's lock.
constexpr int maxBusyTries = 6;

} // namespace

RunSaver::RunSaver(DatabaseThread& database, Listener listener)
    : m_database(database), m_listener(std::move(listener)) {
    m_timer.setInterval(
        std::chrono::milliseconds(500)); // what a crash can lose, with the slice under way
    connect(&m_timer, &QTimer::timeout, this, &RunSaver::flush);
}

void RunSaver::create(const std::shared_ptr<Run>& run, const std::function<void()>& created) {
    resume(run);
    m_writing = true;
    m_database.ask(
        this, [copy = *run](RunWriter store) { return store.createRun(copy); },
        [this, created](std::int64_t id) {
            m_run->id = id;
            m_writing = false;
            created();
        },
        [this](const Failure& failure) { failWrite(failure); });
}

void RunSaver::resume(const std::shared_ptr<Run>& run) {
    m_run = run;
    m_timer.start();
}

void RunSaver::add(const Update& update) {
    m_unsaved.emplace_back(update).frames.clear();
}

void RunSaver::finish() {
    m_timer.stop();
    m_finishing = true;
    flush();
}

void RunSaver::flush() {
    if (m_writing) {
        return;
    }
    if (m_unsaved.empty() || m_failure) {
        if (m_finishing) {
            m_listener.drained();
        }
        return;
    }
    m_writing = true;
    const auto saved = [this, count = std::ssize(m_unsaved)](std::int64_t cursor) {
        m_replacing = false;
        m_unsaved.erase(m_unsaved.begin(), m_unsaved.begin() + count);
        m_busyTries = 0;
        endWrite(cursor);
    };
    const auto failed = [this](const Failure& failure) {
        if (failure.id == "database-busy" && ++m_busyTries < maxBusyTries) {
            // An attached run ends with this program, so its updates are as safe here as on the
            // target.
            endWrite(m_run->detached ? 0 : m_run->cursor);
        } else {
            failWrite(failure);
        }
    };
    m_database.ask(
        this,
        [id = m_run->id, updates = m_unsaved, replace = m_replacing](RunWriter store) {
            return store.append(id, updates, replace);
        },
        saved, failed);
}

void RunSaver::endWrite(std::int64_t cursor) {
    m_writing = false;
    if (m_finishing) {
        flush();
    }
    m_listener.saved(cursor);
}

void RunSaver::failWrite(const Failure& failure) {
    m_writing = false;
    m_listener.failed(failure);
}

void RunSaver::close(const std::function<void()>& closed, const OnFailure& failed) {
    m_writing = true;
    if (m_run->id > 0 && !m_unsaved.empty()) { // the database may be writable again by now
        m_unsaved.back().ending.reset();
        m_database.ask(
            this,
            [id = m_run->id, updates = m_unsaved](RunWriter store) { store.append(id, updates); },
            [] {}, [](const Failure& /*alreadyReported*/) {});
    }
    m_database.ask(
        this,
        [id = m_run->id, state = m_run->state, failure = m_run->failure](RunWriter store) {
            store.closeRun(id, state, failure);
        },
        closed, failed);
}

void RunSaver::release(const std::function<void()>& released) {
    m_writing = true;
    m_database.ask(
        this, [id = m_run->id](DetachedRunStore store) { store.releaseRun(id); }, released,
        [released](const Failure& /*alreadyReported*/) { released(); });
}

} // namespace latlab
