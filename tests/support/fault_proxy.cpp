#include "tests/support/fault_proxy.h"

#include "tests/support/scratch.h"

#include <array>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace latlab::test {
namespace {

Descriptor onLoopback(int port, int (*action)(int, const sockaddr*, socklen_t), int flags) {
    Descriptor made(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
    const int on = 1;
    setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
    if (action(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        made.close();
    }
    return made;
}

/// Moves what waits, within the allowance. False if either end has gone.
bool forward(const Descriptor& from, const Descriptor& to, std::size_t& allowance) {
    std::array<char, 65536> bytes{};
    const ssize_t count =
        recv(from.get(), bytes.data(), std::min(bytes.size(), allowance), MSG_DONTWAIT);
    allowance -= std::max<ssize_t>(count, 0);
    return count < 0 ? errno == EAGAIN
                     : count > 0 && send(to.get(), bytes.data(), count, MSG_NOSIGNAL) == count;
}

} // namespace

FaultProxy::FaultProxy(int serverPort)
    : m_serverPort(serverPort), m_port(freePort()),
      m_listener(onLoopback(m_port, bind, SOCK_NONBLOCK)) {
    if (listen(m_listener.get(), 16) != 0) {
        throw std::runtime_error("the proxy cannot listen");
    }
    m_thread = std::jthread([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            serve();
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
    });
}

void FaultProxy::serve() {
    const std::scoped_lock lock(m_mutex);
    if (Descriptor client{accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
        m_pairs.push_back({std::move(client),
                           m_unplugged ? Descriptor() : onLoopback(m_serverPort, connect, 0),
                           m_unplugged});
    }
    m_pairs.remove_if([this](Pair& pair) { return !pair.isSilent && !carry(pair); });
}

bool FaultProxy::carry(Pair& pair) const {
    std::size_t upload = m_uploadPerRound;
    return pair.allowance > 0 && forward(pair.client, pair.server, upload) &&
           forward(pair.server, pair.client, pair.allowance);
}

void FaultProxy::cut(std::size_t afterBytes) {
    const std::scoped_lock lock(m_mutex);
    for (Pair& pair : m_pairs) {
        pair.allowance = afterBytes;
    }
}

void FaultProxy::limitUpload(std::size_t bytesPerRound) {
    const std::scoped_lock lock(m_mutex);
    m_uploadPerRound = bytesPerRound;
}

void FaultProxy::silence() {
    const std::scoped_lock lock(m_mutex);
    for (Pair& pair : m_pairs) {
        pair.isSilent = true;
    }
}

void FaultProxy::setUnplugged(bool unplugged) {
    if (unplugged) {
        silence();
    }
    const std::scoped_lock lock(m_mutex);
    m_unplugged = unplugged;
}

} // namespace latlab::test
