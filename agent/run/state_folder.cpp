#include "agent/run/state_folder.h"

#include "agent/protocol/failure.h"
#include "agent/protocol/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace latlab::agent {
namespace {

Failure noStateFolder(const std::string& reason) {
    return targetFailure("no-state-folder",
                         "The agent has no private folder on the target: " + reason + ".",
                         "Make /dev/shm or /tmp writable, or set LATLAB_STATE_DIR there.");
}

bool claimMachine(const Descriptor& socket) {
    const sockaddr_un name{AF_UNIX, "\0latlab-busy"};
    return std::getenv("LATLAB_STATE_DIR") != nullptr ||
           bind(socket.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0 ||
           errno != EADDRINUSE;
}

BusyLock takeLock(const Descriptor& folder, std::chrono::nanoseconds patience) {
    BusyLock lock{Descriptor(openat(folder.get(), "busy", O_RDWR | O_CREAT | O_CLOEXEC, 0600)), {}};
    if (!lock.inFolder) {
        throw noStateFolder(errorText(errno));
    }
    lock.onMachine = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    // A run that has just lost its desktop needs a moment to end.
    const std::int64_t limitNs =
        nowNs() + std::min<std::int64_t>(2 * nsPerSecond, patience.count() / 3);
    while (flock(lock.inFolder.get(), LOCK_EX | LOCK_NB) != 0 || !claimMachine(lock.onMachine)) {
        if (nowNs() > limitNs) {
            throw targetFailure("busy",
                                "The target is busy with a run, which must not be disturbed.",
                                "Stop that run, or wait for it to end.");
        }
        sleepNs(50 * nsPerMs);
    }
    return lock;
}

} // namespace

Descriptor openStateFolder() {
    const std::string name = "/latlab-state-" + std::to_string(geteuid());
    // Only root can write in /run, where no clean-up of old files takes the journal away.
    std::vector<std::string> candidates{"/run" + name, "/tmp" + name, "/dev/shm" + name};
    if (const char* chosen = std::getenv("LATLAB_STATE_DIR")) {
        candidates = {chosen};
    }
    for (const std::string& path : candidates) {
        mkdir(path.c_str(), 0700);
        Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        struct stat status {};
        if (fstat(folder.get(), &status) == 0 && status.st_uid == geteuid() &&
            (status.st_mode & 022U) == 0 && access(path.c_str(), W_OK) == 0) {
            return folder;
        }
    }
    throw noStateFolder("it cannot own " + join(candidates, " or ") + " alone");
}

std::optional<std::string> readState(const Descriptor& folder, const std::string& name) {
    // Through /proc/self, which is the real one even in a made-up system.
    return readText("/proc/self/fd/" + std::to_string(folder.get()) + '/' + name, 256U << 20U);
}

bool writeState(const Descriptor& folder, const std::string& name, const std::string& text) {
    // No fsync: it has to outlive processes, not the kernel.
    const std::string draft = name + ".new";
    const Descriptor file(
        openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    errno = ENOSPC; // which a short write does not set
    return write(file.get(), text.data(), text.size()) == std::ssize(text) &&
           renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) == 0;
}

BusyLock claimBusyLock(std::chrono::nanoseconds patience) {
    return takeLock(openStateFolder(), patience);
}

RunSlot claimRunSlot(std::chrono::nanoseconds patience) {
    const Descriptor folder = openStateFolder();
    RunSlot slot{takeLock(folder, patience),
                 Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)),
                 Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0))};
    // A socket's path may have only 107 bytes, so it is given from inside the folder.
    const sockaddr_un address{AF_UNIX, "run.socket"};
    const auto* generic = reinterpret_cast<const sockaddr*>(&address);
    unlinkat(folder.get(), address.sun_path, 0);
    if (fchdir(folder.get()) != 0 || bind(slot.listener.get(), generic, sizeof address) != 0 ||
        listen(slot.listener.get(), 1) != 0 ||
        connect(slot.client.get(), generic, sizeof address) != 0) {
        throw noStateFolder("its socket failed with " + inQuotes(errorText(errno)));
    }
    return slot;
}

} // namespace latlab::agent
