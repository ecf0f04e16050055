#include "core/lab/run_controller.h"

#include "agent/protocol/catalog_outside.h"
#include "agent/protocol/text.h"
#include "agent/protocol/wire.h"
#include "core/lab/detaching.h"

#include <QDateTime>
#include <QSysInfo>
#include <QUuid>

namespace latlab {

using namespace std::chrono_literals;

namespace {

constexpr auto watchdogTick = 500ms;

std::string newUuid() {
    return QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
}

std::string timeNow() {
    return QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
}

std::string whoWeAre() {
    const QString user = qEnvironmentVariable("USER");
    return ((user.isEmpty() ? "" : user + '@') + QSysInfo::machineHostName()).toStdString();
}

} // namespace

RunController::RunController(Connection& connection, Library& library, RunRequest request)
    : m_connection(connection), m_library(library), m_request(std::move(request)),
      m_ticket{newUuid(),          m_request.name,        whoWeAre(), "", m_request.deadline,
               m_request.detached, m_request.recordFolder} {
    prepare();
    // Learn of an unusable database before the target is disturbed.
    m_library.ask(
        this, [](Store& store) { store.requireWritable(); }, [this] { connectToTarget(); },
        [this](const Failure& failure) { breakOff(RunState::Failed, failure); });
}

RunController::RunController(Connection& connection, Library& library, std::int64_t id,
                             RunTicket ticket)
    : m_connection(connection), m_library(library), m_ticket(std::move(ticket)),
      m_adopting(id == 0) {
    m_ticket.detached = true;
    prepare();
    m_library.ask(
        this,
        [id](Store& store) {
            store.requireWritable();
            return id == 0 ? Run() : store.takeUpRun(id);
        },
        [this](Run run) { m_adopting ? connectToTarget() : resume(std::move(run)); },
        [this](const Failure& failure) { breakOff(RunState::Failed, failure); });
}

void RunController::prepare() {
    m_reader = newUuid();
    connect(&m_connection, &Connection::changed, this, &RunController::followConnection);
    connect(&m_connection, &Connection::received, this, [this](const AgentMessage& message) {
        m_pair ? m_pair->hear(message) : receive(message);
    });
    m_flushTimer.setInterval(500ms); // what a crash can lose, with the slice under way
    connect(&m_flushTimer, &QTimer::timeout, this, &RunController::flush);
    m_watchdog.setInterval(watchdogTick);
    connect(&m_watchdog, &QTimer::timeout, this, &RunController::checkOnAgent);
    m_retryTimer.setSingleShot(true);
    connect(&m_retryTimer, &QTimer::timeout, this, [this] {
        m_connection.open();
        attachIfReady();
    });
}

void RunController::connectToTarget() {
    if (m_phase != Phase::Preparing) {
        return;
    }
    if (const auto reason =
            m_request.detached ? whyNotDetached(m_request, m_connection.target()) : std::nullopt) {
        return breakOff(RunState::Failed, *reason);
    }
    m_connection.open();
    enter(Phase::Connecting);
    followConnection();
}

/// Ticks are counted, not time, so that our own suspension is not blamed on the agent.
void RunController::checkOnAgent() {
    if (m_pair && m_pair->isReachingPeer()) {
        return;
    }
    const Nanoseconds gap(reportGapNs(m_run ? m_run->elapsedNs : 0));
    if (++m_quietTicks * watchdogTick <= m_connection.target().patience * 3 + gap || m_storing) {
        return;
    }
    const Failure failure = protocolError("The agent is there, but no longer reports.");
    if (isDetached()) {
        loseLink(failure);
        m_connection.reopen();
    } else {
        breakOff(RunState::Failed, failure);
        m_connection.close();
    }
}

void RunController::enter(Phase phase) {
    m_phase = phase;
    if (phase >= Phase::Saving) {
        m_watchdog.stop();
        m_flushTimer.stop();
        m_retryTimer.stop();
        m_traffic.clear();
        if (m_pair) {
            m_pair->close();
        }
    }
    emit changed();
    if (phase == Phase::Ended) {
        emit ended();
    }
}

void RunController::stop() {
    const bool takingUp = m_request.plan.test.empty(); // it is stopped once it is reached
    if (m_phase <= Phase::Connecting && !takingUp) {
        const bool connecting = m_phase == Phase::Connecting;
        enter(Phase::Ended);
        if (connecting) {
            m_connection.close();
        }
    } else if (m_phase <= Phase::Measuring && !m_sinceStop.isValid()) {
        m_sinceStop.start();
        if (m_pair) {
            m_pair->stop();
        } else if (!m_away && !takingUp) {
            m_connection.send(Stop{});
        }
    } else if (m_phase <= Phase::Measuring && m_sinceStop.hasExpired(2000)) { // not a double click
        m_connection.close();
    }
}

void RunController::switchLoad(const LoadPlan& load, bool on) {
    if (m_phase <= Phase::Connecting) {
        std::erase_if(m_request.plan.loads, [&](const auto& old) { return old.name == load.name; });
        if (on) {
            m_request.plan.loads.push_back(load);
        }
    } else if (m_pair && m_phase == Phase::Starting) {
        throw usageFailure("no-run", "The peer is not ready yet.",
                           "Switch the load once the run has begun.");
    } else if (isReconnecting()) {
        throw targetFailure("unreachable", "The target is out of reach for now.",
                            "Switch the load once it is back.");
    } else if (m_phase <= Phase::Measuring) {
        if (const auto reason = whyNotDetached({{"", {}, {load}}, {}, ""}, m_connection.target());
            reason && on && isDetached()) {
            throw Failure(*reason);
        }
        m_loadRequests[m_connection.send(SwitchLoad{routed(load, m_connection.target()), on})] =
            load.name;
        if (on && load.name == "network") {
            m_trafficAsked.push_back(load);
        }
    }
}

void RunController::mark(const std::string& text) {
    steer(Mark{printable(trimmed(text), 200)});
}

void RunController::steer(Request::Body request) {
    if (m_phase == Phase::Measuring && !m_away) {
        m_loadRequests[m_connection.send(std::move(request))] = "";
    }
}

void RunController::followTraffic(const Event& event) {
    if (event.subject != "network") {
        return;
    }
    if (event.kind == "load-on" && !m_trafficAsked.empty()) {
        m_traffic.emplace_back(m_connection.target(), m_trafficAsked.front(), event.settings);
        m_trafficAsked.pop_front();
    } else if (event.kind == "load-off" || (event.kind == "load-died" && m_traffic.size() == 1)) {
        m_traffic.clear();
    }
}

void RunController::followConnection() {
    const auto state = m_connection.state();
    if (m_phase == Phase::Preparing || m_phase >= Phase::Saving ||
        state == Connection::State::Connecting) {
        return;
    }
    if (state != Connection::State::Ready) {
        const Failure failure = m_connection.failure().value_or(
            brokenFailure("disconnected", "The target was disconnected.", ""));
        isDetached() && m_phase > Phase::Connecting ? loseLink(failure)
                                                    : breakOff(RunState::Interrupted, failure);
    } else if (m_adopting && m_phase == Phase::Connecting) {
        m_away = true;
        enter(Phase::Starting);
        attachIfReady();
    } else if (m_phase > Phase::Connecting) {
        attachIfReady();
    } else {
        try {
            sendStart();
        } catch (const Failure& failure) {
            breakOff(RunState::Failed, failure);
        }
    }
}

void RunController::sendStart() {
    RunPlan plan = m_request.plan;
    m_ticket.givenAnEnd = isDetached() && !hasEnd(plan);
    if (m_ticket.givenAnEnd) {
        plan.settings.values["duration"] = Nanoseconds(detachedLength);
    }
    m_ticket.startedAt = timeNow();
    for (LoadPlan& load : plan.loads) {
        if (load.name == "network") {
            m_trafficAsked.push_back(std::exchange(load, routed(load, m_connection.target())));
        }
    }
    m_survey.emplace(m_connection, m_library, m_request.plan);
    if (isPaired(plan.settings)) {
        m_pair.emplace(m_connection, m_library, Start{plan, m_ticket},
                       [this](const AgentMessage& message) { receive(message); });
        m_startRequestId = RunPair::startId;
    } else {
        m_startRequestId = m_connection.send(Start{plan, m_ticket});
    }
    m_watchdog.start();
    enter(Phase::Starting);
}

void RunController::receive(const AgentMessage& message) {
    if (m_phase != Phase::Starting && m_phase != Phase::Measuring) {
        return;
    }
    try {
        if (const auto* reply = std::get_if<Reply>(&message)) {
            takeReply(*reply);
        } else if (const auto* update = std::get_if<Update>(&message);
                   update != nullptr && m_run && !m_away) {
            m_replay ? takeReplayed(*update) : takeUpdate(*update);
        } else if (const auto* lost = std::get_if<RunLost>(&message)) {
            takeLoss(*lost);
        }
    } catch (const Failure& failure) {
        isDetached() ? leaveFor(failure) : breakOff(RunState::Failed, failure);
        m_connection.close(); // which ends an attached run on the target
    }
}

void RunController::takeLoss(const RunLost& lost) {
    if (lost.uuid != (isDetached() ? m_ticket.uuid : "")) { // the one before
        return;
    }
    const Failure died = supervisorDied(lost);
    if (lost.takenOver) {
        leaveFor(targetFailure("taken-over", "Another desktop has attached to the run.",
                               "Attach again to take it back."));
    } else if (isDetached()) { // its record will tell
        loseLink(died);
    } else {
        breakOff(RunState::Interrupted, died);
    }
}

void RunController::takeReply(const Reply& reply) {
    if (m_attachRequestId != 0 && reply.id == m_attachRequestId) {
        takeAttachReply(reply);
    } else if (m_startRequestId != 0 && reply.id == m_startRequestId && !m_run) {
        if (reply.setup) {
            m_ticket.startedAt = timeNow();
            begin(*reply.setup, m_connection.facts());
        } else if (reply.failure && reply.failure->id == "cancelled" && isStopping()) {
            enter(Phase::Ended);
        } else {
            breakOff(RunState::Failed,
                     reply.failure.value_or(protocolError("The agent did not describe the run.")));
        }
    } else if (const auto load = m_loadRequests.extract(reply.id); load && reply.failure) {
        if (load.mapped() == "network" && !m_trafficAsked.empty()) {
            m_trafficAsked.pop_back();
        }
        emit loadRefused(load.mapped(), *reply.failure);
    }
}

void RunController::takeUpdate(const Update& update) {
    if (!m_run->apply(update)) {
        return;
    }
    m_unstored.emplace_back(update).frames.clear();
    emit updated(update);
    m_quietTicks = 0;
    for (const Event& event : update.events) {
        followTraffic(event);
    }
    if (m_storageFailure) { // it will never be stored, and the agent must get to its ending
        m_connection.send(Heartbeat{m_run->cursor});
    }
    if (update.ending) {
        m_failure = update.ending->failure;
        enter(Phase::Saving);
        flush();
    } else {
        emit changed();
    }
}

void RunController::begin(const RunSetup& setup, const Facts& facts) {
    m_run = std::make_shared<Run>();
    Run& run = *m_run;
    run.uuid = m_ticket.uuid;
    run.name = m_request.name;
    run.startedAt = m_ticket.startedAt;
    run.target = m_connection.target().name;
    run.facts = facts;
    run.peer = m_pair ? std::optional(m_pair->peer()) : std::nullopt;
    run.plan = m_request.plan;
    run.deadline = m_request.deadline;
    run.takeSetup(setup);
    if (isDetached()) {
        noteDetaching(run);
    }
    m_storing = true;
    m_library.ask(
        this, [run](Store& store) { return store.createRun(run); },
        [this](std::int64_t id) {
            m_run->id = id;
            if (m_survey) {
                m_survey->record(m_run);
            }
            m_storing = false;
            m_leaving ? leave() : flush();
            attachIfReady();
        },
        [this](const Failure& failure) { loseStorage(failure); });
    m_flushTimer.start();
    enter(Phase::Measuring);
}

void RunController::breakOff(RunState state, const Failure& failure) {
    if (m_phase >= Phase::Saving) {
        return;
    }
    m_failure = failure;
    if (!m_run) {
        enter(Phase::Ended);
        return;
    }
    m_run->state = state;
    m_run->failure = failure;
    enter(Phase::Saving);
    flush();
}

void RunController::conclude() {
    const auto end = [this] { enter(Phase::Ended); };
    if (!isDetached() || m_connection.state() != Connection::State::Ready) {
        return m_survey ? m_survey->conclude(m_run, end) : end();
    }
    // Any answer shows that the agent has heard of the storing, and erases its record.
    callAgent(
        m_connection, this, Probe{m_connection.target().patience},
        [this, end](const Reply& /*reply*/) { m_survey ? m_survey->conclude(m_run, end) : end(); },
        [end](const Failure& /*theRunIsWhole*/) { end(); });
}

} // namespace latlab
