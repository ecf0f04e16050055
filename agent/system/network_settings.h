// A network card's settings, through the kernel's own interfaces. They have ethtool's names:
// driver, rx-usecs, rx-frames, adaptive-rx, eee, gro and lro; and power-save for Wi-Fi.
#pragma once

#include <optional>
#include <string>

namespace latlab::agent {

/// A number, a name, "on" or "off". Without a value, errno says why: EOPNOTSUPP if the card has no
/// such setting.
std::optional<std::string> readNetworkSetting(const std::string& interface,
                                              const std::string& name);
/// Returns zero or an errno value.
int writeNetworkSetting(const std::string& interface, const std::string& name,
                        const std::string& value);

} // namespace latlab::agent
