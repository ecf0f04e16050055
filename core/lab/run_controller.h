// The life of one run: connects, starts it, follows it, stores it and sees it to an end.
#pragma once

#include "core/lab/connection.h"
#include "core/lab/run.h"
#include "core/lab/run_pair.h"
#include "core/lab/run_request.h"
#include "core/lab/run_survey.h"
#include "core/lab/udp_traffic.h"

#include <QElapsedTimer>
#include <QTimer>
#include <deque>
#include <list>

namespace latlab {

class RunController : public QObject {
    Q_OBJECT

public:
    enum class Phase { Preparing, Connecting, Starting, Measuring, Saving, Ended };

    /// Begins at once. The connection and the library must outlive it.
    RunController(Connection& connection, Library& library, RunRequest request);

    /// Takes up a detached run. One without an id is not in the database, and is known by its UUID.
    RunController(Connection& connection, Library& library, std::int64_t id, RunTicket ticket = {});

    [[nodiscard]] Phase phase() const { return m_phase; }
    [[nodiscard]] const RunRequest& request() const { return m_request; }
    /// Null until the target has accepted the run. Nothing is stored before then.
    [[nodiscard]] std::shared_ptr<const Run> run() const { return m_run; }
    /// Why it could not start, or broke off.
    [[nodiscard]] const std::optional<Failure>& failure() const { return m_failure; }

    [[nodiscard]] bool isStopping() const { return m_sinceStop.isValid(); }
    [[nodiscard]] bool isDetached() const { return m_ticket.detached; }
    /// Whether a detached run is out of reach, while the controller tries to get back to it.
    [[nodiscard]] bool isReconnecting() const { return m_away && m_phase <= Phase::Measuring; }
    /// Why the link was lost, or the last try failed.
    [[nodiscard]] const std::optional<Failure>& linkFailure() const { return m_linkFailure; }

    /// Stores what has come of a detached run, disconnects and ends, while the run goes on. One
    /// that is not yet stored is left as soon as it is.
    void leave();

    /// Keeps what was measured. Asked again a while later, it no longer waits for the target.
    void stop();
    void switchLoad(const LoadPlan& load, bool on);
    /// Notes this moment on the timeline.
    void mark(const std::string& text);

    /// Sends an Adjust or a Nudge. What it did comes back as an event.
    void steer(Request::Body request);

signals:
    void changed();
    /// Each update once, after the run has taken it in.
    void updated(const latlab::Update& update);
    /// The name is empty for a mark, and for steering.
    void loadRefused(const std::string& name, const latlab::Failure& failure);
    /// All that can be stored has been.
    void ended();

private:
    void followConnection();
    void prepare();
    void connectToTarget();
    void sendStart();
    void receive(const AgentMessage& message);
    void takeReply(const Reply& reply);
    void takeLoss(const RunLost& lost);
    void takeUpdate(const Update& update);
    void followTraffic(const Event& event);
    void begin(const RunSetup& setup, const Facts& facts);
    void breakOff(RunState state, const Failure& failure);
    void conclude();
    void checkOnAgent();
    void enter(Phase phase);

    // In run_storing.cpp.
    void loseStorage(const Failure& failure);
    void flush();
    void goOn(std::int64_t cursor);
    void save();

    // In run_reattaching.cpp.
    void noteDetaching(Run& run) const;
    void resume(Run run);
    void loseLink(const Failure& failure);
    void attachIfReady();
    void takeAttachReply(const Reply& reply);
    void takeReplayed(const Update& update);
    void letGo();
    void leaveFor(const std::optional<Failure>& failure);

    Connection& m_connection;
    Library& m_library;
    RunRequest m_request;
    RunTicket m_ticket;
    Phase m_phase = Phase::Preparing;
    std::shared_ptr<Run> m_run;
    std::optional<RunSurvey> m_survey;
    std::optional<RunPair> m_pair;
    std::optional<Failure> m_failure;
    std::optional<Failure> m_storageFailure;
    std::int64_t m_startRequestId = 0;
    std::map<std::int64_t, std::string> m_loadRequests;
    std::deque<LoadPlan> m_trafficAsked; ///< Network loads that the agent has yet to report as on.
    std::list<UdpTraffic> m_traffic;
    std::vector<Update> m_unstored;
    bool m_storing = false;
    int m_busyTries = 0;
    int m_quietTicks = 0;
    QElapsedTimer m_sinceStop;
    QTimer m_flushTimer;
    QTimer m_watchdog; ///< For an agent that answers heartbeats and nothing else.

    std::string m_reader; ///< Names this controller to the agent.
    bool m_away = false;
    bool m_adopting = false;
    bool m_leaving = false;
    std::optional<Failure> m_linkFailure;
    std::int64_t m_attachRequestId = 0;
    int m_tries = 0;
    QTimer m_retryTimer;
    /// The run from its start, gathered until it reaches what we have, and then to replace that.
    std::optional<std::vector<Update>> m_replay;
    bool m_replacing = false;
};

} // namespace latlab
