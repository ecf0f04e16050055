// A board behind a serial console. Set-up commands go through its shell, and the agent runs behind
// a relay that repeats what the line damages.
#pragma once

#include "core/link/console_shell.h"
#include "core/util/channel.h"

namespace latlab {

class ConsoleTransport final : public Transport {
public:
    /// Opens the port, and logs in. The dialogue is used until `start` has returned.
    ConsoleTransport(const SerialConsole& console, Nanoseconds timeout, const Dialogue& dialogue);

    Received run(const Command& command, std::string_view input, Nanoseconds timeout,
                 const Dialogue& dialogue) override;
    /// Sends the file packed if the board can unpack it, in checked parts. It goes on where an
    /// earlier upload of the same file stopped. Returns the board's complaints.
    std::string upload(const std::string& path, const std::string& bytes);
    /// Only once, and with the agent in place.
    std::unique_ptr<Channel> start(const Command& command) override;

    std::string agentPath;

private:
    const Dialogue& m_dialogue;
    Nanoseconds m_timeout;
    ConsolePort m_port;
    ConsoleShell m_shell;
};

} // namespace latlab
