// One end of the UDP traffic between a target and its peer.
//
// The target listens on one address, and sends nothing until a greeting with the run's token has
// come. From then on it talks to that sender alone. The peer's socket is connected to the target.
#pragma once

#include "agent/protocol/datagrams.h"
#include "agent/protocol/descriptor.h"
#include "agent/protocol/messages.h"

#include <array>
#include <netinet/in.h>

namespace latlab::agent {

/// Room for an address of either family, which both keep their port in the same place.
union SocketAddress {
    sockaddr any;
    sockaddr_in four;
    sockaddr_in6 six;
};
/// The one that a socket is bound to.
int portOf(int socket);

class UdpEnd {
public:
    struct Datagram {
        std::string_view bytes; ///< Until the next is taken. Empty if a stranger sent it.
        std::int64_t atNs;      ///< When the peer's kernel got it, or the target's thread.
    };

    explicit UdpEnd(const Pairing& pairing);

    [[nodiscard]] int descriptor() const { return m_socket.get(); }
    [[nodiscard]] bool hasPartner() const { return m_pairing.isPeer || m_partnerBytes > 0; }

    /// For the peer. Throws if the target does not answer within three seconds.
    void greet();
    /// Deals with greetings and their answers by itself, and never waits.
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
