// A serial cable between a pseudo-terminal, which the lab opens, and a console. It has a speed, and
// can damage bytes and mix a kernel's messages in.
#pragma once

#include "tests/support/relay.h"

#include <atomic>
#include <mutex>

namespace latlab::test {

class ConsoleWire {
public:
    /// The caller keeps the console's descriptor open.
    ConsoleWire(int console, int baud);

    [[nodiscard]] std::string address(const std::string& user = "root") const;
    /// All that the lab has sent, and all that it was sent.
    [[nodiscard]] std::string typed() const;
    [[nodiscard]] std::string shown() const;
    /// As a person at a terminal program would.
    void type(const std::string& text) const;

    /// One byte in this many is changed, lost or doubled, in each direction. Zero for none.
    std::atomic<int> damageOneIn{0};
    std::atomic<int> messagesPerSecond{0};
    std::atomic<int> damaged{0};
    NullModem::End port;

private:
    void carry(int console, const std::stop_token& stop);

    int m_baud;
    mutable std::mutex m_mutex;
    std::string m_typed;
    std::string m_shown;
    std::jthread m_thread;
};

/// An interactive shell on a pseudo-terminal, in place of a board's console.
class LocalConsole {
public:
    explicit LocalConsole(const std::string& command = "exec sh -i");
    LocalConsole(const LocalConsole&) = delete;
    LocalConsole& operator=(const LocalConsole&) = delete;
    ~LocalConsole();

    Descriptor master;

private:
    int m_pid = 0;
};

} // namespace latlab::test
