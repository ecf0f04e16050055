// From what the user named, or from a program's open files and sockets, to devices in /sys.
#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/survey/sources.h"
#include "agent/system/addresses.h"
#include "agent/system/files.h"

#include <array>
#include <climits>
#include <cstring>
#include <net/if.h>
#include <set>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

namespace latlab::agent {
namespace {

constexpr const char* interfacesFolder = "/sys/class/net/";

/// The folder under /sys/devices that a link leads to, or empty text.
std::string deviceFolderOf(const std::string& link) {
    std::array<char, PATH_MAX> real{};
    const std::string path =
        realpath(systemPath(link).c_str(), real.data()) != nullptr ? real.data() : "";
    const std::size_t start = path.rfind("/sys/devices/");
    return start == std::string::npos ? "" : path.substr(start);
}

std::string folderOfFile(const std::string& path) {
    struct stat status {};
    return stat(systemPath(path).c_str(), &status) != 0 || !S_ISCHR(status.st_mode)
               ? ""
               : deviceFolderOf("/sys/dev/char/" + std::to_string(major(status.st_rdev)) + ':' +
                                std::to_string(minor(status.st_rdev)));
}

/// The nearest device on the way up that has interrupts, such as a USB adapter's controller.
std::vector<std::string> irqsOfFolder(std::string folder) {
    for (; !folder.empty(); folder.resize(folder.rfind('/'))) {
        if (std::vector<std::string> numbers = namesIn(folder + "/msi_irqs"); !numbers.empty()) {
            return numbers;
        }
        if (const auto number = readInteger(folder + "/irq"); number > 0) {
            return {std::to_string(*number)};
        }
    }
    return {};
}

/// The cards under a VLAN, a bridge or a bond, or else the interface itself.
std::set<std::string> cardsUnder(const std::string& interface) {
    std::set<std::string> cards;
    for (const std::string& name : namesIn(interfacesFolder + interface)) {
        if (name.starts_with("lower_")) {
            cards.merge(cardsUnder(name.substr(std::strlen("lower_"))));
        }
    }
    return cards.empty() ? std::set{interface} : cards;
}

/// sudo drops SSH_CONNECTION, so it is looked for in the processes above this one too.
std::optional<SocketAddress> addressOfLab() {
    for (std::int64_t pid = getpid(); pid > 1;) {
        const std::string folder = "/proc/" + std::to_string(pid);
        for (const std::string& variable :
             split(readBytes(folder + "/environ", 1U << 20U).value_or(""), '\0')) {
            if (variable.starts_with("SSH_CONNECTION=")) {
                return numericAddress(split(split(variable, '=').at(1), ' ').front());
            }
        }
        pid = parseInteger(readField(folder + "/status", "PPid").value_or("")).value_or(0);
    }
    return std::nullopt;
}

/// /proc/net writes an address as 32-bit words in hexadecimal, in the processor's byte order.
std::optional<SocketAddress> addressInTable(const std::string& field) {
    const std::string digits = field.substr(0, field.find(':'));
    std::array<std::uint32_t, 4> words{};
    for (std::size_t i = 0; i < std::min(digits.size() / 8, words.size()); ++i) {
        words.at(i) =
            static_cast<std::uint32_t>(std::strtoul(digits.substr(8 * i, 8).c_str(), nullptr, 16));
    }
    SocketAddress address{.six = {}};
    std::memcpy(&address.six.sin6_addr, words.data(), sizeof words);
    address.any.sa_family = AF_INET6;
    if (digits.size() == 8 || IN6_IS_ADDR_V4MAPPED(&address.six.sin6_addr)) {
        address.four = {AF_INET, 0, {words[digits.size() == 8 ? 0 : 3]}, {}};
    }
    return words == decltype(words){} ? std::nullopt : std::optional(address);
}

class DeviceFinder {
public:
    void addNamed(const std::string& name) {
        const std::string file = name.starts_with('/') ? name : "/dev/" + name;
        if (!contains(name, "/") && exists(interfacesFolder + name)) {
            addInterface(name, "named");
        } else if (exists(file)) {
            add(file.substr(file.rfind('/') + 1), folderOfFile(file), "named");
        } else if (const auto address = contains(name, "/") ? std::nullopt : findHost(name);
                   address && !interfaceToward(*address).empty()) {
            addInterface(interfaceToward(*address), "the route to " + printable(name, 100));
        } else {
            devices.push_back({printable(name, 100), "named", false});
        }
    }

    void addThoseOf(int pid) {
        const std::string folder = "/proc/" + std::to_string(pid);
        std::set<std::string> sockets;
        for (const int descriptor : idsIn(folder + "/fd")) {
            const std::string link = folder + "/fd/" + std::to_string(descriptor);
            if (struct stat status{};
                stat(systemPath(link).c_str(), &status) == 0 && S_ISSOCK(status.st_mode)) {
                sockets.insert(std::to_string(status.st_ino));
            } else if (const std::string device = folderOfFile(link);
                       descriptor > STDERR_FILENO && isHardware(device)) {
                add("", device, "open in your program");
            }
        }
        for (const std::string table : {"udp", "udp6", "tcp", "tcp6", "raw", "raw6", "packet"}) {
            for (const std::string& line : readLines(folder + "/net/" + table, 16U << 20U)) {
                const std::vector<std::string> fields = wordsOf(line);
                if (const std::size_t inode = table == "packet" ? 8 : 9;
                    fields.size() > inode && sockets.contains(fields[inode])) {
                    addSocket(fields, table == "packet");
                }
            }
        }
    }

    std::vector<LoopDevice> devices;

private:
    static bool isHardware(const std::string& folder) {
        return !folder.empty() && !folder.starts_with("/sys/devices/virtual/");
    }

    void addSocket(const std::vector<std::string>& fields, bool isPacket) {
        std::array<char, IF_NAMESIZE> bound{};
        if_indextoname(isPacket ? static_cast<unsigned>(parseInteger(fields[4]).value_or(0)) : 0,
                       bound.data());
        const auto remote = isPacket ? std::nullopt : addressInTable(fields[2]);
        const std::string interface = remote ? interfaceToward(*remote) : bound.data();
        if (!interface.empty() && interface != "lo") {
            addInterface(interface, remote ? "your program's route to " + addressText(*remote)
                                           : "your program's packet socket");
        }
    }

    /// A route through a tunnel or a proxy does not show its card, so then any card may be the
    /// lab's.
    static bool mayCarryLab(const std::string& card) {
        const auto lab = addressOfLab();
        const std::set<std::string> cards = cardsUnder(lab ? interfaceToward(*lab) : "");
        return lab && (cards.contains(card) ||
                       !isHardware(deviceFolderOf(interfacesFolder + *cards.begin())));
    }

    void addInterface(const std::string& interface, const std::string& reason) {
        for (const std::string& card : cardsUnder(interface)) {
            LoopDevice& device = add(card, deviceFolderOf(interfacesFolder + card), reason);
            device.isNetwork = true;
            device.carriesLab = mayCarryLab(card);
        }
    }

    /// A link such as /dev/serial/by-id/... gets the kernel's name of its device.
    LoopDevice& add(const std::string& given, const std::string& folder,
                    const std::string& reason) {
        const std::string name = folder.empty() ? given : folder.substr(folder.rfind('/') + 1);
        if (const auto known = std::ranges::find(devices, name, &LoopDevice::name);
            known != devices.end()) {
            return *known;
        }
        const std::vector<std::string> parts =
            folder.empty() ? std::vector{name}
                           : split(folder.substr(std::strlen("/sys/devices/")), '/');
        return devices.emplace_back(LoopDevice{
            .name = name, .reason = reason, .parts = parts, .irqs = irqsOfFolder(folder)});
    }
};

} // namespace

std::vector<LoopDevice> findLoopDevices(const std::vector<std::string>& names, int pid) {
    DeviceFinder finder;
    for (const std::string& name : names) {
        if (name != "none") {
            finder.addNamed(name);
        }
    }
    if (names.empty() && pid != 0) {
        finder.addThoseOf(pid);
    }
    return finder.devices;
}

} // namespace latlab::agent
