// The runs that one program follows at once, one on each target, and the detached ones that wait.
#pragma once

#include "core/session/run_controller.h"
#include "core/session/target_list.h"

namespace latlab {

class Fleet : public QObject {
    Q_OBJECT

public:
    /// The targets and the database thread must outlive this object.
    Fleet(TargetList& targets, DatabaseThread& database);

    /// Throws if the target is in use.
    void start(const std::shared_ptr<Connection>& connection, const RunRequest& request);
    /// The same, for one of many targets. They start a moment apart, since logging in to all at
    /// once would take the CPUs from the window.
    void startInTurn(const std::shared_ptr<Connection>& connection, const RunRequest& request);
    /// The target's latest run, whether or not it has ended, or null.
    [[nodiscard]] std::shared_ptr<RunController> on(const Connection& connection) const;
    [[nodiscard]] bool isMeasuring(const Connection& connection) const;

    /// The detached runs that nobody is storing, as last looked up.
    [[nodiscard]] const std::vector<Run>& waiting() const { return m_waiting; }
    [[nodiscard]] const Run* waitingOn(const std::string& target) const;
    void lookForWaiting();
    /// These three are for all the runs of a target, waiting or followed.
    void pickUp(const std::string& target);
    void stop(const std::string& target);
    void giveUp(const std::string& target);

signals:
    /// A run has begun or ended, lost or regained its link, or started waiting.
    void changed();
    /// Once for each run, when its first late sample arrives.
    void missed(const latlab::Run& run);
    void failed(const latlab::Failure& failure);

private:
    struct Watch {
        std::shared_ptr<Connection> connection;
        TargetAccess::Claim claim{};
        std::optional<RunController> controller{};
        std::optional<bool> hadMissed{};
        bool wasReconnecting = false;
    };

    enum class PendingAction { Follow, Stop, GiveUp };

    void requestAction(const std::string& target, PendingAction pendingAction);
    std::shared_ptr<Watch> claim(const std::shared_ptr<Connection>& connection);
    void adopt(const std::shared_ptr<Watch>& watch);
    void follow(Watch& watch);
    void servePendingActions();
    [[nodiscard]] std::shared_ptr<RunController> goingOn(const std::string& target) const;

    struct QueuedStart {
        std::shared_ptr<Connection> connection;
        RunRequest request;
        TargetAccess::Claim claim;
    };

    void startNext();
    void dequeue(const std::string& target);

    TargetList& m_targets;
    DatabaseThread& m_database;
    std::list<QueuedStart> m_queue;
    QTimer m_turnTimer;
    std::vector<std::shared_ptr<Watch>> m_watches;
    std::vector<Run> m_waiting;
    std::map<std::int64_t, PendingAction>
        m_pendingActions; ///< For waiting runs, which a target serves one by one.
};

} // namespace latlab
