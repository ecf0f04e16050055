#include "agent/system/process.h"

#include "agent/common/util/text.h"
#include "agent/system/clock.h"
#include "agent/system/files.h"
#include "agent/system/mounts.h"
#include "agent/system/threads.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace latlab::agent {

namespace {

/// "PID START", or empty text if the process has ended.
std::string identityOf(const std::string& pid) {
    const StatLine stat("/proc/self/../" + pid + '/');
    return stat.has(22) && stat.state() != 'Z' ? pid + ' ' + std::to_string(stat.field(22)) : "";
}

} // namespace

std::string ownIdentity() {
    return identityOf(std::to_string(getpid()));
}

bool stillLives(const std::string& identity) {
    return identityOf(split(identity, ' ').front()) == identity;
}

Failure noProcess(int error) {
    return targetFailure("no-process",
                         "The target cannot start a process: " + errorText(error) + ".",
                         "Free some memory there, or raise the user's process limit.");
}

Descriptor pairWith(Descriptor& ours) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    ours = Descriptor(ends[0]);
    return Descriptor(ends[1]);
}

std::pair<Descriptor, Descriptor> makePipe() {
    std::array<int, 2> ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw noProcess(errno);
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

pid_t forkChild(const std::function<void()>& body) {
    const pid_t child = fork();
    if (child < 0) {
        throw noProcess(errno);
    }
    if (child > 0) {
        return child;
    }
    try {
        body();
    } catch (...) {
        _exit(1);
    }
    _exit(0);
}

pid_t forkBound(const char* name, const std::function<void()>& body) {
    return forkChild([&, parent = getpid()] {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, name);
        if (getppid() != parent) { // the parent died before the signal was armed
            _exit(1);
        }
        body();
    });
}

void keepOnly(const std::vector<int>& descriptors) {
    for (const int fd : idsIn("/proc/self/fd")) {
        if (fd > STDERR_FILENO && std::ranges::count(descriptors, fd) == 0 &&
            !holdsPrivateMount(fd)) {
            close(fd);
        }
    }
    const int null = open("/dev/null", O_RDWR);
    for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        dup2(null, fd);
    }
    close(null);
}

Guard forkGuard(const std::function<void()>& tidy, int keep) {
    auto [watched, held] = makePipe();
    const pid_t guard = forkChild([&, watched = watched.get()] {
        setsid();
        prctl(PR_SET_NAME, "latlab-guard");
        for (const int number : {SIGHUP, SIGINT, SIGTERM}) { // sent when a login session ends
            std::signal(number, SIG_IGN);
        }
        keepOnly({watched, keep});
        for (char byte = 0; read(watched, &byte, 1) < 0 && errno == EINTR;) {
        }
        tidy(); // if this throws, the next connection tries again
    });
    return {guard, std::move(held)};
}

ProcessTree::ProcessTree(const char* name, const std::vector<int>& keep,
                         const std::function<void()>& body)
    : m_leader(forkBound(name, [&] {
          setpgid(0, 0);
          keepOnly(keep);
          body();
      })) {
    setpgid(m_leader, m_leader); // on both sides, since either may run first
}

std::optional<int> ProcessTree::exitStatus() {
    siginfo_t info{};
    if (!m_status &&
        waitid(P_PID, static_cast<id_t>(m_leader), &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid != 0) {
        // Until the leader is reaped, its pid cannot be reused for another process group.
        ::kill(-m_leader, SIGKILL);
        int status = 0;
        waitpid(m_leader, &status, 0);
        m_status = status;
    }
    return m_status;
}

bool ProcessTree::waitFor(int milliseconds) {
    const std::int64_t limitNs = nowNs() + milliseconds * nsPerMs;
    while (!exitStatus() && nowNs() < limitNs) {
        sleepNs(2 * nsPerMs);
    }
    return m_status.has_value();
}

void ProcessTree::kill() {
    if (!m_status) {
        ::kill(-m_leader, SIGKILL);
        waitFor(500); // a process that gets no CPU time cannot even die
    }
}

} // namespace latlab::agent
