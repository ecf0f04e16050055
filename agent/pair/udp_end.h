// One end of the UDP traffic between a target and its peer.
//
// The target listens on one address, and sends nothing until a greeting with the run's token has
// come. From then on it talks to that sender alone. The peer's socket is connected to the target.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/datagrams.h"
#include "agent/common/wire/messages.h"

#include <array>
#include <netinet/in.h>

namespace latlab::agent {

/// Holds an IPv4 or an IPv6 address. Both have their port at the same offset.
union SocketAddress {
    sockaddr any;
    sockaddr_in four;
    sockaddr_in6 six;
};
int portOf(int socket);

class UdpEnd {
public:
    struct Datagram {
        std::string_view bytes; ///< Valid until the next take(). Empty if another host sent it.
        std::int64_t atNs;      ///< When the peer's kernel or the target's thread received it.
    };

    explicit UdpEnd(const Pairing& pairing);

    [[nodiscard]] int descriptor() const { return m_socket.get(); }
    [[nodiscard]] bool hasPartner() const { return m_pairing.isPeer || m_partnerBytes > 0; }

    /// For the peer. Throws if the target does not answer within three seconds.
    void greet();
    /// Handles greetings and their answers itself, and never waits.
    std::optional<Datagram> take();
    void send(std::string_view bytes) const;

private:
    std::optional<Datagram> receive();
    std::int64_t monotonicNs(const timespec& wallTime);

    Pairing m_pairing;
    Descriptor m_socket;
    std::string m_greeting;
    std::string m_welcome;
    bool m_welcomed = false;
    SocketAddress m_partner{.six = {}};
    socklen_t m_partnerBytes = 0;
    std::int64_t m_wallAheadNs = 0;
    std::array<char, 2048> m_buffer{};
};

} // namespace latlab::agent
