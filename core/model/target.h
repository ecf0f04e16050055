// A machine to measure, and how to get to it.
#pragma once

#include "agent/common/util/units.h"

#include <optional>

namespace latlab {

inline constexpr std::string_view localTargetName = "local";
/// In an address, this prefix is followed by a command that gives a shell on the board.
inline constexpr std::string_view viaPrefix = "via ";

enum class RootAccess { None, Sudo, Pkexec };

/// An address of the form [user@]PORT[:BAUD][,silent], where the port is a full path.
struct SerialConsole {
    std::string user = "root";
    std::string port{};
    int baud = 115'200;
    bool silent = false; ///< The line stays silent while a run measures.

    [[nodiscard]] std::string address() const;
    [[nodiscard]] int bytesPerSecond() const { return baud / 10; }
};
/// Nothing for another kind of address. Throws for a console's address that is wrong.
std::optional<SerialConsole> consoleAt(const std::string& address);

struct Target {
    std::string name{localTargetName};
    /// [user@]host[:port], an ssh_config alias, "via COMMAND" or a console; empty for this
    /// computer.
    std::string address{};
    std::string identityFile{};
    std::string knownHostsFile{};
    std::string sshConfigFile{};
    std::string agentFile{}; ///< Used in place of the agents that come with the lab.
    RootAccess rootAccess = RootAccess::None;
    bool allowSshRsa = false; ///< SHA-1 signatures, which are all that old Dropbears have.
    /// How long either side waits for the other before it gives the link up.
    Nanoseconds timeout = std::chrono::seconds(10);

    [[nodiscard]] bool isLocal() const { return address.empty(); }
    [[nodiscard]] bool isPractice() const { return address.starts_with("practice/"); }
    [[nodiscard]] bool isVia() const { return address.starts_with(viaPrefix); }
    [[nodiscard]] std::string viaCommand() const {
        return isVia() ? address.substr(viaPrefix.size()) : "";
    }
    [[nodiscard]] bool isConsole() const {
        return !isVia() && (address.starts_with('/') || address.find("@/") != std::string::npos);
    }
    [[nodiscard]] bool usesSsh() const { return !isLocal() && !isVia() && !isConsole(); }
    bool operator==(const Target&) const = default;
};

struct Address {
    std::string user; ///< Empty if not given.
    std::string host;
    std::optional<int> port;
};

/// An IPv6 address needs brackets if a port follows.
Address parseAddress(std::string_view text);

/// Reads a target's timeout, from 1 s to a day.
Nanoseconds parseTimeout(std::string_view text);

/// Throws unless it is an SSH address, a command's, a console's or a practice board's.
void checkAddress(const std::string& address);

/// Throws unless a board can be saved under this name and address.
void checkBoard(const Target& target);

/// "This computer" for the local target, otherwise the name itself.
std::string displayName(const std::string& targetName);

} // namespace latlab
