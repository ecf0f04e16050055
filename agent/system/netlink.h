// One request to the kernel over netlink, and its answer.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>

namespace latlab::agent {

template <typename Plain> std::string bytesOf(const Plain& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string netlinkAttribute(int type, std::string_view value);

struct NetlinkAnswer {
    int error = 0; ///< An errno value.
    std::map<int, std::string> attributes{};

    /// Zero if the attribute is missing.
    template <typename Number> [[nodiscard]] Number number(int type) const {
        Number value = 0;
        if (attributes.contains(type) && attributes.at(type).size() == sizeof value) {
            std::memcpy(&value, attributes.at(type).data(), sizeof value);
        }
        return value;
    }
};

/// The head is the family's own fixed part. The answer's has the same size.
NetlinkAnswer askNetlink(int protocol, std::uint16_t type, const std::string& head,
                         const std::string& attributes);

} // namespace latlab::agent
