#include "core/session/run_controller.h"

#include "agent/common/catalog/keep_samples.h"
#include "agent/common/util/text.h"
#include "core/session/detaching.h"
#include "core/store/detached_run_store.h"
#include "core/store/run_writer.h"
#include "core/store/sample_store.h"
#include "core/util/log.h"

#include <QDateTime>
#include <QSysInfo>
#include <QUuid>

namespace latlab {

namespace {

std::string newUuid() {
    return QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
}

std::string isoText(const QDateTime& time) {
    return time.toUTC().toString(Qt::ISODateWithMs).toStdString();
}

std::string whoWeAre() {
    const QString user = qEnvironmentVariable("USER");
    return ((user.isEmpty() ? "" : user + '@') + QSysInfo::machineHostName()).toStdString();
}

} // namespace

RunController::RunController(Connection& connection, DatabaseThread& database, RunRequest request,
                             RunTicket ticket)
    : m_connection(connection), m_database(database), m_request(std::move(request)),
      m_ticket(std::move(ticket)),
      m_link(connection, {[this] { return allowedSilence(); }, [this] { handleSilence(); },
                          [this] { attachIfReady(); }}),
      m_saver(database, {[this](std::int64_t cursor) { acknowledge(cursor); },
                         [this](const Failure& failure) { handleSaveFailure(failure); },
                         [this] { closeRecord(); }}) {
    connect(&m_connection, &Connection::changed, this, &RunController::followConnection);
    connect(&m_connection, &Connection::received, this, [this](const AgentMessage& message) {
        m_pair ? m_pair->hear(message) : receive(message);
    });
}

RunController::RunController(Connection& connection, DatabaseThread& database,
                             const RunRequest& request)
    : RunController(connection, database, request,
                    {newUuid(), request.name, whoWeAre(), "", request.deadline, request.detached,
                     request.recordFolder}) {
    logInfo(runLog, "Preparing the " + request.plan.test + " test");
    // Detect an unusable database before the target is disturbed.
    m_database.ask(
        this,
        [](Database& database) {
            database.requireWritable();
            return SampleStore(database).roomBytes();
        },
        [this](double roomBytes) {
            m_roomBytes = roomBytes;
            connectToTarget();
        },
        [this](const Failure& failure) { abort(RunState::Failed, failure); });
}

RunController::RunController(Connection& connection, DatabaseThread& database, std::int64_t id,
                             RunTicket ticket)
    : RunController(connection, database, RunRequest(), std::move(ticket)) {
    m_adopting = id == 0;
    m_ticket.detached = true;
    m_database.ask(
        this,
        [id](Database& database) {
            database.requireWritable();
            return id == 0 ? Run() : DetachedRunStore(database).takeUpRun(id);
        },
        [this](Run run) { m_adopting ? connectToTarget() : resume(std::move(run)); },
        [this](const Failure& failure) { abort(RunState::Failed, failure); });
}

void RunController::connectToTarget() {
    if (m_phase != Phase::Preparing) {
        return;
    }
    if (const auto reason =
            m_request.detached ? whyNotDetached(m_request, m_connection.target()) : std::nullopt) {
        return abort(RunState::Failed, *reason);
    }
    m_connection.open();
    enter(Phase::Connecting);
    followConnection();
}

void RunController::enter(Phase phase) {
    m_phase = phase;
    logInfo(runLog, nameIn(std::array{"Preparing", "Connecting", "Starting", "Measuring", "Saving",
                                      "Ended"},
                           phase) +
                        (m_failure ? " after the failure " + m_failure->id : ""));
    if (phase >= Phase::Saving) {
        m_link.stop();
        m_traffic.stop();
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
    const bool takingUp = m_request.plan.test.empty(); // such a run stops once it is reached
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
        } else if (!m_link.isLost() && !takingUp) {
            m_connection.send(Stop{});
        }
    } else if (m_phase <= Phase::Measuring &&
               m_sinceStop.hasExpired(2000)) { // a double click must not do this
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
        throw targetFailure("unreachable", "The target is currently unreachable.",
                            "Switch the load once it is back.");
    } else if (m_phase <= Phase::Measuring) {
        if (const auto reason = whyNotDetached({{"", {}, {load}}, {}, ""}, m_connection.target());
            reason && on && isDetached()) {
            throw Failure(*reason);
        }
        const Target& target = m_connection.target();
        m_loadRequests[m_connection.send(SwitchLoad{
            on ? m_traffic.request(load, target) : routed(load, target), on})] = load.name;
    }
}

void RunController::mark(const std::string& text) {
    steer(Mark{printable(trimmed(text), 200)});
}

void RunController::steer(Request::Body request) {
    if (m_phase == Phase::Measuring && !m_link.isLost()) {
        m_loadRequests[m_connection.send(std::move(request))] = "";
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
        isDetached() && m_phase > Phase::Connecting ? handleLinkLoss(failure)
                                                    : abort(RunState::Interrupted, failure);
    } else if (m_adopting && m_phase == Phase::Connecting) {
        m_link.beginUnattached();
        enter(Phase::Starting);
        attachIfReady();
    } else if (m_phase > Phase::Connecting) {
        attachIfReady();
    } else {
        try {
            sendStart();
        } catch (const Failure& failure) {
            abort(RunState::Failed, failure);
        }
    }
}

void RunController::sendStart() {
    RunPlan plan = m_request.plan;
    m_ticket.givenAnEnd = isDetached() && !hasEnd(plan);
    if (m_ticket.givenAnEnd) {
        plan.settings.set(key::duration, Nanoseconds(detachedLength));
    }
    requireSampleRoom(plan, m_connection.facts(), m_roomBytes, "on the disk of the database");
    m_ticket.startedAt = isoText(QDateTime::currentDateTimeUtc());
    for (LoadPlan& load : plan.loads) {
        load = m_traffic.request(load, m_connection.target());
    }
    m_survey.emplace(m_connection, m_database, m_request.plan);
    if (plan.traits().needsPeer) {
        m_pair.emplace(m_connection, m_database, Start{plan, m_ticket},
                       [this](const AgentMessage& message) { receive(message); });
        m_startRequestId = RunPair::startId;
    } else {
        m_startRequestId = m_connection.send(Start{plan, m_ticket, {}, m_request.executable});
    }
    m_link.startWatchdog();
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
                   update != nullptr && m_run && !m_link.isLost()) {
            m_link.isReplaying() ? takeReplayed(*update) : takeUpdate(*update);
        } else if (const auto* lost = std::get_if<RunLost>(&message)) {
            takeLoss(*lost);
        }
    } catch (const Failure& failure) {
        isDetached() ? stopFollowing(failure) : abort(RunState::Failed, failure);
        m_connection.close(); // which ends an attached run on the target
    }
}

void RunController::takeLoss(const RunLost& lost) {
    if (lost.uuid !=
        (isDetached() ? m_ticket.uuid : "")) { // it is about an earlier run on this connection
        return;
    }
    const Failure died = supervisorDied(lost);
    if (lost.takenOver) {
        stopFollowing(targetFailure("taken-over", "Another desktop has attached to the run.",
                                    "Attach again to take it back."));
    } else if (isDetached()) { // the run's record on the target shows how it ended
        handleLinkLoss(died);
    } else {
        abort(RunState::Interrupted, died);
    }
}

void RunController::takeReply(const Reply& reply) {
    if (m_link.awaits(reply)) {
        takeAttachReply(reply);
    } else if (m_startRequestId != 0 && reply.id == m_startRequestId && !m_run) {
        if (reply.setup) {
            m_ticket.startedAt = isoText(QDateTime::currentDateTimeUtc());
            begin(*reply.setup, m_connection.facts());
        } else if (reply.failure && reply.failure->id == "cancelled" && isStopping()) {
            enter(Phase::Ended);
        } else {
            abort(RunState::Failed,
                  reply.failure.value_or(protocolError("The agent did not describe the run.")));
        }
    } else if (const auto load = m_loadRequests.extract(reply.id); load && reply.failure) {
        m_traffic.noteRefusal(load.mapped());
        emit loadRefused(load.mapped(), *reply.failure);
    }
}

void RunController::takeUpdate(const Update& update) {
    if (!m_run->apply(update)) {
        return;
    }
    m_saver.add(update);
    emit updated(update);
    m_link.resetWatchdog();
    for (const Event& event : update.events) {
        m_traffic.follow(event, m_connection.target());
    }
    if (m_saver.failure()) { // this is never stored, but the agent must be able to finish
        m_connection.send(Heartbeat{m_run->cursor});
    }
    if (update.ending) {
        saveAndEnd(update.ending->failure);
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
        markDetached(run, m_connection.target(), m_ticket.folder);
    }
    m_saver.create(m_run, [this] {
        if (m_survey) {
            m_survey->record(m_run);
        }
        m_detaching ? detach() : m_saver.flush();
        attachIfReady();
        emit changed(); // it has an id now, and a silent run sends no update
    });
    enter(Phase::Measuring);
}

void RunController::resume(Run run) {
    m_run = std::make_shared<Run>(std::move(run));
    m_request = {m_run->plan, m_run->deadline, m_run->name, true,
                 m_run->detached ? m_run->detached->folder : ""};
    if (m_run->state != RunState::Running) {
        m_failure = m_run->failure;
        return enter(Phase::Ended);
    }
    m_ticket.uuid = m_run->uuid;
    m_ticket.folder = m_request.recordFolder;
    m_link.beginUnattached();
    m_saver.resume(m_run);
    if (m_detaching) {
        return detach();
    }
    m_connection.open();
    enter(Phase::Measuring);
    attachIfReady();
}

std::optional<Nanoseconds> RunController::allowedSilence() const {
    // Over a console, one message can take long, and a silent run sends none. The link has its own
    // watch.
    if ((m_pair && m_pair->isReachingPeer()) || m_connection.target().isConsole()) {
        return std::nullopt;
    }
    // The agent waits for its updates to be stored before it sends many more.
    return m_saver.isWriting() ? Nanoseconds::max()
                               : m_connection.target().timeout * 3 +
                                     Nanoseconds(reportGapNs(m_run ? m_run->elapsedNs : 0));
}

void RunController::handleSilence() {
    const Failure failure = protocolError("The agent is there, but no longer reports.");
    if (isDetached()) {
        handleLinkLoss(failure);
        m_connection.reopen();
    } else {
        abort(RunState::Failed, failure);
        m_connection.close();
    }
}

void RunController::handleLinkLoss(const Failure& failure) {
    m_link.retryAfter(failure) ? emit changed() : stopFollowing(failure);
}

/// The agent is asked for what follows the stored cursor, so all received updates are stored first.
void RunController::attachIfReady() {
    if (m_phase <= Phase::Measuring && m_link.canAttach() && !m_saver.isWriting()) {
        m_saver.hasUnsaved() ? m_saver.flush() : m_link.attach(m_ticket, m_run ? m_run->cursor : 0);
    }
}

void RunController::takeAttachReply(const Reply& reply) {
    if (!reply.start) {
        Failure failure =
            reply.failure.value_or(protocolError("The agent did not describe the run."));
        if (failure.id == "no-record") {
            failure = m_run ? whyRecordIsGone(*m_run, m_connection.target(), m_connection.facts())
                      : m_adopting ? failure
                                   : m_link.failure().value_or(failure); // it never began
        }
        const bool isOver = failure.kind == Failure::Kind::Broken && failure.id != "protocol-error";
        return isOver ? abort(RunState::Interrupted, failure) : stopFollowing(failure);
    }
    m_link.noteAttached();
    if (m_adopting && !m_run) {
        m_request = requestBehind(*reply.start, m_ticket.folder);
        m_ticket.startedAt = isoText(QDateTime::fromString(
            QString::fromStdString(reply.start->ticket.startedAt), Qt::ISODateWithMs));
    }
    if (!m_run) {
        begin(*reply.setup, *reply.facts);
    } else if (reply.cursor != m_run->cursor) {
        m_link.expectReplay();
    }
    if (isStopping()) {
        m_connection.send(Stop{});
    }
    emit changed();
}

void RunController::takeReplayed(const Update& update) {
    std::vector<Update> whole = m_link.collectReplay(update, m_run->cursor);
    for (Update& part : whole) { // a replay lacks the older raw samples, so the stored ones stay
        if (part.to <= m_run->cursor) {
            part.samples.clear();
        }
    }
    if (!whole.empty()) {
        m_run->startOver(whole);
        m_saver.replaceAll();
    }
    for (const Update& part : whole) {
        takeUpdate(part);
    }
}

void RunController::acknowledge(std::int64_t cursor) {
    if (!m_link.isLost()) {
        m_connection.send(Heartbeat{cursor});
    }
    attachIfReady();
}

void RunController::handleSaveFailure(const Failure& failure) {
    if (m_adopting && m_run->id == 0) { // the target has the only copy, and must keep it
        m_run.reset();
        m_saver.suspend(failure);
        m_failure = failure;
        enter(Phase::Ended);
        m_connection.close();
    } else if (isDetached() && m_run->id > 0) { // the target keeps what cannot be stored here
        m_saver.discardUnsaved();
        m_run->state = RunState::Running;
        m_detaching = true;
        saveAndEnd(failure);
    } else {
        m_saver.suspend(failure);
        m_connection.send(Heartbeat{m_run->cursor});
        if (!isStopping()) {
            stop();
        }
        m_saver.flush();
    }
}

void RunController::detach() {
    m_detaching = true;
    if ((m_run && m_run->id > 0) || (!m_run && (m_adopting || m_link.isLost()))) {
        stopFollowing(m_run ? std::nullopt : m_link.failure());
    }
}

void RunController::stopFollowing(const std::optional<Failure>& failure) {
    if (m_phase < Phase::Saving) {
        m_detaching = true;
        saveAndEnd(failure);
    }
}

void RunController::saveAndEnd(const std::optional<Failure>& failure) {
    m_failure = failure;
    if (!m_run) {
        return enter(Phase::Ended);
    }
    enter(Phase::Saving);
    m_saver.finish();
}

void RunController::closeRecord() {
    if (m_saver.failure()) {
        m_run->state = RunState::Failed;
        m_run->failure = m_failure = m_saver.failure();
    } else if (m_detaching && m_run->state == RunState::Running) {
        return m_saver.release([this] {
            m_connection.close(); // or the agent would go on reporting to it
            enter(Phase::Ended);
        });
    }
    m_saver.close([this] { surveyAndEnd(); },
                  [this](const Failure& failure) {
                      m_failure = m_failure.value_or(failure);
                      enter(Phase::Ended);
                  });
}

void RunController::abort(RunState state, const Failure& failure) {
    if (m_phase >= Phase::Saving) {
        return;
    }
    if (m_run) {
        m_run->state = state;
        m_run->failure = failure;
    }
    saveAndEnd(failure);
}

void RunController::surveyAndEnd() {
    const auto end = [this] { enter(Phase::Ended); };
    if (!isDetached() || m_connection.state() != Connection::State::Ready) {
        return m_survey ? m_survey->finish(m_run, end) : end();
    }
    // Any answer shows that the agent knows the run is stored, and so erases its record.
    callAgent(
        m_connection, this, Handshake{m_connection.target().timeout},
        [this, end](const Reply& /*reply*/) { m_survey ? m_survey->finish(m_run, end) : end(); },
        [end](const Failure& /*theRunIsWhole*/) { end(); });
}

} // namespace latlab
