#include "core/util/mailbox.h"

#include <QCoreApplication>
#include <QPointer>
#include <future>
#include <list>
#include <sys/eventfd.h>

namespace latlab {
namespace {

struct BackgroundJobs {
    Mailbox outcomes;
    std::list<std::future<void>> running; ///< Destroying a future waits for its job.
};

/// The jobs end with the application.
std::optional<BackgroundJobs>& backgroundJobs() {
    static std::optional<BackgroundJobs> jobs;
    return jobs;
}

} // namespace

Mailbox::Mailbox()
    : m_bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)),
      m_notifier(m_bell.get(), QSocketNotifier::Read) {
    QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier, [this] { deliver(); });
}

void Mailbox::post(std::function<void()> action) {
    const std::scoped_lock lock(m_mutex);
    m_actions.push_back(std::move(action));
    eventfd_write(m_bell.get(), 1);
}

void Mailbox::deliver() {
    constexpr int atOnce = 32; // then the user's clicks get a turn
    const QPointer<QObject> alive(&m_notifier);
    eventfd_t one = 0;
    for (int i = 0; i < atOnce && alive && eventfd_read(m_bell.get(), &one) == 0; ++i) {
        std::unique_lock lock(m_mutex);
        const auto action = std::move(m_actions.front());
        m_actions.pop_front();
        lock.unlock();
        action();
    }
}

void runInBackground(std::function<std::function<void()>()> job) {
    auto& jobs = backgroundJobs();
    if (!jobs) {
        jobs.emplace();
        qAddPostRoutine([] { backgroundJobs().reset(); });
    }
    std::erase_if(jobs->running, [](const std::future<void>& done) {
        return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    jobs->running.push_back(std::async(
        std::launch::async, [&outcomes = jobs->outcomes, job = std::move(job)]() mutable {
            outcomes.post(std::exchange(job, nullptr)());
        }));
}

} // namespace latlab
