#include "app/cli/interrupts.h"

#include <csignal>
#include <sys/signalfd.h>

namespace latlab::cli {

Interrupts::Interrupts() {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    struct sigaction hangUp {};
    sigaction(SIGHUP, nullptr, &hangUp);
    if (hangUp.sa_handler != SIG_IGN) { // under nohup, the run goes on
        sigaddset(&set, SIGHUP);
    }
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
    m_signals = Descriptor(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
}

int Interrupts::take() {
    signalfd_siginfo info{};
    return read(m_signals.get(), &info, sizeof info) == sizeof info
               ? static_cast<int>(info.ssi_signo)
               : 0;
}

void Interrupts::onEach(std::function<void(int)> handler) {
    m_notifier.disconnect();
    m_notifier.setSocket(m_signals.get());
    m_notifier.setEnabled(handler != nullptr);
    QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier,
                     [this, handler = std::move(handler)] {
                         if (const int signal = take(); signal != 0) {
                             handler(signal);
                         }
                     });
}

int Interrupts::runLoop(QEventLoop& loop, const std::function<void()>& onSignal) {
    int signal = 0;
    onEach([&](int number) {
        signal = number;
        onSignal();
    });
    loop.exec();
    onEach(nullptr);
    return signal;
}

} // namespace latlab::cli
