#include "tests/support/console_wire.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <random>
#include <sys/wait.h>

namespace latlab::test {

ConsoleWire::ConsoleWire(int console, int baud) : m_baud(baud) {
    termios raw{};
    tcgetattr(port.slave.get(), &raw);
    cfmakeraw(&raw);
    tcsetattr(port.slave.get(), TCSANOW, &raw);
    port.slave.close(); // or the lab would find the port in use
    for (const int end : {console, port.master.get()}) {
        fcntl(end, F_SETFL, O_NONBLOCK);
        fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    m_thread = std::jthread([this, console](const std::stop_token& stop) { carry(console, stop); });
}

std::string ConsoleWire::address(const std::string& user) const {
    return user + '@' + port.path + ':' + std::to_string(m_baud);
}

std::string ConsoleWire::typed() const {
    const std::scoped_lock lock(m_mutex);
    return m_typed;
}

std::string ConsoleWire::shown() const {
    const std::scoped_lock lock(m_mutex);
    return m_shown;
}

void ConsoleWire::type(const std::string& text) const {
    const Descriptor terminal(open(port.path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC));
    std::ignore = write(terminal.get(), text.data(), text.size());
}

void ConsoleWire::carry(int console, const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    std::mt19937 random(28); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same damage each time
    const auto spoil = [&](const std::string& bytes) {
        std::string spoilt;
        for (const char byte : bytes) {
            const int oneIn = damageOneIn;
            const auto fate = oneIn > 0 && random() % oneIn == 0 ? 1 + random() % 3 : 0;
            damaged += fate > 0 ? 1 : 0;
            spoilt.append(fate == 1   ? 0
                          : fate == 2 ? 2
                                      : 1,
                          fate == 3 ? static_cast<char>(byte ^ (1 << random() % 8)) : byte);
        }
        return spoilt;
    };
    std::array<std::string, 2> waiting; // for the console, and for the lab
    for (auto before = Clock::now(); !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        const auto now = Clock::now();
        const double seconds =
            std::chrono::duration<double>(now - std::exchange(before, now)).count();
        for (const bool isFromLab : {true, false}) {
            std::string bytes(static_cast<std::size_t>(std::min(seconds, 0.05) * m_baud / 10),
                              '\0');
            bytes.resize(std::max<ssize_t>(
                read(isFromLab ? port.master.get() : console, bytes.data(), bytes.size()), 0));
            if (!isFromLab &&
                static_cast<double>(random() % 10'000) < seconds * messagesPerSecond * 10'000) {
                bytes.insert(bytes.size() / 2,
                             "[  412.250000] usb 1-1: device descriptor read/64, error -71\r\n");
            }
            std::string& own = waiting.at(isFromLab ? 0 : 1);
            own += spoil(bytes);
            const ssize_t written =
                write(isFromLab ? console : port.master.get(), own.data(), own.size());
            own.erase(0, written > 0         ? static_cast<std::size_t>(written)
                         : own.size() > 4096 ? own.size()
                                             : 0);
            const std::scoped_lock lock(m_mutex);
            (isFromLab ? m_typed : m_shown) += bytes;
        }
    }
}

LocalConsole::LocalConsole(const std::string& command) {
    int terminal = -1;
    m_pid = forkpty(&terminal, nullptr, nullptr, nullptr);
    if (m_pid == 0) {
        close_range(3, ~0U, 0);
        execlp("sh", "sh", "-c", command.c_str(), nullptr);
        _exit(127);
    }
    master = Descriptor(terminal);
}

LocalConsole::~LocalConsole() {
    master.close();
    kill(m_pid, SIGKILL);
    waitpid(m_pid, nullptr, 0);
}

} // namespace latlab::test
