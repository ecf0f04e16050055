// The network load: the target's end of the UDP streams. agent/common/wire/datagrams.h has the
// rules.
#include "agent/loads/load_parameters.h"
#include "agent/loads/workers.h"
#include "agent/pair/udp_end.h"

#include <poll.h>
#include <random>
#include <sys/socket.h>

namespace latlab::agent {
namespace {

using namespace describe;

Descriptor listenOn(std::int64_t port, bool loopback) {
    SocketAddress address{.six = {}};
    Descriptor udp(loopback ? -1 : socket(AF_INET6, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (udp) {
        const int alsoIpv4 = 0;
        setsockopt(udp.get(), IPPROTO_IPV6, IPV6_V6ONLY, &alsoIpv4, sizeof alsoIpv4);
        address.six.sin6_family = AF_INET6;
    } else {
        udp = Descriptor(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        address.four.sin_family = AF_INET;
        address.four.sin_addr.s_addr = htonl(loopback ? INADDR_LOOPBACK : INADDR_ANY);
    }
    address.four.sin_port = htons(static_cast<std::uint16_t>(port));
    if (bind(udp.get(), &address.any, sizeof address) != 0) {
        throw loadError("The network load cannot listen on UDP port " + std::to_string(port),
                        "Give it another port.");
    }
    const int bufferBytes = 1 << 20; // the kernel grants what it allows
    setsockopt(udp.get(), SOL_SOCKET, SO_RCVBUF, &bufferBytes, sizeof bufferBytes);
    return udp;
}

class Exchange {
public:
    Exchange(int udp, std::int64_t token, Gauge& gauge)
        : m_udp(udp), m_token(token), m_gauge(gauge) {}

    void run(const LoadOrder& order) {
        const Settings& settings = order.settings;
        const bool sends = settings.get(key::direction) != "in";
        const std::string data = makeDatagram(m_token, DatagramKind::Data,
                                              static_cast<std::size_t>(settings.get(key::bytes)));
        DatagramPace pace(settings.get(key::rate), settings.get(key::bytes));
        for (const std::int64_t limitNs = nowNs() + order.timeout.count();
             m_peerBytes > 0 || nowNs() < limitNs;) {
            const bool sending = sends && m_peerBytes > 0;
            const timespec wait = toTimespec(
                sending ? std::max<std::int64_t>(pace.nextNs() - nowNs(), 0) : nsPerSecond / 4);
            pollfd watched{m_udp, POLLIN, 0};
            ppoll(&watched, 1, &wait, nullptr);
            receiveSome();
            for (std::int64_t due = sending ? pace.take(nowNs()) : 0; due > 0; --due) {
                m_gauge.add(sendToPeer(data) ? std::ssize(data) : 0);
            }
        }
        m_gauge.setError(
            "No datagram from this computer reached the target's UDP port " +
            std::to_string(portOf(m_udp)) +
            ". Look for a firewall or a jump host on the way, or set the load's address and port.");
    }

private:
    void receiveSome() {
        for (int count = 0; count < 256; ++count) {
            SocketAddress sender{.six = {}};
            socklen_t senderBytes = sizeof sender;
            const ssize_t size =
                recvfrom(m_udp, m_buffer.data(), m_buffer.size(), 0, &sender.any, &senderBytes);
            if (size < 0) {
                return;
            }
            const auto kind =
                kindOfDatagram({m_buffer.data(), static_cast<std::size_t>(size)}, m_token);
            if (kind == DatagramKind::Data) {
                m_gauge.add(size);
            } else if (kind == DatagramKind::Greeting) {
                if (m_peerBytes == 0) { // a copied greeting must not redirect the stream
                    m_peer = sender;
                    m_peerBytes = senderBytes;
                }
                sendToPeer(makeDatagram(m_token, DatagramKind::Answer));
            }
        }
    }

    bool sendToPeer(const std::string& datagram) {
        return sendto(m_udp, datagram.data(), datagram.size(), 0, &m_peer.any, m_peerBytes) > 0;
    }

    int m_udp;
    std::int64_t m_token;
    Gauge& m_gauge;
    SocketAddress m_peer{.six = {}};
    socklen_t m_peerBytes = 0;
    std::array<char, 8192> m_buffer{};
};

LoadJob prepareNetwork(const LoadOrder& order) {
    const Settings& settings = order.settings;
    Descriptor udp = listenOn(settings.get(key::port), settings.get(key::loopback));
    std::random_device device("/dev/urandom");
    const auto token =
        std::uniform_int_distribution<std::int64_t>(1, std::int64_t{1} << 53U)(device);
    LoadJob job{
        [&order, token, fd = udp.get()](Gauge& gauge) { Exchange(fd, token, gauge).run(order); }};
    job.unitsPerCount = 8;
    job.wantedRate = static_cast<double>(settings.get(key::rate)) *
                     (settings.get(key::direction) == "both" ? 2e6 : 1e6);
    job.effective.values = {{"port", portOf(udp.get())}, {"token", token}};
    job.handed = std::move(udp);
    return job;
}

LoadDescription describeNetworkLoad() {
    return {
        {"network",
         "Network",
         "UDP between this computer and the target, as iperf sends it. The target listens on a "
         "port only while the load is on, and neither side sends a stream until the other has "
         "answered.",
         {loadCpus(),
          tried({"10"}, number(key::rate, "Mbit/s", 100, 1, 10'000,
                               "The payload's Mbit/s in each direction.")),
          tried({"out", "both"}, choice(key::direction, "Direction", {"in", "out", "both"},
                                        "in sends to the target, and out sends from the target.")),
          tried(
              {"512"},
              number(key::bytes, "Bytes", 1400, 16, 8192,
                     "The size of a datagram. Small ones make more interrupts for the same rate.")),
          unset("automatic",
                number(key::port, "Port", 0, 0, 65535,
                       "The target's UDP port. By default any free one, or the number of its SSH "
                       "port if that is above 1023, as forwarded ports are.")),
          line(key::address, "Address", "as for SSH",
               "Where this computer sends to, such as another of the target's interfaces."),
          flag(key::loopback, "Listen on loopback only", false,
               "Keeps the port closed to other machines. This always applies when the target is "
               "this computer.")}},
        "bit/s",
        {.needsDesktop = true}};
}

const RegisteredLoad networkLoad(70, describeNetworkLoad(), prepareNetwork);

} // namespace
} // namespace latlab::agent
