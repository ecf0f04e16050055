#include "agent/tune/kexec.h"

#include "agent/common/util/kernel_text.h"
#include "agent/common/util/text.h"
#include "agent/system/command.h"
#include "agent/system/files.h"
#include "agent/system/process.h"

#include <csignal>
#include <fcntl.h>
#include <linux/kexec.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>

namespace latlab::agent {
namespace {

Failure kexecFailure(const std::string& cause) {
    return targetFailure(
        "no-kexec", "The target cannot boot by kexec: " + cause + '.',
        "Give a command that reboots it: --reboot-with, or the field Reboot command.");
}

std::string firstExisting(const std::vector<std::string>& paths) {
    const auto found = std::ranges::find_if(paths, exists);
    return found == paths.end() ? "" : *found;
}

struct KernelFiles {
    std::string image;
    std::string initrd; ///< Empty if there is none.
};

KernelFiles filesOfKernel(const std::string& release) {
    utsname names{};
    uname(&names);
    std::vector<std::string> images{"/lib/modules/" + release + "/vmlinuz"};
    for (const std::string& suffix : {'-' + release, std::string()}) {
        for (const char* name : {"/boot/vmlinuz", "/boot/Image", "/boot/zImage"}) {
            if (!suffix.empty() || release == names.release) {
                images.push_back(name + suffix);
            }
        }
    }
    KernelFiles files{firstExisting(images), firstExisting({"/boot/initrd.img-" + release,
                                                            "/boot/initramfs-" + release + ".img",
                                                            "/boot/initrd-" + release})};
    if (files.image.empty() || contains(release, "/")) {
        throw kexecFailure("/boot has no vmlinuz, Image or zImage of the kernel " +
                           inQuotes(release));
    }
    return files;
}

bool commandSucceeds(const std::string& command) {
    int status = -1;
    waitpid(forkChild([&] { executeShell("PATH=$PATH:/usr/sbin:/sbin; " + command); }), &status, 0);
    return status == 0;
}

/// Returns zero or an errno value.
int loadKernelFile([[maybe_unused]] int image, [[maybe_unused]] int initrd,
                   [[maybe_unused]] const std::string& commandLine,
                   [[maybe_unused]] unsigned long flags) {
#ifdef SYS_kexec_file_load
    return syscall(SYS_kexec_file_load, image, initrd, commandLine.size() + 1, commandLine.c_str(),
                   flags) == 0
               ? 0
               : errno;
#else
    return ENOSYS;
#endif
}

void loadKernel(const KernelFiles& files, const std::string& commandLine) {
    const Descriptor image(open(files.image.c_str(), O_RDONLY | O_CLOEXEC));
    const Descriptor initrd(open(files.initrd.c_str(), O_RDONLY | O_CLOEXEC));
    const int error = loadKernelFile(image.get(), initrd.get(), commandLine,
                                     files.initrd.empty() ? KEXEC_FILE_NO_INITRAMFS : 0);
    // 32-bit kernels have only the older system call, for which kexec-tools lays out the memory.
    if (error != 0 &&
        !commandSucceeds("kexec -l " + shellWord(files.image) +
                         " --command-line=" + shellWord(commandLine) +
                         (files.initrd.empty() ? "" : " --initrd=" + shellWord(files.initrd)))) {
        throw kexecFailure(
            error == ENOSYS
                ? "its kernel has no kexec_file_load, and the program kexec is missing or failed"
                : "loading " + files.image + " failed with " + inQuotes(errorText(error)));
    }
}

void shutDownIntoKernel() {
    sleep(1); // for the reply
    if (exists("/run/systemd/system")) {
        executeShell("systemctl kexec");
    }
    kill(-1, SIGTERM);
    sleep(3);
    kill(-1, SIGKILL);
    sync();
    for (const std::string& line : readLines("/proc/self/mounts")) {
        if (const auto words = wordsOf(line); words.size() > 2 && line.starts_with("/dev/")) {
            mount(nullptr, words[1].c_str(), nullptr, MS_REMOUNT | MS_RDONLY, nullptr);
        }
    }
    reboot(RB_KEXEC);
}

} // namespace

void bootOnce(const Boot& request) {
    if (isFakeSystem() || request.desktopBootId.empty() ||
        readText("/proc/sys/kernel/random/boot_id").value_or(request.desktopBootId) ==
            request.desktopBootId) {
        throw usageFailure("own-computer", "The lab never reboots the computer that it runs on.",
                           "Use a board, or a practice board.");
    }
    if (request.release.empty()) {
        return;
    }
    constexpr ino_t firstPidNamespace = 0xEFFFFFFC;
    if (struct stat own{};
        stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != firstPidNamespace) {
        throw kexecFailure("the login is inside a container");
    }
    if (geteuid() != 0) {
        throw kexecFailure("that needs root");
    }
    loadKernel(filesOfKernel(request.release), request.commandLine);
    if (request.now) {
        const Guard guard = forkGuard(shutDownIntoKernel);
        while (getpgid(guard.pid) == getpgrp()) { // this process group ends with the request
            usleep(1000);
        }
    } else if (loadKernelFile(-1, -1, "", KEXEC_FILE_UNLOAD) != 0) {
        commandSucceeds("kexec -u"); // or the user's next reboot could use this kernel
    }
}

} // namespace latlab::agent
