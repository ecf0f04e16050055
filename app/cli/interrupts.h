// Ctrl-C, SIGTERM and SIGHUP as events, so that a run can be stopped in good order.
#pragma once

#include "agent/protocol/descriptor.h"

#include <QSocketNotifier>
#include <functional>

namespace latlab::cli {

/// Make it before any thread: threads inherit the signal mask that it sets.
class Interrupts {
public:
    Interrupts();

    /// Needs an event loop. The handler gets the signal's number, and replaces any before it.
    void onEach(std::function<void(int)> handler);
    /// The number of a signal that waits, or zero.
    int take();
    /// Readable while a signal waits.
    [[nodiscard]] int descriptor() const { return m_signals.get(); }

private:
    Descriptor m_signals;
    QSocketNotifier m_notifier{QSocketNotifier::Read};
};

} // namespace latlab::cli
