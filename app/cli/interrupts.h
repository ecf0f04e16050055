// Ctrl-C, SIGTERM and SIGHUP as events, so that a run can be stopped cleanly.
#pragma once

#include "agent/common/util/descriptor.h"

#include <QEventLoop>
#include <QSocketNotifier>
#include <functional>

namespace latlab::cli {

/// Create this before any thread: threads inherit the signal mask that it sets.
class Interrupts {
public:
    Interrupts();

    /// Needs an event loop. The handler gets the signal's number, and replaces the previous one.
    void onEach(std::function<void(int)> handler);
    /// Runs the loop, and calls `onSignal` for each signal. Returns the last one's number, or zero.
    int runLoop(QEventLoop& loop, const std::function<void()>& onSignal);
    /// Returns the number of a pending signal, or zero.
    int take();
    /// Readable while a signal is pending.
    [[nodiscard]] int descriptor() const { return m_signals.get(); }

private:
    Descriptor m_signals;
    QSocketNotifier m_notifier{QSocketNotifier::Read};
};

} // namespace latlab::cli
