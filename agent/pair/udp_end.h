// One end of the UDP traffic between a target and its peer.
//
// The target listens on one address, and sends nothing until a greeting with the run's token has
// come. From then on it talks to that sender alone. The peer's socket is connected to the target.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/wire/datagrams.h"
#include "agent/common/wire/messages.h"
#include "agent/pair/stamp_clock.h"
#include "agent/system/addresses.h"

#include <array>

namespace latlab::agent {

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

    Pairing m_pairing;
    Descriptor m_socket;
    std::string m_greeting;
    std::string m_welcome;
    bool m_welcomed = false;
    SocketAddress m_partner{.six = {}};
    socklen_t m_partnerBytes = 0;
    StampClock m_stamps;
    std::array<char, 2048> m_buffer{};
};

} // namespace latlab::agent
