// Opens a character device that a user has named.
#include "agent/common/util/text.h"
#include "agent/pair/line.h"

#include <array>
#include <fcntl.h>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace latlab::agent {
namespace {

std::string subsystemOf(dev_t device) {
    if (major(device) == UNIX98_PTY_SLAVE_MAJOR) { // sysfs does not list pseudo-terminals
        return "tty";
    }
    const std::string link = "/sys/dev/char/" + std::to_string(major(device)) + ':' +
                             std::to_string(minor(device)) + "/subsystem";
    std::array<char, 256> text{};
    const std::string target =
        readlink(link.c_str(), text.data(), text.size() - 1) > 0 ? text.data() : "";
    return target.substr(target.rfind('/') + 1);
}

} // namespace

Failure deviceFailure(const std::string& path, const std::string& problem, const std::string& fix) {
    return targetFailure("bad-device", "The device " + printable(path, 200) + ' ' + problem + '.',
                         fix);
}

Descriptor openDevice(const std::string& path, const std::string& subsystem) {
    const std::string listing =
        subsystem == "tty" ? "\"ls /dev/tty*\" lists the ports." : "gpiodetect lists the chips.";
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
        throw deviceFailure(path, "cannot be found: " + errorText(errno), listing);
    }
    if (!S_ISCHR(status.st_mode) || subsystemOf(status.st_rdev) != subsystem) {
        throw deviceFailure(
            path, subsystem == "tty" ? "is not a serial port" : "is not a GPIO chip", listing);
    }
    Descriptor device(open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (!device) {
        throw deviceFailure(path, "cannot be opened: " + errorText(errno),
                            "Add the user to the device's group, or run the agent as root.");
    }
    return device;
}

} // namespace latlab::agent
