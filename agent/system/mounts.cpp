// A child process mounts each file system in a short-lived namespace, and passes back an open
// folder. So the agent itself stays in the system's namespace: it sees what the user mounts later,
// and a detached run keeps no unmounted disk busy.
#include "agent/system/mounts.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/files.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

namespace latlab::agent {
namespace {

struct KernelFileSystem {
    const char* type;
    std::string_view folder;
    int descriptor = -1;
};

/// A nested folder is listed before its parent.
std::array<KernelFileSystem, 3> fileSystems{{
    {"tracefs", "/sys/kernel/tracing"},
    {"debugfs", "/sys/kernel/debug"},
    {"sysfs", "/sys"},
}};

bool hasOwnProc = false;

/// Mounts over /proc, the only folder that is sure to be a mount point.
int mountAndOpen(void* argument) {
    const auto& wanted = *static_cast<const KernelFileSystem*>(argument);
    if (mount(nullptr, "/proc", nullptr, MS_PRIVATE, nullptr) != 0 ||
        mount(wanted.type, "/proc", wanted.type, MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) != 0) {
        return 1;
    }
    const int folder = open("/proc", O_PATH | O_CLOEXEC);
    const bool passed = dup3(folder, wanted.descriptor, O_CLOEXEC) >= 0;
    close(folder);
    return passed ? 0 : 1;
}

void mountPrivately(KernelFileSystem& wanted) {
    alignas(16) std::array<char, 16384> stack{};
    wanted.descriptor = open("/", O_PATH | O_CLOEXEC); // reserves a number for the child to use
    const pid_t child = clone(mountAndOpen, stack.data() + stack.size(),
                              CLONE_NEWNS | CLONE_FILES | SIGCHLD, &wanted);
    int status = 1;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        close(wanted.descriptor);
        wanted.descriptor = -1;
    }
}

} // namespace

std::vector<Mount> allMounts() {
    std::vector<Mount> mounts;
    for (const auto& line : readLines("/proc/mounts", 4U << 20U)) {
        if (const auto words = wordsOf(line); words.size() >= 4) {
            mounts.push_back({words[1], words[2], split(words[3], ',')});
        }
    }
    return mounts;
}

void mountWhatIsMissing() {
    if (geteuid() != 0 || isFakeSystem()) {
        return;
    }
    // Open folders are reached through /proc, so /proc itself needs a permanent namespace.
    hasOwnProc = !exists("/proc/self") && unshare(CLONE_NEWNS) == 0 &&
                 mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
                 mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0;
    const std::vector<Mount> mounts = allMounts();
    for (KernelFileSystem& wanted : fileSystems) {
        if (std::ranges::any_of(mounts, [&](const Mount& one) {
                return one.type == wanted.type && one.folder == wanted.folder;
            })) {
            continue;
        }
        // Before Linux 6.1, a second mount would reset the permissions of the first.
        const auto elsewhere = std::ranges::find(mounts, wanted.type, &Mount::type);
        if (elsewhere == mounts.end()) {
            mountPrivately(wanted);
        } else {
            wanted.descriptor = open(elsewhere->folder.c_str(), O_PATH | O_CLOEXEC);
        }
    }
}

std::vector<std::string> privateMounts() {
    std::vector<std::string> folders(hasOwnProc ? 1 : 0, "/proc");
    for (const KernelFileSystem& one : fileSystems) {
        if (one.descriptor >= 0) {
            folders.emplace_back(one.folder);
        }
    }
    return folders;
}

std::string throughPrivateMount(const std::string& path) {
    for (const KernelFileSystem& one : fileSystems) {
        if (one.descriptor >= 0 && path.starts_with(one.folder) &&
            (path.size() == one.folder.size() || path[one.folder.size()] == '/')) {
            return "/proc/self/fd/" + std::to_string(one.descriptor) +
                   path.substr(one.folder.size());
        }
    }
    return path;
}

bool holdsPrivateMount(int descriptor) {
    return std::ranges::count(fileSystems, descriptor, &KernelFileSystem::descriptor) > 0;
}

} // namespace latlab::agent
