#include "tests/support/relay.h"

#include "agent/pair/udp_end.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>

namespace latlab::test {
namespace {

agent::SocketAddress loopbackAt(const std::string& address, int port) {
    return {
        .four = {
            AF_INET, htons(static_cast<std::uint16_t>(port)), {inet_addr(address.c_str())}, {}}};
}

void awaitEither(int first, int second) {
    std::array<pollfd, 2> watched{{{first, POLLIN, 0}, {second, POLLIN, 0}}};
    poll(watched.data(), watched.size(), 20);
}

} // namespace

UdpPort::UdpPort(const std::string& address, int port)
    : m_socket(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    if (const auto own = loopbackAt(address, port);
        bind(descriptor(), &own.any, sizeof own.four) != 0) {
        throw std::runtime_error("the UDP port is taken");
    }
}

int UdpPort::port() const {
    return agent::portOf(descriptor());
}

void UdpPort::send(const std::string& bytes, const std::string& address, int port) const {
    const auto to = loopbackAt(address, port);
    sendto(descriptor(), bytes.data(), bytes.size(), 0, &to.any, sizeof to.four);
}

std::string UdpPort::take(int* senderPort) const {
    std::string bytes(2048, '\0');
    agent::SocketAddress sender{.six = {}};
    socklen_t size = sizeof sender;
    bytes.resize(std::max<ssize_t>(
        recvfrom(descriptor(), bytes.data(), bytes.size(), 0, &sender.any, &size), 0));
    if (senderPort != nullptr && !bytes.empty()) {
        *senderPort = ntohs(sender.four.sin_port);
    }
    return bytes;
}

UdpRelay::UdpRelay(Spoiler spoil, std::function<void(const std::string&)> overhear)
    : m_thread([this, spoil = std::move(spoil),
                overhear = std::move(overhear)](const std::stop_token& stop) {
          for (int peerPort = 0; !stop.stop_requested();
               awaitEither(m_front.descriptor(), m_back.descriptor())) {
              if (const std::string bytes = m_front.take(&peerPort); !bytes.empty()) {
                  m_back.send(bytes, "127.0.0.2", port());
                  overhear ? overhear(bytes) : void();
              }
              if (const std::string bytes = m_back.take(); !bytes.empty()) {
                  for (const std::string& passed : spoil(bytes)) {
                      m_front.send(passed, "127.0.0.1", peerPort);
                  }
              }
          }
      }) {}

NullModem::End::End() : master(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) {
    if (!master || unlockpt(master.get()) != 0) {
        throw std::runtime_error("there is no pseudo-terminal");
    }
    path = ptsname(master.get());
    slave = Descriptor(open(path.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
}

NullModem::NullModem(Spoiler spoil)
    : m_thread([this, spoil = std::move(spoil)](const std::stop_token& stop) {
          for (char byte = 0; !stop.stop_requested();
               awaitEither(peer.master.get(), target.master.get())) {
              if (read(peer.master.get(), &byte, 1) == 1 &&
                  write(target.master.get(), &byte, 1) != 1) {
                  return;
              }
              if (read(target.master.get(), &byte, 1) != 1) {
                  continue;
              }
              for (const std::string& passed : spoil({byte})) {
                  if (write(peer.master.get(), passed.data(), passed.size()) < 0) {
                      return;
                  }
              }
          }
      }) {}

} // namespace latlab::test
