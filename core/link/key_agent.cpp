// The protocol is that of draft-miller-ssh-agent.
#include "core/link/key_agent.h"

#include "core/util/child_process.h"

#include <QtEndian>
#include <cstdlib>
#include <fcntl.h>
#include <functional>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <thread>

namespace latlab {
namespace {

enum AgentMessageType : char { Refusal = 5, ListKeys = 11, KeyList = 12, Sign = 13 };

std::string socketPath(const std::string& setting) {
    const bool usual = setting.empty() || setting == "SSH_AUTH_SOCK";
    if (!usual && !setting.starts_with('$')) {
        return setting == "none" ? "" : setting;
    }
    const char* value = std::getenv(usual ? "SSH_AUTH_SOCK" : setting.c_str() + 1);
    return value != nullptr ? value : "";
}

std::string wireNumber(std::size_t number) {
    std::string bytes(4, '\0');
    qToBigEndian(static_cast<quint32>(number), bytes.data());
    return bytes;
}

std::string wireString(const std::string& text) {
    return wireNumber(text.size()) + text;
}

/// Takes a string off the front, or all that is left if that is less.
std::string takeWireString(std::string_view& bytes) {
    const std::size_t size = bytes.size() < 4 ? 0 : qFromBigEndian<quint32>(bytes.data());
    bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 4));
    const std::string_view text = bytes.substr(0, size);
    bytes.remove_prefix(text.size());
    return std::string(text);
}

void sendMessage(const Descriptor& socket, const std::string& message) {
    const std::string bytes = wireString(message);
    send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

/// Empty if the socket is closed, or the wait is abandoned.
std::string receiveMessage(const Descriptor& socket, const std::function<bool()>& givesUp) {
    constexpr std::size_t maxBytes = 256U << 10U;
    std::string bytes;
    while (bytes.size() < 4 || bytes.size() - 4 < qFromBigEndian<quint32>(bytes.data())) {
        if (givesUp() || bytes.size() > maxBytes) {
            return {};
        }
        pollfd watched{socket.get(), POLLIN, 0};
        if (std::array<char, 4096> block{}; poll(&watched, 1, 10) > 0) {
            const ssize_t size = recv(socket.get(), block.data(), block.size(), 0);
            if (size <= 0) {
                return {};
            }
            bytes.append(block.data(), static_cast<std::size_t>(size));
        }
    }
    return bytes.substr(4);
}

/// libssh 0.10 names no hash for an RSA certificate, so it is read from the request that is to be
/// signed (RFC 4252, section 7).
std::size_t flagsFor(std::string_view data) {
    for (const int field : {0, 1, 2, 3}) { // the session, the user, the service and the method
        takeWireString(data);
        data.remove_prefix(field % 3 == 0 && !data.empty() ? 1 : 0); // a type, and later a flag
    }
    const std::string algorithm = takeWireString(data);
    return algorithm.starts_with("rsa-sha2-512")   ? 4
           : algorithm.starts_with("rsa-sha2-256") ? 2
                                                   : 0;
}

std::string signRequest(std::string_view request, const std::string& signer) {
    request.remove_prefix(1);
    takeWireString(request);
    const std::string data = takeWireString(request);
    const std::size_t flags = flagsFor(data);
    return char{Sign} + wireString(signer) + wireString(data) + wireNumber(flags);
}

} // namespace

KeyAgent::KeyAgent(const std::string& setting, std::chrono::nanoseconds timeout,
                   std::stop_token cancel)
    : m_timeout(timeout), m_cancel(std::move(cancel)),
      m_agent(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    if (socketPath(setting).copy(address.sun_path, sizeof address.sun_path - 1) == 0 ||
        connect(m_agent.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
        m_agent.close();
    }
}

std::string KeyAgent::ask(const std::string& request) {
    if (!m_agent || m_timedOut) {
        return {};
    }
    // To sign, the agent may ask its user to confirm, or to touch a token.
    const auto limit =
        std::chrono::steady_clock::now() +
        (request.front() == Sign ? std::max<std::chrono::nanoseconds>(m_timeout, loginGraceTime)
                                 : m_timeout);
    sendMessage(m_agent, request);
    return receiveMessage(m_agent, [&] {
        m_timedOut = std::chrono::steady_clock::now() > limit;
        return m_timedOut || m_cancel.stop_requested();
    });
}

std::vector<std::string> KeyAgent::listKeys() {
    const std::string answer = ask({ListKeys});
    std::vector<std::string> keys;
    std::string_view rest = answer.starts_with(KeyList) ? std::string_view(answer) : "";
    for (rest.remove_prefix(std::min<std::size_t>(rest.size(), 5)); !rest.empty();) {
        keys.push_back(takeWireString(rest));
        takeWireString(rest); // its comment
    }
    return keys;
}

int KeyAgent::logIn(ssh_session session, const std::string& offered, const std::string& signer) {
    if (!m_sessionSocket) {
        auto [ours, theirs] = socketPair();
        // The session closes the copy.
        ssh_set_agent_socket(session, fcntl(theirs.get(), F_DUPFD_CLOEXEC, 0));
        m_sessionSocket = std::move(ours);
    }
    const std::jthread server([&](const std::stop_token& done) {
        const auto isDone = [&] { return done.stop_requested(); };
        for (std::string request; !(request = receiveMessage(m_sessionSocket, isDone)).empty();) {
            const std::string answer =
                request.front() == ListKeys
                    ? char{KeyList} + wireNumber(1) + wireString(offered) + wireString("key")
                    : ask(signRequest(request, signer));
            sendMessage(m_sessionSocket, answer.empty() ? std::string{Refusal} : answer);
        }
    });
    return ssh_userauth_agent(session, nullptr);
}

} // namespace latlab
