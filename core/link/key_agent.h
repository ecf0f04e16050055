// Logs in with one of ssh-agent's keys.
//
// libssh would offer all of them, and wait for ever for an agent that hangs. So it talks to a
// thread of ours, which shows it one key and passes the request for a signature on.
#pragma once

#include "agent/common/util/descriptor.h"

#include <atomic>
#include <chrono>
#include <libssh/libssh.h>
#include <stop_token>
#include <string>
#include <vector>

namespace latlab {

/// How long a step of a login may wait for a person. OpenSSH's server waits as long.
inline constexpr std::chrono::seconds loginGraceTime{120};

/// Keys and certificates are in SSH's wire format, here called blobs.
class KeyAgent {
public:
    /// The setting is ssh_config's IdentityAgent; when it is empty, $SSH_AUTH_SOCK applies.
    KeyAgent(const std::string& setting, std::chrono::nanoseconds timeout, std::stop_token cancel);

    /// Empty if there is no ssh-agent.
    [[nodiscard]] std::vector<std::string> listKeys();
    /// Offers a key or a certificate, and signs with the agent's key. Returns libssh's result.
    int logIn(ssh_session session, const std::string& offered, const std::string& signer);
    [[nodiscard]] bool timedOut() const { return m_timedOut; }

private:
    /// The agent's answer, or empty text.
    std::string ask(const std::string& request);

    std::chrono::nanoseconds m_timeout;
    std::stop_token m_cancel;
    Descriptor m_agent;
    Descriptor m_sessionSocket; ///< Our end of the session's socket.
    std::atomic<bool> m_timedOut = false;
};

} // namespace latlab
