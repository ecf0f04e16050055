// Carries work from other threads to the one that made this object, in order.
//
// Qt's queued calls would do, but ThreadSanitizer cannot see their locks in a Qt built without it.
#pragma once

#include "agent/common/util/descriptor.h"

#include <QSocketNotifier>
#include <deque>
#include <functional>
#include <mutex>

namespace latlab {

class Mailbox {
public:
    Mailbox();

    /// From any thread. The action may destroy the mailbox.
    void post(std::function<void()> action);

private:
    void deliver();

    std::mutex m_mutex;
    std::deque<std::function<void()>> m_actions;
    Descriptor m_bell; ///< Counts the actions, so that a nested event loop gets the rest.
    QSocketNotifier m_notifier;
};

/// Runs a job on a thread of its own, and then what the job returns on the main thread.
void runInBackground(std::function<std::function<void()>()> job);

} // namespace latlab
