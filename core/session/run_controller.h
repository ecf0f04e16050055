// Controls one run: connects, starts it, follows it and ends it. RunLink watches the link to the
// agent, and RunSaver stores the updates.
#pragma once

#include "core/model/run.h"
#include "core/model/run_request.h"
#include "core/session/connection.h"
#include "core/session/run_link.h"
#include "core/session/run_pair.h"
#include "core/session/run_saver.h"
#include "core/session/run_survey.h"
#include "core/session/udp_traffic.h"

#include <QElapsedTimer>

namespace latlab {

class RunController : public QObject {
    Q_OBJECT

public:
    enum class Phase { Preparing, Connecting, Starting, Measuring, Saving, Ended };

    /// Begins at once. The connection and the database thread must outlive this object.
    RunController(Connection& connection, DatabaseThread& database, const RunRequest& request);

    /// Attaches to a detached run. One without an id is not in the database, and is found by UUID.
    RunController(Connection& connection, DatabaseThread& database, std::int64_t id,
                  RunTicket ticket = {});

    [[nodiscard]] Phase phase() const { return m_phase; }
    [[nodiscard]] const RunRequest& request() const { return m_request; }
    /// Null until the target has accepted the run. Nothing is stored before then.
    [[nodiscard]] std::shared_ptr<const Run> run() const { return m_run; }
    /// Why the run could not start, or was interrupted.
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }

    [[nodiscard]] bool isStopping() const { return m_sinceStop.isValid(); }
    [[nodiscard]] bool isDetached() const { return m_ticket.detached; }
    /// Whether a detached run is unreachable, and the controller is trying to reconnect.
    [[nodiscard]] bool isReconnecting() const {
        return m_link.isLost() && m_phase <= Phase::Measuring;
    }
    /// Why the link was lost, or the last try failed.
    [[nodiscard]] const std::optional<Failure>& linkFailure() const { return m_link.failure(); }

    /// Stores what has arrived of a detached run, disconnects and ends, while the run continues. If
    /// the run is not stored yet, this happens as soon as it is.
    void detach();

    /// Keeps what was measured. A second call, a while later, stops waiting for the target.
    void stop();
    void switchLoad(const LoadPlan& load, bool on);
    /// Notes this moment on the timeline.
    void mark(const std::string& text);

    /// Sends an Adjust or a Nudge. What it did comes back as an event.
    void steer(Request::Body request);

signals:
    void changed();
    /// Emitted once for each update, after it was applied to the run.
    void updated(const latlab::Update& update);
    /// The name is empty for a mark, and for steering.
    void loadRefused(const std::string& name, const latlab::Failure& failure);
    /// The run has ended, and all that can be stored is stored.
    void ended();

private:
    RunController(Connection& connection, DatabaseThread& database, RunRequest request,
                  RunTicket ticket);

    void enter(Phase phase);
    void connectToTarget();
    void followConnection();
    void sendStart();
    void begin(const RunSetup& setup, const Facts& facts);
    void resume(Run run);

    void receive(const AgentMessage& message);
    void takeReply(const Reply& reply);
    void takeAttachReply(const Reply& reply);
    void takeLoss(const RunLost& lost);
    void takeUpdate(const Update& update);
    void takeReplayed(const Update& update);

    [[nodiscard]] std::optional<Nanoseconds> allowedSilence() const;
    void handleSilence();
    void handleLinkLoss(const Failure& failure);
    void attachIfReady();
    void acknowledge(std::int64_t cursor);
    void handleSaveFailure(const Failure& failure);

    /// Ends the run itself, in this state.
    void abort(RunState state, const Failure& failure);
    /// Stops following a detached run, which continues on its target.
    void stopFollowing(const std::optional<Failure>& failure);
    void saveAndEnd(const std::optional<Failure>& failure);
    void closeRecord();
    void surveyAndEnd();

    Connection& m_connection;
    DatabaseThread& m_database;
    RunRequest m_request;
    RunTicket m_ticket;
    Phase m_phase = Phase::Preparing;
    std::shared_ptr<Run> m_run;
    std::optional<Failure> m_failure;
    RunLink m_link;
    RunSaver m_saver;
    TrafficLoads m_traffic;
    std::optional<RunSurvey> m_survey;
    std::optional<RunPair> m_pair;
    std::int64_t m_startRequestId = 0;
    std::map<std::int64_t, std::string> m_loadRequests;
    QElapsedTimer m_sinceStop;
    double m_roomBytes = 0;  ///< For raw samples.
    bool m_adopting = false; ///< The run was started elsewhere, and is not in this database.
    bool m_detaching = false;
};

} // namespace latlab
