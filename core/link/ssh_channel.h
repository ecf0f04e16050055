// A command on a board, or a forwarded port, as a channel of an SSH session.
#pragma once

#include "core/util/channel.h"

#include <libssh/callbacks.h>

namespace latlab {

class SshChannel final : public Channel {
public:
    SshChannel(ssh_session session, const Command& command);
    SshChannel(ssh_session session, const std::string& host, int port);
    SshChannel(const SshChannel&) = delete;
    SshChannel& operator=(const SshChannel&) = delete;
    ~SshChannel() override;

    bool write(std::string_view bytes) override;
    void closeInput() override;
    Received read(std::chrono::milliseconds wait) override;
    std::optional<std::string> howItEnded() override;

private:
    explicit SshChannel(ssh_session session);
    Received readReady();

    ssh_session m_session;
    ssh_channel m_channel;
    ssh_channel_callbacks_struct m_callbacks{};
    std::optional<std::string> m_ending;
    bool m_forwarding = false;
};

} // namespace latlab
