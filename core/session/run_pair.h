// Joins the two agents of a test between two machines, so that they look like one to the run's
// controller.
//
// The target starts first and listens; then its peer calls. The end whose clock gives the samples
// leads: its updates are the run's, and take in the events and readings of the other. Whichever end
// finishes, the other is stopped.
#pragma once

#include "core/model/run.h"
#include "core/session/connection.h"
#include "core/store/database_thread.h"

#include <QElapsedTimer>

namespace latlab {

class RunPair : public QObject {
public:
    /// The id of the one reply to the start.
    static constexpr std::int64_t startId = -1;

    /// Begins at once. Messages for the controller go to `deliver`, never from within a call by the
    /// controller. A start that was stopped is answered with the failure "cancelled".
    RunPair(Connection& target, DatabaseThread& database, Start start,
            std::function<void(const AgentMessage&)> deliver);

    /// Call this for each message from the target.
    void hear(const AgentMessage& message);
    void stop();
    /// Disconnects from the peer, which ends its part of the run.
    void close();

    /// While this is true, the user may be typing a password.
    [[nodiscard]] bool isReachingPeer() const { return m_target.startRequest == 0; }
    /// Known once the run has begun.
    [[nodiscard]] Run::Peer peer() const;

private:
    struct End {
        Connection* connection = nullptr;
        std::int64_t startRequest = 0;
        std::optional<RunSetup> setup{};
        QElapsedTimer sinceStart{};
        bool toldToStop = false;
        bool isOver = false;

        [[nodiscard]] bool isBusy() const { return startRequest != 0 && !isOver; }
    };

    void reachPeer(const Target& peer);
    void followPeer();
    void startEnd(End& end);
    void hearFrom(End& end, const AgentMessage& message);
    void takeStartReply(End& end, const Reply& reply);
    void takeUpdate(End& end, Update update);
    void pass(Update update);
    void noteEnding(const End* end, Ending ending);
    void wrapUp();

    [[nodiscard]] End& lead() { return m_peerLeads ? m_peer : m_target; }
    [[nodiscard]] End& other() { return m_peerLeads ? m_target : m_peer; }

    Start m_start;
    std::function<void(const AgentMessage&)> m_deliver;
    bool m_peerLeads;
    std::unique_ptr<Connection> m_peerConnection;
    End m_target;
    End m_peer;
    std::optional<std::string> m_address;
    std::int64_t m_token;
    bool m_begun = false;
    bool m_closed = false;
    std::optional<Ending> m_ending;
    std::vector<Update> m_early; ///< The lead's updates from before the other end was ready.
    Update m_aside;              ///< What the other end has said since the last update.
    Update m_last;               ///< The lead's latest, as it came.
};

} // namespace latlab
