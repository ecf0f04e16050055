#include "agent/system/netlink.h"

#include "agent/common/util/descriptor.h"

#include <cerrno>
#include <linux/netlink.h>
#include <sys/socket.h>

namespace latlab::agent {
namespace {

std::size_t netlinkAligned(std::size_t size) {
    return (size + 3) / 4 * 4;
}

} // namespace

std::string netlinkAttribute(int type, std::string_view value) {
    std::string bytes = bytesOf(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + value.size()),
                                       static_cast<std::uint16_t>(type)})
                            .append(value);
    bytes.resize(netlinkAligned(bytes.size()));
    return bytes;
}

NetlinkAnswer askNetlink(int protocol, std::uint16_t type, const std::string& head,
                         const std::string& attributes) {
    const Descriptor link(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol));
    nlmsghdr header{static_cast<std::uint32_t>(sizeof header + head.size() + attributes.size()),
                    type, NLM_F_REQUEST | NLM_F_ACK, 1, 0};
    std::string bytes = bytesOf(header) + head + attributes;
    if (!link || send(link.get(), bytes.data(), bytes.size(), 0) < 0) {
        return {errno};
    }
    bytes.resize(8192);
    // The kernel has answered by the time that send returns.
    const ssize_t size = recv(link.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (size < static_cast<ssize_t>(sizeof header + sizeof(int))) {
        return {size < 0 ? errno : EIO};
    }
    std::memcpy(&header, bytes.data(), sizeof header);
    NetlinkAnswer answer;
    if (header.nlmsg_type == NLMSG_ERROR) {
        std::memcpy(&answer.error, &bytes[sizeof header], sizeof answer.error);
        return {-answer.error};
    }
    bytes.resize(std::min<std::size_t>(static_cast<std::size_t>(size), header.nlmsg_len));
    nlattr attribute{};
    for (std::size_t at = sizeof header + head.size(); at + sizeof attribute <= bytes.size();
         at += netlinkAligned(attribute.nla_len)) {
        std::memcpy(&attribute, &bytes[at], sizeof attribute);
        if (attribute.nla_len < sizeof attribute) {
            break;
        }
        answer.attributes[attribute.nla_type] =
            bytes.substr(at + sizeof attribute, attribute.nla_len - sizeof attribute);
    }
    return answer;
}

} // namespace latlab::agent
