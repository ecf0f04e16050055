#include "core/util/child_process.h"

#include "agent/common/util/text.h"
#include "core/util/log.h"

#include <csignal>
#include <cstring>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>

namespace latlab {
namespace {

using namespace std::chrono_literals;

/// Appends what is there. Returns false at the end of the stream.
bool receiveFrom(const Descriptor& socket, std::string& bytes) {
    std::array<char, 65536> block{};
    const ssize_t size = recv(socket.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (size > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(size));
    }
    return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

} // namespace

std::pair<Descriptor, Descriptor> socketPair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw targetFailure("no-socket",
                            "This computer cannot create a socket: " + errorText(errno),
                            "Close some programs or targets.");
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

ChildProcess::ChildProcess(const Command& command, Streams streams) {
    auto [socket, childSocket] = socketPair();
    auto [errors, childErrors] = socketPair();
    Descriptor childInput;
    if (streams == Streams::Apart) {
        std::tie(m_input, childInput) = socketPair();
    }
    std::vector<char*> arguments;
    for (const std::string& word : command) {
        arguments.push_back(const_cast<char*>(word.c_str()));
    }
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, (childInput ? childInput : childSocket).get(),
                                     STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, childSocket.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, childErrors.get(), STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    const int error =
        posix_spawnp(&m_pid, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw targetFailure("cannot-start",
                            "Cannot start " + inQuotes(command.front()) + ": " + errorText(error) +
                                ".",
                            "Check that it is installed and executable.");
    }
    logInfo(linkLog, "Started " + command.front() + " as process " + std::to_string(m_pid));
    m_socket = std::move(socket);
    m_errors = std::move(errors);
}

ChildProcess::~ChildProcess() {
    m_socket.close();
    m_input.close();
    if (!reap(100ms)) {
        kill(-m_pid, SIGKILL);
        reap(100ms); // a root child ignores our signals, and exits when it sees the closed input
    }
}

bool ChildProcess::write(std::string_view bytes) {
    // Only a long message can fill the buffer of a child that is still reading.
    const int waitMs = bytes.size() > 4096 ? 5000 : 0;
    while (!bytes.empty()) {
        pollfd room{input(), POLLOUT, 0};
        const ssize_t size = poll(&room, 1, waitMs) < 0 ? -1
                                                        : send(room.fd, bytes.data(), bytes.size(),
                                                               MSG_NOSIGNAL | MSG_DONTWAIT);
        if (size <= 0) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(size));
    }
    return true;
}

bool ChildProcess::hasRoom(std::chrono::milliseconds wait) const {
    pollfd room{input(), POLLOUT, 0};
    return poll(&room, 1, static_cast<int>(wait.count())) > 0;
}

void ChildProcess::closeInput() {
    shutdown(input(), SHUT_WR);
}

Received ChildProcess::read(std::chrono::milliseconds wait) {
    std::array<pollfd, 3> watched{
        {{m_socket.get(), POLLIN, 0}, {m_errors.get(), POLLIN, 0}, {alarm(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(wait.count()));
    Received received;
    received.ended = !receiveFrom(m_socket, received.output);
    if (!receiveFrom(m_errors, received.errors)) {
        m_errors.close();
    }
    return received;
}

bool ChildProcess::reap(std::chrono::milliseconds wait) {
    const auto limit = std::chrono::steady_clock::now() + wait;
    while (!m_status) {
        int status = 0;
        if (waitpid(m_pid, &status, WNOHANG) != 0) {
            m_status = status;
        } else if (std::chrono::steady_clock::now() > limit) {
            return false;
        } else {
            std::this_thread::sleep_for(1ms);
        }
    }
    return true;
}

bool ChildProcess::succeeded() {
    return reap(2s) && m_status == 0;
}

std::optional<std::string> ChildProcess::howItEnded() {
    reap(1s);
    if (!m_status) {
        return "closed its output";
    }
    return describeExit(*m_status);
}

} // namespace latlab
