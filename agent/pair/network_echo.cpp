// An echo over ICMP or UDP. The payload begins with a token of the run and the request's number.
#include "agent/common/util/text.h"
#include "agent/common/wire/datagrams.h"
#include "agent/pair/answer_tracker.h"
#include "agent/pair/line.h"
#include "agent/pair/stamp_clock.h"
#include "agent/system/addresses.h"
#include "agent/system/clock.h"

#include <array>
#include <cstring>
#include <linux/net_tstamp.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

namespace latlab::agent {
namespace {

constexpr std::size_t icmpHeadBytes = 8;
constexpr std::size_t echoTokenBytes = 8;

Failure echoFailure(const std::string& message, const std::string& fix) {
    return targetFailure("bad-address", message, fix);
}

bool isOneHost(const SocketAddress& address) {
    if (address.any.sa_family == AF_INET) {
        const std::uint32_t firstByte = ntohl(address.four.sin_addr.s_addr) >> 24U;
        return firstByte != 0 && (firstByte < 224 || firstByte >= 240) &&
               address.four.sin_addr.s_addr != INADDR_BROADCAST;
    }
    const in6_addr* six = &address.six.sin6_addr;
    return !IN6_IS_ADDR_MULTICAST(six) && !IN6_IS_ADDR_UNSPECIFIED(six) &&
           !IN6_IS_ADDR_V4MAPPED(six);
}

/// Connecting a UDP socket sends nothing, and the kernel refuses it for any broadcast address.
Descriptor connectedUdp(const SocketAddress& address, const std::string& host) {
    Descriptor udp(socket(address.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int error = udp && connect(udp.get(), &address.any, sizeof address) == 0 ? 0 : errno;
    if (!isOneHost(address) || error == EACCES) {
        throw settingFailure(
            inQuotes(host) + " is a broadcast or multicast address, or stands for no single host.",
            "Give the address of the one device.");
    }
    if (error != 0) {
        throw echoFailure(
            "The target has no route to " + inQuotes(host) + ": " + errorText(error) + '.',
            "Check that its interface is up, and has an address in the device's network.");
    }
    return udp;
}

/// RFC 1071.
void setIcmpChecksum(std::string& packet) {
    putBigEndian(&packet[2], 0, 2);
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < packet.size(); ++i) {
        sum += static_cast<unsigned char>(packet[i]) * (i % 2 == 0 ? 256U : 1U);
    }
    while (sum > 0xffff) {
        sum = (sum & 0xffffU) + (sum >> 16U);
    }
    putBigEndian(&packet[2], ~sum & 0xffffU, 2);
}

class NetworkEcho final : public Line {
public:
    NetworkEcho(SocketAddress address, const std::string& host, int udpPort, std::size_t bytes)
        : m_isSix(address.any.sa_family == AF_INET6), m_headBytes(udpPort > 0 ? 0 : icmpHeadBytes),
          m_packet(m_headBytes + bytes, '\0') {
        address.four.sin_port = htons(static_cast<std::uint16_t>(std::max(udpPort, 1)));
        m_socket = connectedUdp(address, host);
        if (udpPort == 0) {
            openIcmp(address);
        }
        putBigEndian(&m_packet[m_headBytes], static_cast<std::uint32_t>(getpid()), 4);
        putBigEndian(&m_packet[m_headBytes + 4], static_cast<std::uint32_t>(nowNs()), 4);
        constexpr int bufferBytes = 4 << 20; // for answers that arrive while the thread is delayed
        setOption(SO_RCVBUF, bufferBytes);
        setOption(SO_RCVBUFFORCE, bufferBytes);
        setOption(SO_TIMESTAMPING, SOF_TIMESTAMPING_TX_SOFTWARE | SOF_TIMESTAMPING_RX_SOFTWARE |
                                       SOF_TIMESTAMPING_SOFTWARE);
    }

    [[nodiscard]] int descriptor() const override { return m_socket.get(); }
    [[nodiscard]] std::uint32_t mask() const override { return UINT32_MAX; }
    [[nodiscard]] int refusal() const override { return m_refusal; }

    void send(std::uint32_t number) override {
        putBigEndian(&m_packet[m_headBytes + echoTokenBytes], number, 4);
        if (m_headBytes > 0) {
            putBigEndian(&m_packet[6], number & 0xffffU, 2);
            setIcmpChecksum(m_packet); // the kernel replaces that of ICMPv6
        }
        m_departures.at(number % m_departures.size()) = 0;
        // The first try may only collect the error that an earlier request caused.
        for (int tries = 0;
             tries < 2 && ::send(descriptor(), m_packet.data(), m_packet.size(), 0) < 0; ++tries) {
            m_refusal = errno;
        }
    }

    std::optional<Signal> take() override {
        for (;;) {
            const auto received = receive(0);
            if (!received) {
                noteDepartures(); // or they would end every wait at once
                return std::nullopt;
            }
            std::string_view bytes = received->bytes;
            if (m_hasIpHead && !bytes.empty()) {
                bytes.remove_prefix(
                    std::min<std::size_t>(std::size_t{4} * (bytes[0] & 15), bytes.size()));
            }
            const int reply = m_isSix ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY;
            if (m_headBytes == 0 || bytes.starts_with(static_cast<char>(reply))) {
                return Signal{bytes.size() == m_packet.size() ? numberIn(bytes) : std::nullopt,
                              received->stampNs.value_or(0), received->stampNs.has_value()};
            } // a raw socket also gets the host's other ICMP messages
        }
    }

    std::optional<std::int64_t> departureNs(std::uint32_t number) override {
        noteDepartures();
        const std::int64_t atNs = m_departures.at(number % m_departures.size());
        return atNs > 0 ? std::optional(atNs) : std::nullopt;
    }

private:
    struct Received {
        std::string_view bytes;
        std::optional<std::int64_t> stampNs{};
    };

    void setOption(int name, int value) const {
        setsockopt(descriptor(), SOL_SOCKET, name, &value, sizeof value);
    }

    void openIcmp(SocketAddress address) {
        address.four.sin_port = 0;
        for (const int type : {SOCK_DGRAM, SOCK_RAW}) {
            m_socket = Descriptor(socket(address.any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC,
                                         m_isSix ? int{IPPROTO_ICMPV6} : int{IPPROTO_ICMP}));
            if (m_socket && connect(descriptor(), &address.any, sizeof address) == 0) {
                m_hasIpHead = type == SOCK_RAW && !m_isSix;
                m_packet[0] = static_cast<char>(m_isSix ? ICMP6_ECHO_REQUEST : ICMP_ECHO);
                putBigEndian(&m_packet[4], static_cast<std::uint32_t>(getpid()) & 0xffffU, 2);
                return;
            }
        }
        throw targetFailure("no-icmp",
                            "This user may not send ICMP on the target: " + errorText(errno) + '.',
                            "Connect with root access (--sudo), allow the user's group in "
                            "net.ipv4.ping_group_range, or set link to udp.");
    }

    /// The headers of lower layers may come first.
    [[nodiscard]] std::optional<std::uint32_t> numberIn(std::string_view bytes) const {
        const std::string_view payload = std::string_view(m_packet).substr(m_headBytes);
        const std::size_t at = bytes.find(payload.substr(0, echoTokenBytes));
        if (at == std::string_view::npos || bytes.size() < at + echoTokenBytes + 4) {
            return std::nullopt;
        }
        return bigEndianIn(bytes.substr(at + echoTokenBytes, 4));
    }

    std::optional<Received> receive(int flags) {
        iovec room{m_buffer.data(), m_buffer.size()};
        alignas(cmsghdr) std::array<char, 256> notes{};
        msghdr message{};
        message.msg_iov = &room;
        message.msg_iovlen = 1;
        message.msg_control = notes.data();
        message.msg_controllen = notes.size();
        const ssize_t size = recvmsg(descriptor(), &message, flags);
        if (size < 0) {
            m_refusal = errno == EAGAIN ? m_refusal : errno;
            return std::nullopt;
        }
        Received received{{m_buffer.data(), static_cast<std::size_t>(size)}};
        for (cmsghdr* note = CMSG_FIRSTHDR(&message); note != nullptr;
             note = CMSG_NXTHDR(&message, note)) {
            if (note->cmsg_level == SOL_SOCKET && note->cmsg_type == SCM_TIMESTAMPING) {
                timespec stamp{};
                std::memcpy(&stamp, CMSG_DATA(note), sizeof stamp);
                received.stampNs = m_stamps.monotonicNs(stamp);
            }
        }
        return received;
    }

    /// The kernel returns each packet that it has sent, with the time.
    void noteDepartures() {
        while (const auto sent = receive(MSG_ERRQUEUE)) {
            if (const auto number = numberIn(sent->bytes)) {
                m_departures.at(*number % m_departures.size()) = sent->stampNs.value_or(0);
            }
        }
    }

    bool m_isSix;
    bool m_hasIpHead = false;
    std::size_t m_headBytes;
    std::string m_packet;
    Descriptor m_socket;
    int m_refusal = 0;
    StampClock m_stamps;
    std::array<std::int64_t, AnswerTracker::memory> m_departures{};
    std::array<char, 2048> m_buffer{};
};

} // namespace

std::shared_ptr<Line> openNetworkEcho(const std::string& host, int udpPort, std::size_t bytes) {
    const auto address = findHost(host);
    if (!address) {
        throw echoFailure("The target knows no host " + inQuotes(host) + '.',
                          "Give an IP address, or a name from the target's /etc/hosts or its DNS.");
    }
    return std::make_shared<NetworkEcho>(*address, host, udpPort, bytes);
}

} // namespace latlab::agent
