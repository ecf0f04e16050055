// A running agent, from which messages come. It belongs to the thread that opened it.
#pragma once

#include "agent/common/util/line_buffer.h"
#include "agent/common/wire/messages.h"
#include "core/link/link_log.h"
#include "core/link/slow_link.h"
#include "core/model/target.h"
#include "core/util/channel.h"

namespace latlab {

class AgentLink {
public:
    /// Goes through every step of connecting, and throws at the one that fails.
    AgentLink(const Target& target, const Dialogue& dialogue);

    [[nodiscard]] const Facts& facts() const { return m_facts; }

    void send(const Request& request);
    /// Makes receive() stop waiting when this descriptor can be read.
    void wakeOn(int descriptor) { m_channel->wakeOn(descriptor); }

    /// The next message, if one comes within the wait. It also keeps the heartbeat going. Throws
    /// once the agent has ended, fallen silent or sent garbage, after all that it sent before.
    std::optional<AgentMessage> receive(std::chrono::milliseconds wait);

private:
    using Clock = std::chrono::steady_clock;

    void awaitMarker(const Target& target, const Dialogue& dialogue);
    void giveSudoPassword(const Target& target, const Dialogue& dialogue, int attempt);
    Nanoseconds agentTimeout(const Dialogue& dialogue);
    /// Sets the agent's timeout and takes its facts. Returns the reading of its clock.
    Nanoseconds shakeHands(Nanoseconds timeout, const Dialogue& dialogue);
    void write(const Request& request);
    void writeWaiting();
    void fill(std::chrono::milliseconds wait);
    Failure endFailure();

    LinkLog m_log;
    Nanoseconds m_timeout;
    std::optional<SlowLink> m_slow;
    std::unique_ptr<Transport> m_transport;
    std::unique_ptr<Channel> m_channel;
    LineBuffer m_lines{maxMessageBytes};
    std::string m_errors; ///< The end of the agent's error output.
    bool m_ended = false;
    Clock::time_point m_heardAt;
    Clock::time_point m_beatAt;
    Facts m_facts;
};

} // namespace latlab
