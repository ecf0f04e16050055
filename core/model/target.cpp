#include "core/model/target.h"

#include "agent/common/util/failure.h"
#include "agent/common/util/text.h"
#include "core/model/practice_spec.h"

#include <algorithm>

namespace latlab {
namespace {

/// Names end up in ssh_config commands such as ProxyCommand, so no shell syntax may pass.
bool isPlainWord(std::string_view word, std::string_view punctuation) {
    return !word.empty() && word.size() <= 255 && word.front() != '-' &&
           std::ranges::all_of(word, [&](char c) {
               return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                      punctuation.find(c) != std::string_view::npos;
           });
}

} // namespace

Address parseAddress(std::string_view text) {
    const auto refusal = [text](const std::string& reason) {
        return usageFailure("bad-address", inQuotes(text) + " is not an address: " + reason + ".",
                            "Write [user@]host[:port], such as root@192.168.7.2.");
    };
    if (trimmed(text).empty()) {
        throw usageFailure("bad-address", "The board needs an address.",
                           "Write [user@]host[:port], or an alias from ~/.ssh/config.");
    }
    Address address;
    std::string_view host = trimmed(text);
    if (const auto at = host.rfind('@'); at != std::string_view::npos) {
        address.user = host.substr(0, at);
        host.remove_prefix(at + 1);
        if (!isPlainWord(address.user, "._-@")) {
            throw refusal("the user name is empty or has special characters");
        }
    }
    const auto colon = host.rfind(':');
    if (colon != std::string_view::npos && (host.find(':') == colon || host[colon - 1] == ']')) {
        const auto port = parseInteger(host.substr(colon + 1));
        if (!port || *port < 1 || *port > 65535) {
            throw refusal("the port must be from 1 to 65535");
        }
        address.port = static_cast<int>(*port);
        host = host.substr(0, colon);
    }
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    }
    if (!isPlainWord(host, "._-:%")) {
        throw refusal("the host name is empty or has special characters");
    }
    address.host = host;
    return address;
}

std::string SerialConsole::address() const {
    return (user == "root" ? "" : user + '@') + port + ':' + std::to_string(baud) +
           (silent ? ",silent" : "");
}

std::optional<SerialConsole> consoleAt(const std::string& address) {
    if (!Target{.address = address}.isConsole()) {
        return std::nullopt;
    }
    const std::size_t start = address.find('/');
    SerialConsole console{start == 0 ? "root" : address.substr(0, start - 1),
                          address.substr(start)};
    constexpr std::string_view silent = ",silent";
    console.silent = console.port.ends_with(silent);
    console.port.resize(console.port.size() - (console.silent ? silent.size() : 0));
    const std::size_t colon = console.port.rfind(':');
    const auto baud =
        colon == std::string::npos ? std::nullopt : parseInteger(console.port.substr(colon + 1));
    console.port.resize(baud ? colon : console.port.size());
    console.baud =
        static_cast<int>(std::clamp<std::int64_t>(baud.value_or(console.baud), 0, INT32_MAX));
    const char* problem =
        !isPlainWord(console.user, "._-") ? "the user name is empty or has special characters"
        : console.baud < 9600 || console.baud > 12'000'000
            ? "the speed must be from 9600 to 12000000 baud"
        : printable(console.port, 255) != console.port || contains(console.port, ",")
            ? "the port's path has special characters"
            : nullptr;
    if (problem != nullptr) {
        throw usageFailure("bad-address",
                           inQuotes(address) + " is not a console's address: " + problem + '.',
                           "Write [user@]port[:baud][,silent], such as root@/dev/ttyUSB0:115200.");
    }
    return console;
}

Nanoseconds parseTimeout(std::string_view text) {
    const Nanoseconds timeout = parseTime(text);
    if (timeout < std::chrono::seconds(1) || timeout > std::chrono::hours(24)) {
        throw usageFailure("bad-timeout", "The time-out must be from 1 s to 24 h.",
                           "10 s suits most boards.");
    }
    return timeout;
}

void checkAddress(const std::string& address) {
    if (address.starts_with(viaPrefix)) {
        if (trimmed(address) == trimmed(viaPrefix) || printable(address, 1000) != address) {
            throw usageFailure(
                "bad-address", "The command must be one line of at most 1,000 bytes.",
                "Give one that has a shell on its standard input and output, such as "
                "\"adb shell -T\" or \"docker exec -i NAME sh\".");
        }
    } else if (!consoleAt(address) && !practiceAt(address)) {
        parseAddress(address);
    }
}

void checkBoard(const Target& target) {
    checkAddress(target.address);
    if (target.name.empty() || target.name == localTargetName ||
        printable(target.name, 255) != target.name) {
        throw usageFailure("bad-target-name",
                           "A board cannot be named " + inQuotes(target.name) + ".",
                           "Give it a short name other than \"local\".");
    }
}

std::string displayName(const std::string& targetName) {
    return targetName == localTargetName ? "This computer" : targetName;
}

} // namespace latlab
