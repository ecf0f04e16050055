#include "agent/system/addresses.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/netlink.h"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netdb.h>
#include <resolv.h>

namespace latlab::agent {
namespace {

/// getaddrinfo would load the board's own NSS modules, which can crash a static program.
std::optional<SocketAddress> askDns(const std::string& host, int family) {
    std::array<unsigned char, 1024> answer{};
    const int wanted = family == AF_INET ? ns_t_a : ns_t_aaaa;
    res_init();
    _res.retrans = 1;
    _res.retry = 1;
    const int size = res_search(host.c_str(), ns_c_in, wanted, answer.data(), answer.size());
    const unsigned char* end = answer.data() + std::clamp<int>(size, 0, answer.size());
    const auto twoBytes = [](const unsigned char* at) { return at[0] * 256 + at[1]; };
    const unsigned char* at = answer.data() + NS_HFIXEDSZ;
    for (bool isQuestion = true; at < end; isQuestion = false) {
        const int nameBytes = dn_skipname(at, end);
        if (nameBytes < 0 || end - at < nameBytes + (isQuestion ? NS_QFIXEDSZ : NS_RRFIXEDSZ)) {
            break;
        }
        at += nameBytes;
        const int length = isQuestion ? 0 : twoBytes(at + 8);
        const bool fits =
            !isQuestion && twoBytes(at) == wanted && length == (family == AF_INET ? 4 : 16);
        at += isQuestion ? NS_QFIXEDSZ : NS_RRFIXEDSZ;
        if (std::array<char, INET6_ADDRSTRLEN> text{}; fits && end - at >= length) {
            return numericAddress(inet_ntop(family, at, text.data(), text.size()));
        }
        at += std::min<std::ptrdiff_t>(length, end - at);
    }
    return std::nullopt;
}

} // namespace

std::optional<SocketAddress> numericAddress(const std::string& text) {
    SocketAddress address{.six = {}};
    const std::vector<std::string> parts = split(text, '%');
    if (inet_pton(AF_INET, text.c_str(), &address.four.sin_addr) == 1) {
        address.four.sin_family = AF_INET;
    } else if (inet_pton(AF_INET6, parts.front().c_str(), &address.six.sin6_addr) == 1) {
        address.six.sin6_family = AF_INET6;
        address.six.sin6_scope_id = parts.size() > 1 ? if_nametoindex(parts.back().c_str()) : 0;
    } else {
        return std::nullopt;
    }
    return address;
}

std::optional<SocketAddress> findHost(const std::string& host) {
    if (const auto address = numericAddress(host)) {
        return address;
    }
    for (const std::string& line : readLines("/etc/hosts", 4U << 20U)) {
        if (const auto words = wordsOf(line.substr(0, line.find('#')));
            std::ranges::count(words, host) > 0) {
            return numericAddress(words.front());
        }
    }
    if (isFakeSystem() || host.find_first_not_of("0123456789.") == std::string::npos) {
        return std::nullopt;
    }
    const auto address = askDns(host, AF_INET);
    return address || h_errno != NO_DATA ? address : askDns(host, AF_INET6);
}

std::string addressText(const SocketAddress& address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    address.any.sa_family == AF_INET
        ? inet_ntop(AF_INET, &address.four.sin_addr, text.data(), text.size())
        : inet_ntop(AF_INET6, &address.six.sin6_addr, text.data(), text.size());
    return text.data();
}

std::string interfaceToward(const SocketAddress& address) {
    const bool isFour = address.any.sa_family == AF_INET;
    rtmsg head{};
    head.rtm_family = static_cast<unsigned char>(address.any.sa_family);
    head.rtm_dst_len = isFour ? 32 : 128;
    const std::uint32_t index =
        !isFour && address.six.sin6_scope_id != 0
            ? address.six.sin6_scope_id
            : askNetlink(NETLINK_ROUTE, RTM_GETROUTE, bytesOf(head),
                         netlinkAttribute(RTA_DST, isFour ? bytesOf(address.four.sin_addr)
                                                          : bytesOf(address.six.sin6_addr)))
                  .number<std::uint32_t>(RTA_OIF);
    std::array<char, IF_NAMESIZE> name{};
    if_indextoname(index, name.data());
    return name.data();
}

} // namespace latlab::agent
