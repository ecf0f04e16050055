// The database on a thread of its own, so that no caller has to wait for the disk.
#pragma once

#include "agent/common/util/failure.h"
#include "core/store/database.h"
#include "core/util/mailbox.h"

#include <QObject>
#include <QPointer>
#include <condition_variable>
#include <functional>
#include <thread>

namespace latlab {

/// In the user's data folder.
std::string defaultDatabasePath();

class DatabaseThread : public QObject {
    Q_OBJECT

public:
    /// The file is opened by the first job, and again by the next if that failed.
    explicit DatabaseThread(std::string path);

    /// Runs the job with the database, or with the store that it takes, in order with other jobs.
    /// Then, back on this object's thread and only if the asker still exists, passes its result to
    /// `done` or its failure to `failed`.
    template <typename Job, typename Done>
    void ask(QObject* asker, Job job, Done done, const OnFailure& failed) {
        const auto work = [job = std::move(job),
                           done = std::move(done)](Database& database) -> Outcome {
            if constexpr (std::is_void_v<std::invoke_result_t<Job, Database&>>) {
                job(database);
                return done;
            } else {
                return [done, result = job(database)]() mutable { done(std::move(result)); };
            }
        };
        enqueue(asker, work, failed);
    }

private:
    using Outcome = std::function<void()>;

    void enqueue(QPointer<QObject> asker, std::function<Outcome(Database&)> work, OnFailure failed);
    void serve(const std::stop_token& closing);

    std::string m_path;
    std::unique_ptr<Database> m_database; ///< Touched only on the thread.
    std::mutex m_mutex;
    std::condition_variable_any m_asked;
    std::deque<std::function<void()>> m_jobs;
    Mailbox m_outcomes;
    std::jthread m_thread; ///< Last, so that it finishes the jobs while the other members exist.
};

} // namespace latlab
