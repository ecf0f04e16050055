#include "agent/system/limit_advice.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"
#include "agent/system/login.h"

#include <cstdlib>
#include <unistd.h>

namespace latlab::agent {
namespace {

/// Only PAM reads limits.conf. Dropbear, and OpenSSH with "UsePAM no", open no PAM session.
bool loginHadPam() {
    if (!exists("/etc/pam.d")) {
        return false;
    }
    // pam_systemd and pam_loginuid leave these traces.
    return std::getenv("SSH_CONNECTION") == nullptr || std::getenv("XDG_SESSION_ID") != nullptr ||
           readText("/proc/self/loginuid") == std::to_string(getuid());
}

LimitAdvice limitAdvice(const std::string& item, const std::string& option,
                        const std::string& value) {
    if (!loginHadPam()) {
        return {"This login shows no sign of PAM, which alone reads limits.conf. To raise the "
                "limit, put \"ulimit " +
                option + ' ' + value + "\" into the script that starts the SSH server."};
    }
    const std::string name = userName(getuid());
    const std::string id = std::to_string(getuid());
    const std::string line =
        (contains(name, " ") ? id + ':' + id : name) + " - " + item + ' ' + value;
    return {"To raise the limit, add \"" + line +
                "\" to /etc/security/limits.conf and log in again.",
            "echo " + shellWord(line) + " >> /etc/security/limits.conf"};
}

} // namespace

LimitAdvice priorityLimitAdvice() {
    return limitAdvice("rtprio", "-r", "99");
}

LimitAdvice lockLimitAdvice() {
    return limitAdvice("memlock", "-l", "unlimited");
}

} // namespace latlab::agent
