// What lies between the two ends of a test, on loopback or between pseudo-terminals, and can spoil
// what passes.
#pragma once

#include "agent/common/util/descriptor.h"

#include <functional>
#include <netinet/in.h>
#include <string>
#include <thread>
#include <vector>

namespace latlab::test {

/// Turns each datagram or byte that the target sends into those that the peer gets. It is called on
/// the relay's thread.
using Spoiler = std::function<std::vector<std::string>(const std::string&)>;

/// A UDP socket on loopback.
class UdpPort {
public:
    explicit UdpPort(const std::string& address = "127.0.0.1", int port = 0);

    [[nodiscard]] int port() const;
    [[nodiscard]] int descriptor() const { return m_socket.get(); }
    void send(const std::string& bytes, const std::string& address, int port) const;
    /// Empty if nothing waits.
    std::string take(int* senderPort = nullptr) const;

private:
    Descriptor m_socket;
};

/// Listens on 127.0.0.1, and forwards to the same port on 127.0.0.2.
class UdpRelay {
public:
    explicit UdpRelay(Spoiler spoil, std::function<void(const std::string&)> overhear = {});

    [[nodiscard]] int port() const { return m_front.port(); }

private:
    UdpPort m_front;
    UdpPort m_back;
    std::jthread m_thread;
};

/// Two pseudo-terminals, joined like serial ports with a null-modem cable.
class NullModem {
public:
    explicit NullModem(Spoiler spoil = [](const std::string& byte) { return std::vector{byte}; });

    struct End {
        End();

        Descriptor master;
        std::string path;
        Descriptor slave; ///< Keeps the master from hanging up.
    };
    End target;
    End peer;

private:
    std::jthread m_thread;
};

} // namespace latlab::test
