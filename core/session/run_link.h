// Watches that a run's agent keeps reporting, and reconnects to a detached run after a lost link.
#pragma once

#include "core/session/connection.h"

#include <QTimer>

namespace latlab {

class RunLink : public QObject {
public:
    struct Listener {
        /// Called twice a second: how long the agent may be silent, or absent if it need not
        /// report.
        std::function<std::optional<Nanoseconds>()> allowedSilence;
        /// The agent answers heartbeats, but has sent no update for longer than that.
        std::function<void()> silent;
        /// The connection is being opened again.
        std::function<void()> retrying;
    };

    RunLink(Connection& connection, Listener listener);

    void startWatchdog();
    void resetWatchdog() { m_quietTicks = 0; }
    /// Ends the watchdog and the retries.
    void stop();

    /// Whether the agent has to be sent an Attach before it reports to this link.
    [[nodiscard]] bool isLost() const { return m_lost; }
    /// Why the link was lost, or the last try failed.
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }
    /// For a run that this link has never followed.
    void beginUnattached() { m_lost = true; }
    /// Schedules the next try. Returns false if trying again cannot help.
    bool retryAfter(const Failure& failure);

    [[nodiscard]] bool canAttach() const;
    /// Asks for the updates after the cursor.
    void attach(const RunTicket& ticket, std::int64_t cursor);
    [[nodiscard]] bool awaits(const Reply& reply) const {
        return m_attachId != 0 && reply.id == m_attachId;
    }
    void noteAttached();

    /// The agent has merged updates across our cursor, so it sends the run again from its start.
    void expectReplay() { m_replay.emplace(); }
    [[nodiscard]] bool isReplaying() const { return m_replay.has_value(); }
    /// Returns all of the replay once it has reached the cursor, and nothing before.
    std::vector<Update> collectReplay(const Update& update, std::int64_t cursor);

private:
    void tick();

    Connection& m_connection;
    Listener m_listener;
    std::string m_reader; ///< Names this link to the agent.
    QTimer m_watchdog;
    int m_quietTicks = 0;
    bool m_lost = false;
    std::optional<Failure> m_failure;
    QTimer m_retryTimer;
    int m_tries = 0;
    std::int64_t m_attachId = 0;
    std::optional<std::vector<Update>> m_replay;
};

} // namespace latlab
