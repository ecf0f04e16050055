#include "core/link/ssh_session.h"

#include "agent/common/util/text.h"
#include "core/link/dial.h"
#include "core/link/ssh_login.h"
#include "core/util/log.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

namespace latlab {
namespace {

constexpr int maxJumps = 8;

/// Copies between a forwarded port and a socket until either ends.
void carry(const std::stop_token& stop, Channel& tunnel, int tunnelSocket,
           const Descriptor& socket) {
    std::array<char, 32768> block{};
    while (!stop.stop_requested()) {
        const Received received = tunnel.read({});
        const std::string& bytes = received.output;
        if (received.ended ||
            send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) {
            return;
        }
        std::array<pollfd, 2> watched{{{socket.get(), POLLIN, 0}, {tunnelSocket, POLLIN, 0}}};
        poll(watched.data(), watched.size(), bytes.empty() ? 50 : 0);
        if (watched[0].revents != 0) {
            const ssize_t size = recv(socket.get(), block.data(), block.size(), 0);
            if (size <= 0 || !tunnel.write({block.data(), static_cast<std::size_t>(size)})) {
                return;
            }
        }
    }
}

} // namespace

void SshSession::Closer::operator()(ssh_session session) const {
    ssh_disconnect(session);
    ssh_free(session);
    // Whether libssh closes a socket that it was given depends on its version.
    struct stat ours {};
    struct stat theirs {};
    if (fstat(socket, &ours) == 0 && fstat(lent, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
        ours.st_ino == theirs.st_ino) {
        close(lent);
    }
}

SshSession::SshSession(const SshHost& host, const HostKeys& hostKeys, const Target& target,
                       const Dialogue& dialogue, int depth) {
    logInfo(sshLog, "Connecting to " + host.user + '@' + host.host + " on port " +
                        std::to_string(host.port) +
                        (!host.jumps.empty()          ? " through " + host.jumps.back()
                         : !host.proxyCommand.empty() ? " through its ProxyCommand"
                                                      : ""));
    reach(host, target, dialogue, depth);
    m_cutOnCancel.emplace(dialogue.cancel, [fd = m_socket.get()] { shutdown(fd, SHUT_RDWR); });
    shakeHands(host, hostKeys.algorithms(), target.timeout);
    if (depth == 0) { // jump hosts are part of reaching the target
        dialogue.enter(Step::Identify);
    }
    hostKeys.verify(m_session.get());
    if (depth == 0) {
        dialogue.enter(Step::LogIn);
    }
    logIn(m_session.get(), host, target.timeout, dialogue);
}

void SshSession::reach(const SshHost& host, const Target& target, const Dialogue& dialogue,
                       int depth) {
    if (host.jumps.empty() && host.proxyCommand.empty()) {
        m_socket = dial(host, target.timeout, dialogue);
        return;
    }
    if (host.jumps.empty()) {
        m_proxy = std::make_unique<ChildProcess>(Command{"sh", "-c", "exec " + host.proxyCommand});
        m_socket = m_proxy->takeSocket();
        return;
    }
    if (depth == maxJumps) {
        throw usageFailure("bad-ssh-config", "The ProxyJump settings form a loop.",
                           "Set \"ProxyJump none\" for the first jump host.");
    }
    SshHost jump = resolveHost(host.jumps.back(), target, dialogue);
    if (host.jumps.size() > 1) {
        jump.jumps.assign(host.jumps.begin(), host.jumps.end() - 1);
    }
    m_jumpHost =
        std::make_unique<SshSession>(jump, HostKeys(jump, dialogue), target, dialogue, depth + 1);
    ssh_session jumpSession = m_jumpHost->m_session.get();
    m_tunnel = std::make_unique<SshChannel>(jumpSession, host.host, host.port);
    auto ends = socketPair();
    m_socket = std::move(ends.first);
    m_tunnelThread = std::jthread([this, fd = ssh_get_fd(jumpSession),
                                   end = std::move(ends.second)](const std::stop_token& stop) {
        carry(stop, *m_tunnel, fd, end);
        shutdown(end.get(), SHUT_RDWR);
    });
}

void SshSession::shakeHands(const SshHost& host, const std::string& algorithms,
                            Nanoseconds timeout) {
    const int lent = fcntl(m_socket.get(), F_DUPFD_CLOEXEC, 0);
    fcntl(lent, F_SETFL, O_NONBLOCK);
    m_session = {ssh_new(), Closer{m_socket.get(), lent}};
    const auto set = [this](ssh_options_e option, const void* value) {
        ssh_options_set(m_session.get(), option, value);
    };
    const bool processConfig = false; // resolveHost did that
    const long seconds = std::chrono::ceil<std::chrono::seconds>(timeout).count();
    set(SSH_OPTIONS_PROCESS_CONFIG, &processConfig);
    set(SSH_OPTIONS_FD, &lent);
    set(SSH_OPTIONS_HOST, "target"); // libssh needs a name, but not the real one
    set(SSH_OPTIONS_USER, host.user.c_str());
    set(SSH_OPTIONS_TIMEOUT, &seconds);
    set(SSH_OPTIONS_HOSTKEYS, algorithms.c_str());
    // Of these lists, libssh keeps the names that it knows.
    set(SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES, host.userKeyAlgorithms.c_str());
    set(SSH_OPTIONS_KEY_EXCHANGE, host.keyExchanges.c_str());
    set(SSH_OPTIONS_CIPHERS_C_S, host.ciphers.c_str());
    set(SSH_OPTIONS_CIPHERS_S_C, host.ciphers.c_str());
    set(SSH_OPTIONS_HMAC_C_S, host.macs.c_str());
    set(SSH_OPTIONS_HMAC_S_C, host.macs.c_str());
    if (ssh_connect(m_session.get()) == SSH_OK) {
        return;
    }
    const std::string reason = ssh_get_error(m_session.get());
    if (contains(reason, "server host key algo") && contains(reason, "ssh-rsa")) {
        throw targetFailure("old-ssh-server",
                            "The board's SSH server offers only SHA-1 signatures (ssh-rsa).",
                            "Update it, or allow ssh-rsa for this target (--allow-ssh-rsa).");
    }
    const std::string proxyErrors = m_proxy ? m_proxy->read({}).errors : "";
    throw targetFailure("unreachable",
                        "No SSH server answers at " + printable(host.host) + " on port " +
                            std::to_string(host.port) +
                            lastWords(proxyErrors.empty() ? reason : proxyErrors) + ".",
                        "Check the port, and that the board has finished booting.");
}

std::unique_ptr<Channel> SshSession::start(const Command& command) {
    return std::make_unique<SshChannel>(m_session.get(), command);
}

} // namespace latlab
