#include "agent/system/confinement.h"

#include "agent/system/residency.h"
#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace latlab::agent {
namespace {

bool limitTo(int resource, rlim_t soft, rlim_t hard) {
    rlimit limit{};
    const auto which = static_cast<decltype(RLIMIT_CPU)>(resource);
    getrlimit(which, &limit);
    limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
    return setrlimit(which, &limit) == 0;
}

/// Keeps the two capabilities that real-time programs need, as far as the agent has them.
bool becomeNobody() {
    constexpr uid_t nobody = 65534;
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    syscall(SYS_capget, &header, sets.data());
    const std::uint32_t kept = sets[0].permitted & ((1U << CAP_SYS_NICE) | (1U << CAP_IPC_LOCK));
    sets = {{{kept, kept, kept}, {}}};
    if (prctl(PR_SET_KEEPCAPS, 1) != 0 || setgroups(0, nullptr) != 0 || setgid(nobody) != 0 ||
        setuid(nobody) != 0 || syscall(SYS_capset, &header, sets.data()) != 0) {
        return false;
    }
    for (const int capability : {CAP_SYS_NICE, CAP_IPC_LOCK}) {
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0);
    }
    return true;
}

/// Each new process would have a new allowance of CPU time. A filter cannot read the flags of
/// clone3, and the C library uses clone if that call is missing.
bool forbidProcesses() {
#ifdef SYS_fork
    constexpr std::array<std::uint32_t, 2> forks{SYS_fork, SYS_vfork};
#else
    constexpr std::array<std::uint32_t, 2> forks{SYS_clone3, SYS_clone3};
#endif
    constexpr std::uint32_t flagsAt =
        offsetof(seccomp_data, args) + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0);
    std::array<sock_filter, 9> steps{{
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
        {BPF_JMP | BPF_JEQ | BPF_K, 5, 0, SYS_clone3},
        {BPF_JMP | BPF_JEQ | BPF_K, 4, 0, forks[0]},
        {BPF_JMP | BPF_JEQ | BPF_K, 3, 0, forks[1]},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, SYS_clone},
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, flagsAt},
        {BPF_JMP | BPF_JSET | BPF_K, 1, 0, CLONE_THREAD},
        {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS},
        {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
    }};
    const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

} // namespace

void executeConfined(const std::string& executable, std::int64_t cpuSeconds) {
    const int file = memfd_create("program", MFD_CLOEXEC);
    const auto memoryBytes =
        static_cast<rlim_t>(std::min<std::int64_t>(availableMemoryBytes() / 2, 256 << 20));
    const auto seconds = static_cast<rlim_t>(cpuSeconds);
    std::array<char, 8> name{"program"};
    const std::array<char*, 2> arguments{name.data(), nullptr};
    if (write(file, executable.data(), executable.size()) == std::ssize(executable) &&
        chdir("/") == 0 && (geteuid() != 0 || becomeNobody()) &&
        limitTo(RLIMIT_CPU, seconds, seconds + 1) && limitTo(RLIMIT_NPROC, 256, 256) &&
        limitTo(RLIMIT_FSIZE, 1U << 20U, 1U << 20U) &&
        limitTo(RLIMIT_DATA, memoryBytes, memoryBytes) && forbidProcesses()) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); // the change of user has cleared it
        fexecve(file, arguments.data(), &arguments.back());
    }
    perror("The program cannot be confined, which needs CONFIG_SECCOMP_FILTER and the user nobody");
    _exit(126);
}

} // namespace latlab::agent
