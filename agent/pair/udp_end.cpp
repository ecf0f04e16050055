#include "agent/pair/udp_end.h"

#include "agent/common/util/text.h"
#include "agent/pair/ends.h"
#include "agent/system/clock.h"

#include <cstring>

namespace latlab::agent {
namespace {

std::string placeText(const Pairing& pairing) {
    return printable(pairing.address, 60) +
           (pairing.port > 0 ? ", UDP port " + std::to_string(pairing.port) : "");
}

SocketAddress socketAddressOf(const Pairing& pairing) {
    auto address = numericAddress(pairing.address);
    if (!address) {
        throw settingFailure(inQuotes(pairing.address) + " is not an IP address.",
                             "Write a numeric address.");
    }
    address->four.sin_port = htons(static_cast<std::uint16_t>(pairing.port));
    return *address;
}

void setOption(const Descriptor& socket, int level, int name, int value) {
    setsockopt(socket.get(), level, name, &value, sizeof value);
}

} // namespace

int portOf(int socket) {
    SocketAddress address{.six = {}};
    socklen_t size = sizeof address;
    getsockname(socket, &address.any, &size);
    return ntohs(address.four.sin_port);
}

UdpEnd::UdpEnd(const Pairing& pairing)
    : m_pairing(pairing), m_greeting(makeDatagram(pairing.token, DatagramKind::Greeting)),
      m_welcome(makeDatagram(pairing.token, DatagramKind::Answer)) {
    const SocketAddress address = socketAddressOf(pairing);
    m_socket =
        Descriptor(socket(address.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!m_socket ||
        (pairing.isPeer ? connect : bind)(m_socket.get(), &address.any, sizeof address) != 0) {
        const int error = errno;
        throw targetFailure(
            "bad-address",
            (pairing.isPeer ? "There is no route to " : "The target cannot listen on ") +
                placeText(pairing) + ": " + errorText(error) + ".",
            pairing.isPeer ? "Set address to one of the target's that the peer can reach."
            : error == EADDRNOTAVAIL
                ? "Set address to one of its own. Behind NAT, set listen to that, and port too."
                : "Set another port.");
    }
    constexpr int bufferBytes = 4 << 20; // for packets that arrive while the thread is delayed
    setOption(m_socket, SOL_SOCKET, SO_RCVBUF, bufferBytes);
    setOption(m_socket, SOL_SOCKET, SO_RCVBUFFORCE, bufferBytes);
    setOption(m_socket, SOL_SOCKET, SO_TIMESTAMPNS, 1);
}

void UdpEnd::greet() {
    FloodLimiter limiter;
    std::int64_t greetAtNs = 0;
    for (const std::int64_t limitNs = nowNs() + 3 * nsPerSecond;
         !m_welcomed && nowNs() < limitNs;) {
        if (nowNs() >= greetAtNs) {
            greetAtNs = nowNs() + 100 * nsPerMs;
            send(m_greeting);
        }
        receive() ? limiter.work() : limiter.await(descriptor(), greetAtNs);
    }
    if (!m_welcomed) {
        throw targetFailure("no-answer", "Nothing answers from " + placeText(m_pairing) + ".",
                            "Look for a firewall, NAT or a jump host on the way, or set the test's "
                            "address and port.");
    }
}

std::optional<UdpEnd::Datagram> UdpEnd::receive() {
    SocketAddress sender{.six = {}};
    iovec room{m_buffer.data(), m_buffer.size()};
    alignas(cmsghdr) std::array<char, 128> notes{};
    msghdr message{};
    message.msg_name = &sender;
    message.msg_namelen = sizeof sender;
    message.msg_iov = &room;
    message.msg_iovlen = 1;
    message.msg_control = notes.data();
    message.msg_controllen = notes.size();
    const ssize_t size = recvmsg(descriptor(), &message, 0);
    if (size < 0) {
        return std::nullopt;
    }
    const std::string_view bytes(m_buffer.data(), static_cast<std::size_t>(size));
    if (!hasPartner() && bytes == m_greeting) {
        m_partner = sender;
        m_partnerBytes = message.msg_namelen;
    }
    if (!m_pairing.isPeer && (message.msg_namelen != m_partnerBytes ||
                              std::memcmp(&sender, &m_partner, m_partnerBytes) != 0)) {
        return Datagram{{}, 0};
    }
    m_welcomed = m_welcomed || bytes == m_welcome;
    for (cmsghdr* note = CMSG_FIRSTHDR(&message); m_pairing.isPeer && note != nullptr;
         note = CMSG_NXTHDR(&message, note)) {
        if (note->cmsg_level == SOL_SOCKET && note->cmsg_type == SCM_TIMESTAMPNS) {
            timespec stamp{};
            std::memcpy(&stamp, CMSG_DATA(note), sizeof stamp);
            return Datagram{bytes, m_stamps.monotonicNs(stamp)};
        }
    }
    return Datagram{bytes, nowNs()};
}

std::optional<UdpEnd::Datagram> UdpEnd::take() {
    const auto datagram = receive();
    if (datagram && datagram->bytes == (m_pairing.isPeer ? m_welcome : m_greeting)) {
        if (!m_pairing.isPeer) {
            send(m_welcome);
        }
        return std::nullopt;
    }
    return datagram;
}

void UdpEnd::send(std::string_view bytes) const {
    sendto(descriptor(), bytes.data(), bytes.size(), 0, m_pairing.isPeer ? nullptr : &m_partner.any,
           m_partnerBytes);
}

} // namespace latlab::agent
