#include "agent/system/network_settings.h"

#include "agent/common/util/descriptor.h"
#include "agent/common/util/text.h"
#include "agent/system/netlink.h"

#include <cerrno>
#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/nl80211.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace latlab::agent {
namespace {

/// One setting of one card. Each function reads it, and first writes it if there is a new value.
struct CardAccess {
    const std::string& interface;
    std::optional<std::uint32_t> wanted;
    std::uint32_t value = 0;

    int ethtool(auto& data, std::uint32_t command) const {
        const Descriptor any(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
        ifreq request{};
        interface.copy(request.ifr_name, IFNAMSIZ - 1);
        data.cmd = command;
        request.ifr_data = reinterpret_cast<char*>(&data);
        return ioctl(any.get(), SIOCETHTOOL, &request) < 0 ? errno : 0;
    }

    /// The kernel takes a whole group of settings at once.
    template <typename Group>
    int member(std::uint32_t get, std::uint32_t set, __u32 Group::*field,
               std::uint32_t bits = UINT32_MAX) {
        Group group{};
        if (const int error = ethtool(group, get); error != 0) {
            return error;
        }
        value = group.*field & bits;
        if constexpr (std::is_same_v<Group, ethtool_eee>) {
            if (group.supported == 0) {
                return EOPNOTSUPP;
            }
            // A card may report no modes while EEE is off.
            group.advertised = group.advertised != 0 ? group.advertised : group.supported;
        }
        group.*field = (group.*field & ~bits) | (bits == UINT32_MAX ? wanted.value_or(0)
                                                 : wanted > 0U      ? bits
                                                                    : 0);
        return wanted ? ethtool(group, set) : 0;
    }

    int powerSave() {
        const auto head = [](std::uint8_t command) { return bytesOf(genlmsghdr{command, 1, 0}); };
        const auto family =
            askNetlink(NETLINK_GENERIC, GENL_ID_CTRL, head(CTRL_CMD_GETFAMILY),
                       netlinkAttribute(CTRL_ATTR_FAMILY_NAME,
                                        {NL80211_GENL_NAME, sizeof NL80211_GENL_NAME}))
                .number<std::uint16_t>(CTRL_ATTR_FAMILY_ID);
        const NetlinkAnswer answer = askNetlink(
            NETLINK_GENERIC, family,
            head(wanted ? NL80211_CMD_SET_POWER_SAVE : NL80211_CMD_GET_POWER_SAVE),
            netlinkAttribute(NL80211_ATTR_IFINDEX, bytesOf(if_nametoindex(interface.c_str()))) +
                (wanted ? netlinkAttribute(NL80211_ATTR_PS_STATE, bytesOf(*wanted)) : ""));
        value = answer.number<std::uint32_t>(NL80211_ATTR_PS_STATE);
        return answer.error;
    }

    int setting(const std::string& name) {
        const auto coalescing = [this](__u32 ethtool_coalesce::*field) {
            return member(ETHTOOL_GCOALESCE, ETHTOOL_SCOALESCE, field);
        };
        // Asking for the Wi-Fi family would load its module on a board that has no Wi-Fi.
        const bool isWifi =
            access(("/sys/class/net/" + interface + "/phy80211").c_str(), F_OK) == 0;
        return name == "rx-usecs"      ? coalescing(&ethtool_coalesce::rx_coalesce_usecs)
               : name == "rx-frames"   ? coalescing(&ethtool_coalesce::rx_max_coalesced_frames)
               : name == "adaptive-rx" ? coalescing(&ethtool_coalesce::use_adaptive_rx_coalesce)
               : name == "eee" ? member(ETHTOOL_GEEE, ETHTOOL_SEEE, &ethtool_eee::eee_enabled)
               : name == "gro" ? member(ETHTOOL_GGRO, ETHTOOL_SGRO, &ethtool_value::data)
               : name == "lro"
                   ? member(ETHTOOL_GFLAGS, ETHTOOL_SFLAGS, &ethtool_value::data, ETH_FLAG_LRO)
               : name == "power-save" && isWifi ? powerSave()
                                                : EOPNOTSUPP;
    }
};

} // namespace

std::optional<std::string> readNetworkSetting(const std::string& interface,
                                              const std::string& name) {
    CardAccess card{interface, std::nullopt};
    ethtool_drvinfo info{};
    if (const int error =
            name == "driver" ? card.ethtool(info, ETHTOOL_GDRVINFO) : card.setting(name);
        error != 0) {
        errno = error;
        return std::nullopt;
    }
    return name == "driver"          ? printable(info.driver)
           : name.starts_with("rx-") ? std::to_string(card.value)
           : card.value != 0         ? "on"
                                     : "off";
}

int writeNetworkSetting(const std::string& interface, const std::string& name,
                        const std::string& value) {
    const std::int64_t number = value == "on"    ? 1
                                : value == "off" ? 0
                                                 : parseInteger(value).value_or(-1);
    return number < 0 || number > UINT32_MAX
               ? EINVAL
               : CardAccess{interface, static_cast<std::uint32_t>(number)}.setting(name);
}

} // namespace latlab::agent
