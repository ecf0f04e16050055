// The store on a thread of its own, so that nobody who asks has to wait for the disk.
#pragma once

#include "core/store/store.h"

#include "core/lab/mailbox.h"
#include <QObject>
#include <QPointer>
#include <condition_variable>
#include <functional>
#include <thread>

namespace latlab {

/// In the user's data folder.
std::string defaultDatabasePath();

class Library : public QObject {
    Q_OBJECT

public:
    /// The file is opened by the first job, and again by the next if that failed.
    explicit Library(std::string path);

    /// Runs job(store), in order with other jobs. Then, back on this object's thread and only if
    /// the asker still exists, passes its result to `done` or its failure to `failed`.
    template <typename Job, typename Done>
    void ask(QObject* asker, Job job, Done done, const OnFailure& failed) {
        const auto work = [job = std::move(job), done = std::move(done)](Store& store) -> Outcome {
            if constexpr (std::is_void_v<std::invoke_result_t<Job, Store&>>) {
                job(store);
                return done;
            } else {
                return [done, result = job(store)]() mutable { done(std::move(result)); };
            }
        };
        enqueue(asker, work, failed);
    }

private:
    using Outcome = std::function<void()>;

    void enqueue(QPointer<QObject> asker, std::function<Outcome(Store&)> work, OnFailure failed);
    void serve(const std::stop_token& closing);

    std::string m_path;
    std::unique_ptr<Store> m_store; ///< Touched only on the thread.
    std::mutex m_mutex;
    std::condition_variable_any m_asked;
    std::deque<std::function<void()>> m_jobs;
    Mailbox m_outcomes;
    std::jthread m_thread; ///< Last, so that it finishes the jobs while the rest is there.
};

} // namespace latlab
