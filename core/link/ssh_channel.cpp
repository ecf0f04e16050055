#include "core/link/ssh_channel.h"

#include "agent/common/util/text.h"

#include <poll.h>

namespace latlab {

SshChannel::SshChannel(ssh_session session)
    : m_session(session), m_channel(ssh_channel_new(session)) {
    m_callbacks.size = sizeof m_callbacks;
    m_callbacks.userdata = &m_ending;
    m_callbacks.channel_exit_status_function = [](ssh_session, ssh_channel, int status, void* out) {
        *static_cast<std::optional<std::string>*>(out) =
            "exited with status " + std::to_string(status);
    };
    m_callbacks.channel_exit_signal_function = [](ssh_session, ssh_channel, const char* signal, int,
                                                  const char*, const char*, void* out) {
        *static_cast<std::optional<std::string>*>(out) =
            "was killed by signal " + printable(signal, 20);
    };
    ssh_set_channel_callbacks(m_channel, &m_callbacks);
}

SshChannel::SshChannel(ssh_session session, const Command& command) : SshChannel(session) {
    if (ssh_channel_open_session(m_channel) != SSH_OK ||
        ssh_channel_request_exec(m_channel, shellLine(command).c_str()) != SSH_OK) {
        throw targetFailure(
            "no-shell", "The board does not run commands" + lastWords(ssh_get_error(session)) + ".",
            "Log in as a user who has a shell.");
    }
}

SshChannel::SshChannel(ssh_session session, const std::string& host, int port)
    : SshChannel(session) {
    m_forwarding = true;
    if (ssh_channel_open_forward(m_channel, host.c_str(), port, "127.0.0.1", 0) != SSH_OK) {
        throw targetFailure("unreachable",
                            "The jump host cannot reach " + printable(host) + " on port " +
                                std::to_string(port) + lastWords(ssh_get_error(session)) + ".",
                            "Check the address, and that the jump host allows TCP forwarding.");
    }
}

SshChannel::~SshChannel() {
    ssh_remove_channel_callbacks(m_channel, &m_callbacks);
    ssh_channel_free(m_channel);
}

bool SshChannel::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(bytes.size(), 32768));
        const int written = ssh_channel_write(m_channel, bytes.data(), size);
        if (written <= 0) {
            return false;
        }
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

void SshChannel::closeInput() {
    ssh_channel_send_eof(m_channel);
}

Received SshChannel::readReady() {
    Received received;
    std::array<char, 65536> block{};
    for (const int isErrors : {0, 1}) {
        const int size =
            ssh_channel_read_nonblocking(m_channel, block.data(), block.size(), isErrors);
        if (size > 0) {
            (isErrors == 0 ? received.output : received.errors)
                .append(block.data(), static_cast<std::size_t>(size));
        }
        received.ended = received.ended || size == SSH_ERROR;
    }
    // A command is over only once its status has come. Dropbear aborts the whole session if a
    // channel is closed sooner and the next one is opened before that command has been reaped.
    const bool finished = ssh_channel_is_eof(m_channel) != 0 && (m_forwarding || m_ending);
    const bool over = received.ended || finished || ssh_channel_is_closed(m_channel) != 0 ||
                      ssh_is_connected(m_session) == 0;
    // Reading the errors may have brought in more output.
    received.ended = over && received.output.empty() && received.errors.empty() &&
                     ssh_channel_poll(m_channel, 0) <= 0;
    return received;
}

Received SshChannel::read(std::chrono::milliseconds wait) {
    Received received = readReady();
    if (received.ended || !received.output.empty() || !received.errors.empty()) {
        return received;
    }
    if (ssh_channel_poll(m_channel, 0) <= 0) {
        ssh_event event = ssh_event_new();
        ssh_event_add_session(event, m_session);
        if (alarm() >= 0) {
            ssh_event_add_fd(
                event, alarm(), POLLIN, [](socket_t, int, void*) { return 0; }, nullptr);
        }
        ssh_event_dopoll(event, static_cast<int>(wait.count()));
        ssh_event_remove_fd(event, alarm());
        ssh_event_remove_session(event, m_session);
        ssh_event_free(event);
    }
    return readReady();
}

std::optional<std::string> SshChannel::howItEnded() {
    if (!m_ending && ssh_is_connected(m_session) != 0) {
        return "closed its output";
    }
    return m_ending;
}

} // namespace latlab
