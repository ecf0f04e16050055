// A verified, logged-in SSH session, reached directly, through jump hosts or through a command.
#pragma once

#include "core/link/host_keys.h"
#include "core/link/ssh_channel.h"
#include "core/util/child_process.h"

#include <thread>

namespace latlab {

/// Belongs to the thread that made it. Cancelling the dialogue disconnects it and ends any wait.
class SshSession final : public Transport {
public:
    /// The depth is that of a jump host, counted from the target.
    SshSession(const SshHost& host, const HostKeys& hostKeys, const Target& target,
               const Dialogue& dialogue, int depth = 0);

    std::unique_ptr<Channel> start(const Command& command) override;

private:
    void reach(const SshHost& host, const Target& target, const Dialogue& dialogue, int depth);
    void shakeHands(const SshHost& host, const std::string& algorithms, Nanoseconds timeout);

    struct Closer {
        void operator()(ssh_session session) const;
        int socket;
        int lent;
    };

    // Destroyed from the bottom up, each before what it depends on.
    std::unique_ptr<SshSession> m_jumpHost;
    std::unique_ptr<SshChannel> m_tunnel;
    std::jthread m_tunnelThread; ///< The only user of the jump host's session.
    std::unique_ptr<ChildProcess> m_proxy;
    Descriptor m_socket;
    std::optional<std::stop_callback<std::function<void()>>> m_cutOnCancel;
    std::unique_ptr<ssh_session_struct, Closer> m_session{nullptr, Closer{-1, -1}};
};

} // namespace latlab
