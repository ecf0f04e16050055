#include "agent/system/state_folder.h"

#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace latlab::agent {
namespace {

/// A socket's path may have only 107 bytes, so the folder's real path is not used.
sockaddr_un addressIn(const Descriptor& folder, const std::string& name) {
    sockaddr_un address{AF_UNIX, {}};
    (pathThrough(folder) + '/' + name).copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

Descriptor newSocket() {
    return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

} // namespace

Failure noStateFolder(const std::string& reason) {
    return targetFailure("no-state-folder",
                         "The agent has no private folder on the target: " + reason + ".",
                         "Make /dev/shm or /tmp writable, or set LATLAB_STATE_DIR there.");
}

Descriptor openPrivateFolder(const std::string& path) {
    mkdir(path.c_str(), 0700);
    Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (fstat(folder.get(), &status) != 0 || status.st_uid != geteuid() ||
        (status.st_mode & 022U) != 0 || access(path.c_str(), W_OK) != 0) {
        folder.close();
    }
    return folder;
}

Descriptor openStateFolder() {
    const std::string name = "/latlab-state-" + std::to_string(geteuid());
    // Only root can write in /run, where no clean-up of old files takes the journal away.
    std::vector<std::string> candidates{"/run" + name, "/tmp" + name, "/dev/shm" + name,
                                        "/data/local/tmp" + name}; // Android has only the last
    if (const char* chosen = std::getenv("LATLAB_STATE_DIR")) {
        candidates = {chosen};
    } else if (isFakeSystem()) { // a fake system must not use this computer's journal
        candidates = {systemPath(name)};
    }
    for (const std::string& path : candidates) {
        if (Descriptor folder = openPrivateFolder(path)) {
            return folder;
        }
    }
    throw noStateFolder("it cannot own " + join(candidates, " or ") + " alone");
}

std::string pathThrough(const Descriptor& folder) {
    return "/proc/self/fd/" + std::to_string(folder.get());
}

std::optional<std::string> readState(const Descriptor& folder, const std::string& name) {
    return readText(pathThrough(folder) + '/' + name, 256U << 20U);
}

bool syncFolder(const Descriptor& folder) {
    return fsync(folder.get()) == 0 || errno == EINVAL; // some file systems have nothing to sync
}

bool writeState(const Descriptor& folder, const std::string& name, const std::string& text,
                Keeping keeping) {
    const std::string draft = name + ".new";
    unlinkat(folder.get(), draft.c_str(), 0); // in a shared folder, it could be a link
    const Descriptor file(
        openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file) {
        return false;
    }
    if (keeping == Keeping::Public || keeping == Keeping::Shared) {
        fchmod(file.get(), 0644);
    }
    const bool isDurable = keeping == Keeping::Durable || keeping == Keeping::Shared;
    errno = ENOSPC; // a short write does not set errno
    if (write(file.get(), text.data(), text.size()) == std::ssize(text) &&
        (!isDurable || fsync(file.get()) == 0) &&
        renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) == 0) {
        // Until the folder is synced too, a power cut brings the old file back.
        return !isDurable || syncFolder(folder);
    }
    const int error = errno;
    unlinkat(folder.get(), draft.c_str(), 0);
    errno = error;
    return false;
}

RunListener::RunListener(const std::string& uuid)
    : m_folder(openStateFolder()), m_name(uuid + ".socket"), m_socket(newSocket()) {
    const sockaddr_un address = addressIn(m_folder, m_name);
    if (bind(m_socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(m_socket.get(), 8) != 0) {
        throw noStateFolder("its socket failed with " + inQuotes(errorText(errno)));
    }
}

RunListener::~RunListener() {
    unlinkat(m_folder.get(), m_name.c_str(), 0);
}

Descriptor RunListener::take() const {
    Descriptor caller(accept4(m_socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    ucred peer{};
    socklen_t size = sizeof peer;
    if (caller && (getsockopt(caller.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
                   peer.uid != geteuid())) {
        caller.close();
    }
    return caller;
}

Descriptor callRun(const std::string& uuid) {
    const Descriptor folder = openStateFolder();
    const sockaddr_un address = addressIn(folder, uuid + ".socket");
    Descriptor call = newSocket();
    if (connect(call.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        if (errno == ECONNREFUSED) { // its supervisor was killed
            unlink(address.sun_path);
        }
        call.close();
    }
    return call;
}

} // namespace latlab::agent
