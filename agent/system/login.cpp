#include "agent/system/login.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>
#include <unistd.h>

namespace latlab::agent {
namespace {

using UnitSettings = std::map<std::string, std::string>;

/// Reads a systemd file, such as "system/sshd@.service", and its drop-ins. The commented lines of
/// logind.conf show the built-in defaults, and are stored under their key with its '#'.
UnitSettings systemdSettings(const std::string& name) {
    std::map<std::string, std::string> files; // the main one sorts first
    for (const std::string root : {"/lib", "/usr/lib", "/run", "/etc"}) {
        const std::string path = root + "/systemd/" + name;
        if (exists(path)) {
            files[""] = path;
        }
        for (const std::string& dropIn : pathsMatching(path + ".d/*.conf")) {
            files[dropIn.substr(dropIn.rfind('/'))] = dropIn;
        }
    }
    UnitSettings settings;
    for (const auto& [order, path] : files) {
        for (const std::string& line : readLines(path)) {
            if (const auto equals = line.find('='); equals != std::string::npos) {
                const std::string key(trimmed(line.substr(0, equals)));
                const std::string value(trimmed(line.substr(equals + 1)));
                settings[key] = key.ends_with("Users") && !value.empty() // these lists add up
                                    ? settings[key] + ' ' + value
                                    : value;
            }
        }
    }
    return settings;
}

/// The rule of logind's manager_shall_kill(). systemd's own default is to kill.
bool logindKills(const std::string& user) {
    UnitSettings settings = systemdSettings("logind.conf");
    const auto names = [&](const char* key) {
        return std::ranges::count(wordsOf(settings[key]), user) > 0;
    };
    if (settings["KillExcludeUsers"].empty() ? user == "root" : names("KillExcludeUsers")) {
        return false;
    }
    if (!settings["KillOnlyUsers"].empty()) {
        return names("KillOnlyUsers");
    }
    const std::string& kills =
        settings[settings.contains("KillUserProcesses") ? "KillUserProcesses"
                                                        : "#KillUserProcesses"];
    return !contains(" no n false f off 0 ", ' ' + kills + ' ');
}

/// The systemd units that contain this process, the outermost first.
std::vector<std::string> ownUnits() {
    std::string path;
    for (const std::string& line : readLines("/proc/thread-self/cgroup")) {
        if (contains(line, ":name=systemd:") || (line.starts_with("0::") && path.empty())) {
            path = line;
        }
    }
    return split(path, '/');
}

std::atomic<pid_t> catcher{0};
std::atomic<int> caught{0};

void noteTermination(int number) {
    if (getpid() == catcher) {
        caught = number;
    } else {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
}

} // namespace

std::string userName(uid_t uid) {
    for (const std::string& line : readLines("/etc/passwd", 1U << 20U)) {
        if (const auto fields = split(line, ':');
            fields.size() > 2 && fields[2] == std::to_string(uid)) {
            return printable(fields[0], 32);
        }
    }
    return uid == 0 ? "root" : "user " + std::to_string(uid);
}

std::string endedAtLogout() {
    std::string user = userName(geteuid());
    for (const std::string& unit : ownUnits()) {
        if (unit.starts_with("user-") && unit.ends_with(".slice")) { // under sudo, it is not ours
            user = userName(
                static_cast<uid_t>(parseInteger(unit.substr(5, unit.size() - 11)).value_or(0)));
        } else if (unit.starts_with("session-") && unit.ends_with(".scope")) {
            return logindKills(user) ? "session" : "";
        } else if (unit.starts_with("user@")) {
            return exists("/var/lib/systemd/linger/" + user) ? "" : "user";
        } else if (contains(unit, "@") && unit.ends_with(".service")) {
            const std::string name = unit.substr(0, unit.find('@')) + "@.service";
            const std::string mode = systemdSettings("system/" + name)["KillMode"];
            return mode == "process" || mode == "none" ? "" : name;
        }
    }
    return "";
}

void catchTermination() {
    catcher = getpid();
    std::signal(SIGTERM, noteTermination);
    std::signal(SIGINT, noteTermination);
    if (std::signal(SIGHUP, noteTermination) == SIG_IGN) { // under nohup
        std::signal(SIGHUP, SIG_IGN);
    }
}

bool toldToEnd() {
    return caught != 0;
}

int endingSignal() {
    return caught;
}

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

} // namespace latlab::agent
