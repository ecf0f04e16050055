// Network addresses, and the interface that leads to one.
#pragma once

#include <netinet/in.h>
#include <optional>
#include <string>

namespace latlab::agent {

/// Holds an IPv4 or an IPv6 address. Both have their port at the same offset.
union SocketAddress {
    sockaddr any;
    sockaddr_in four;
    sockaddr_in6 six;
};

/// An IPv6 address may have a zone, as in fe80::1%eth0.
std::optional<SocketAddress> numericAddress(const std::string& text);
/// Also looks a name up in /etc/hosts and then in the DNS, for a few seconds at most.
std::optional<SocketAddress> findHost(const std::string& host);
std::string addressText(const SocketAddress& address);

/// Asks the routing table, and sends nothing. Empty if there is no route.
std::string interfaceToward(const SocketAddress& address);

} // namespace latlab::agent
