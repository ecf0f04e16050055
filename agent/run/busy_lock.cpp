#include "agent/run/busy_lock.h"

#include "agent/common/util/text.h"
#include "agent/common/util/units.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/login.h"
#include "agent/system/state_folder.h"

#include <cstddef>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace latlab::agent {
namespace {

constexpr std::string_view noticeName = "latlab-who ";

bool standsApart() {
    return std::getenv("LATLAB_STATE_DIR") != nullptr;
}

bool claimMachine(const Descriptor& socket) {
    const sockaddr_un name{AF_UNIX, "\0latlab-busy"};
    return standsApart() ||
           bind(socket.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0 ||
           errno != EADDRINUSE;
}

std::string othersNotice() {
    const std::string sockets = readText("/proc/self/net/unix", 16U << 20U).value_or("");
    const auto start = sockets.find('@' + std::string(noticeName));
    return start == std::string::npos
               ? ""
               : split(sockets.substr(start + 1 + noticeName.size(), 108), '\n').front();
}

/// A notice holds the run's start time in seconds, a space, a sentence, and optionally a fix.
Failure busyWith(const std::string& notice) {
    const std::vector<std::string> lines = split(notice + "\n\n", '\n');
    const std::string second = lines[0].substr(0, lines[0].find(' '));
    const std::int64_t nowSeconds = nowNs() / nsPerSecond;
    std::string what = " with a run, which must not be disturbed.";
    if (const auto began = parseInteger(second); began && *began >= 0 && *began <= nowSeconds) {
        const std::int64_t seconds = nowSeconds - *began;
        const std::int64_t step = seconds < 120 ? 1 : seconds < 7200 ? 60 : 3600;
        what = ':' + printable(lines[0].substr(second.size()), 500) + ". That began " +
               exactTime(std::chrono::seconds(std::max(seconds / step * step, step))) + " ago.";
    }
    return targetFailure("busy", "The target is busy" + what,
                         lines[1].empty() ? "Stop that run, or wait for it to end."
                                          : printable(lines[1]));
}

} // namespace

BusyLock::BusyLock(std::chrono::nanoseconds timeout)
    : m_onMachine(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const Descriptor folder = openStateFolder();
    m_inFolder = Descriptor(openat(folder.get(), "busy", O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!m_inFolder) {
        throw noStateFolder(errorText(errno));
    }
    // A run that has just lost its desktop needs a moment to end.
    const std::int64_t limitNs =
        nowNs() + std::min<std::int64_t>(2 * nsPerSecond, timeout.count() / 3);
    for (;; sleepNs(50 * nsPerMs)) {
        const bool ours = flock(m_inFolder.get(), LOCK_EX | LOCK_NB) == 0;
        if (ours && ftruncate(m_inFolder.get(), 0) != 0) {
            throw noStateFolder(errorText(errno));
        }
        if (ours && claimMachine(m_onMachine)) {
            return;
        }
        if (nowNs() > limitNs) {
            throw busyWith(ours ? othersNotice() : readState(folder, "busy").value_or(""));
        }
    }
}

void BusyLock::describe(const std::string& doing, const std::string& detail,
                        const std::string& fix) {
    const std::string notice =
        std::to_string(nowNs() / nsPerSecond) + ' ' + userName(geteuid()) + ' ' + doing;
    const std::string whole = notice + detail + '\n' + fix;
    if (pwrite(m_inFolder.get(), whole.data(), whole.size(), 0) != std::ssize(whole) ||
        standsApart()) {
        return;
    }
    sockaddr_un name{AF_UNIX, {}};
    const std::size_t size =
        (std::string(noticeName) + notice).copy(&name.sun_path[1], sizeof name.sun_path - 1);
    m_notice = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (bind(m_notice.get(), reinterpret_cast<const sockaddr*>(&name),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + size)) != 0) {
        m_notice.close();
    }
}

void BusyLock::release() {
    m_notice.close();
    m_onMachine.close();
    m_inFolder.close();
}

} // namespace latlab::agent
