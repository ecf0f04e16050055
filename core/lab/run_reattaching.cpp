// The part of the run's controller that leaves a detached run, and gets back to it.
#include "agent/protocol/catalog.h"
#include "agent/protocol/wire.h"
#include "core/lab/detaching.h"
#include "core/lab/run_controller.h"

#include "core/lab/run_labels.h"
#include <QDateTime>

namespace latlab {

void RunController::noteDetaching(Run& run) const {
    run.detached = {m_connection.target(), m_ticket.folder};
    if (!hasEnd(run.plan)) {
        run.plan.settings.values["duration"] = Nanoseconds(detachedLength);
        run.warnings.push_back(
            {"given-an-end", "A detached run always has an end, so this one stops after " +
                                 exactTime(detachedLength) + ". Give a duration for another."});
    }
    if (const auto warning = logoutWarning(run.facts)) {
        run.warnings.push_back(*warning);
    }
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
    m_away = true;
    if (m_leaving) {
        return leave();
    }
    m_connection.open();
    m_flushTimer.start();
    enter(Phase::Measuring);
    attachIfReady();
}

void RunController::loseLink(const Failure& failure) {
    using namespace std::chrono_literals;
    m_away = true;
    m_attachRequestId = 0;
    m_replay.reset();
    m_watchdog.stop();
    m_linkFailure = failure;
    // A link that breaks while it is being made can look like almost any refusal.
    if (m_connection.state() == Connection::State::Closed ||
        (m_connection.failure() && m_connection.wasDeclined()) ||
        failure.kind == Failure::Kind::Usage || failure.id == "host-key-revoked") {
        return leaveFor(failure);
    }
    const auto longest = failure.id == "login-failed" ? 60s : 5s; // servers ban the insistent
    m_retryTimer.start(
        std::min<std::chrono::milliseconds>(100ms * (1 << std::min(m_tries++, 10)), longest));
    emit changed();
}

/// The agent is asked for what follows the stored cursor, so all that has come is stored first.
void RunController::attachIfReady() {
    if (!isReconnecting() || m_attachRequestId != 0 || m_retryTimer.isActive() || m_storing ||
        m_connection.state() != Connection::State::Ready) {
        return;
    }
    if (!m_unstored.empty()) {
        return flush();
    }
    m_attachRequestId = m_connection.send(
        Attach{m_ticket.uuid, m_ticket.folder, m_run ? m_run->cursor : 0, m_reader});
    m_quietTicks = 0;
    m_watchdog.start();
}

void RunController::takeAttachReply(const Reply& reply) {
    if (!reply.start) {
        Failure failure =
            reply.failure.value_or(protocolError("The agent did not describe the run."));
        if (failure.id == "no-record") {
            failure = m_run ? whyRecordIsGone(*m_run, m_connection.target(), m_connection.facts())
                      : m_adopting ? failure
                                   : m_linkFailure.value_or(failure); // it never began
        }
        const bool isOver = failure.kind == Failure::Kind::Broken && failure.id != "protocol-error";
        return isOver ? breakOff(RunState::Interrupted, failure) : leaveFor(failure);
    }
    m_attachRequestId = 0;
    m_tries = 0;
    m_away = false;
    m_linkFailure.reset();
    if (m_adopting && !m_run) {
        const auto& [plan, ticket, pairing] = *reply.start;
        m_request = {plan, ticket.deadline, checkedName(ticket.name), true, m_ticket.folder};
        m_request.plan.settings = completeSettings(findTest(plan.test), plan.settings);
        if (ticket.givenAnEnd) {
            m_request.plan.settings.values["duration"] = Nanoseconds(0);
        }
        m_ticket.startedAt =
            QDateTime::fromString(QString::fromStdString(ticket.startedAt), Qt::ISODateWithMs)
                .toUTC()
                .toString(Qt::ISODateWithMs)
                .toStdString();
    }
    if (!m_run) {
        begin(*reply.setup, *reply.facts);
    } else if (reply.cursor != m_run->cursor) {
        m_replay.emplace();
    }
    if (m_sinceStop.isValid()) {
        m_connection.send(Stop{});
    }
    emit changed();
}

void RunController::takeReplayed(const Update& update) {
    if (update.from != (m_replay->empty() ? 0 : m_replay->back().to) ||
        m_replay->size() > maxNotes) {
        throw protocolError("The agent sent an update that does not follow on from the last.");
    }
    m_replay->push_back(update);
    m_quietTicks = 0;
    if (update.to < m_run->cursor) { // the agent keeps it, and this only asks for more
        m_connection.send(Heartbeat{update.to});
        return;
    }
    const std::vector<Update> whole = *std::exchange(m_replay, std::nullopt);
    m_run->startOver(whole);
    m_replacing = true;
    for (const Update& part : whole) {
        takeUpdate(part);
    }
}

void RunController::leave() {
    m_leaving = true;
    if ((m_run && m_run->id > 0) || (!m_run && (m_adopting || m_away))) {
        leaveFor(m_run ? std::nullopt : m_linkFailure);
    }
}

void RunController::leaveFor(const std::optional<Failure>& failure) {
    if (m_phase >= Phase::Saving) {
        return;
    }
    m_leaving = true;
    m_failure = failure;
    enter(m_run ? Phase::Saving : Phase::Ended);
    flush();
}

void RunController::letGo() {
    m_storing = true;
    const auto end = [this] {
        m_connection.close(); // or the agent would go on reporting to it
        enter(Phase::Ended);
    };
    m_library.ask(
        this, [id = m_run->id](Store& store) { store.leaveRun(id); }, end,
        [end](const Failure& /*alreadyReported*/) { end(); });
}

} // namespace latlab
