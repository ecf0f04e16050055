#include "core/store/library.h"

#include "core/store/database.h"

#include <QStandardPaths>

namespace latlab {

std::string defaultDatabasePath() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() +
           "/latency-lab/runs.db";
}

Library::Library(std::string path)
    : m_path(std::move(path)),
      m_thread([this](const std::stop_token& closing) { serve(closing); }) {}

void Library::serve(const std::stop_token& closing) {
    std::unique_lock lock(m_mutex);
    while (m_asked.wait(lock, closing, [this] { return !m_jobs.empty(); })) {
        auto job = std::move(m_jobs.front());
        m_jobs.pop_front();
        lock.unlock();
        std::exchange(job, nullptr)();
        lock.lock();
    }
    m_store.reset();
}

void Library::enqueue(QPointer<QObject> asker, std::function<Outcome(Store&)> work,
                      OnFailure failed) {
    auto job = [this, asker = std::move(asker), work = std::move(work),
                failed = std::move(failed)] {
        Outcome outcome;
        try {
            if (!m_store) {
                m_store = std::make_unique<Store>(m_path);
            }
            outcome = work(*m_store);
        } catch (const std::exception&) {
            outcome = [failed, failure = currentDatabaseFailure(m_path)] { failed(failure); };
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
