#include "core/store/database_thread.h"

#include "core/store/sqlite_file.h"
#include "core/util/log.h"

#include <QStandardPaths>

namespace latlab {

std::string defaultDatabasePath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() +
           "/latency-lab/runs.db";
}

DatabaseThread::DatabaseThread(std::string path)
    : m_path(std::move(path)),
      m_thread([this](const std::stop_token& closing) { serve(closing); }) {}

void DatabaseThread::serve(const std::stop_token& closing) {
    std::unique_lock lock(m_mutex);
    while (m_asked.wait(lock, closing, [this] { return !m_jobs.empty(); })) {
        auto job = std::move(m_jobs.front());
        m_jobs.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    m_database.reset();
}

void DatabaseThread::enqueue(QPointer<QObject> asker, std::function<Outcome(Database&)> work,
                             OnFailure failed) {
    auto job = [this, asker = std::move(asker), work = std::move(work),
                failed = std::move(failed)] {
        Outcome outcome;
        try {
            if (!m_database) {
                logInfo(storeLog, "Opening " + m_path);
                m_database = std::make_unique<Database>(m_path);
            }
            outcome = work(*m_database);
        } catch (const std::exception&) {
            const Failure failure = currentDatabaseFailure(m_path);
            logInfo(storeLog, "Failed (" + failure.id + "): " + failure.message);
            outcome = [failed, failure] { failed(failure); };
        }
        m_outcomes.post([asker, outcome = std::move(outcome)] {
            if (asker) {
                outcome();
            }
        });
    };
    const std::scoped_lock lock(m_mutex);
    m_jobs.emplace_back(std::move(job));
    m_asked.notify_one();
}

} // namespace latlab
