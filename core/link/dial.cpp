#include "core/link/dial.h"

#include "agent/common/util/text.h"

#include <future>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <thread>

namespace latlab {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Lookup {
    int error = 0;
    std::shared_ptr<addrinfo> addresses;
};

/// getaddrinfo cannot be interrupted, so it runs on a thread that we can abandon.
Lookup lookUp(const std::string& host, int port, int family, Clock::time_point limit,
              const Dialogue& dialogue) {
    std::packaged_task<Lookup()> task([host, port, family] {
        addrinfo hints{};
        hints.ai_family = family;
        hints.ai_socktype = SOCK_STREAM;
        addrinfo* list = nullptr;
        const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &list);
        return Lookup{error, error == 0 ? std::shared_ptr<addrinfo>(list, freeaddrinfo) : nullptr};
    });
    auto result = task.get_future();
    std::thread(std::move(task)).detach();
    while (result.wait_for(20ms) != std::future_status::ready) {
        dialogue.throwIfCancelled();
        if (Clock::now() > limit) {
            return {EAI_AGAIN, nullptr};
        }
    }
    return result.get();
}

/// The first address of that family that a network interface has.
std::string addressOf(const std::string& interface, int family) {
    ifaddrs* first = nullptr;
    getifaddrs(&first);
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    std::array<char, NI_MAXHOST> text{};
    for (const ifaddrs* at = first; at != nullptr && text[0] == 0; at = at->ifa_next) {
        if (at->ifa_name == interface && at->ifa_addr != nullptr &&
            at->ifa_addr->sa_family == family) {
            getnameinfo(at->ifa_addr, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0,
                        NI_NUMERICHOST);
        }
    }
    return text.data();
}

/// Follows BindAddress, or else BindInterface.
bool bindAsConfigured(int socket, const SshHost& host, int family, Clock::time_point limit,
                      const Dialogue& dialogue) {
    if (host.bindAddress.empty() && host.bindInterface.empty()) {
        return true;
    }
    const Lookup source =
        lookUp(host.bindAddress.empty() ? addressOf(host.bindInterface, family) : host.bindAddress,
               0, family, limit, dialogue);
    return source.addresses &&
           bind(socket, source.addresses->ai_addr, source.addresses->ai_addrlen) == 0;
}

/// Returns zero or an errno value.
int connectTo(int socket, const addrinfo& address, Clock::time_point limit,
              const Dialogue& dialogue) {
    if (connect(socket, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    pollfd watched{socket, POLLOUT, 0};
    while (poll(&watched, 1, 20) <= 0) {
        dialogue.throwIfCancelled();
        if (Clock::now() > limit) {
            return ETIMEDOUT;
        }
    }
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
}

} // namespace

Descriptor dial(const SshHost& host, std::chrono::nanoseconds timeout, const Dialogue& dialogue) {
    const Lookup lookup =
        lookUp(host.host, host.port, host.addressFamily, Clock::now() + timeout, dialogue);
    if (lookup.error != 0) {
        throw targetFailure("unreachable",
                            "Cannot find the host " + inQuotes(host.host) + ": " +
                                gai_strerror(lookup.error) + ".",
                            "Check its spelling, or use its IP address.");
    }
    int error = 0;
    for (const addrinfo* at = lookup.addresses.get(); at != nullptr; at = at->ai_next) {
        const auto limit = Clock::now() + timeout;
        Descriptor result(socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        error = !result ? errno
                : bindAsConfigured(result.get(), host, at->ai_family, limit, dialogue)
                    ? connectTo(result.get(), *at, limit, dialogue)
                    : EADDRNOTAVAIL;
        if (error == 0) {
            const int on = 1;
            setsockopt(result.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            return result;
        }
    }
    throw targetFailure(
        "unreachable",
        "Cannot reach " + printable(host.host) + " on port " + std::to_string(host.port) + ": " +
            errorText(error) + ".",
        error == ECONNREFUSED    ? "Start an SSH server on the board, or check the port."
        : error == EADDRNOTAVAIL ? "Check BindAddress and BindInterface in the SSH configuration."
                                 : "Check the address, the cable and that the board has booted.");
}

} // namespace latlab
