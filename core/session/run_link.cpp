#include "core/session/run_link.h"

#include "core/util/log.h"

#include <QUuid>

namespace latlab {
namespace {

using namespace std::chrono_literals;

constexpr auto watchdogTick = 500ms;

} // namespace

RunLink::RunLink(Connection& connection, Listener listener)
    : m_connection(connection), m_listener(std::move(listener)),
      m_reader(QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString()) {
    m_watchdog.setInterval(watchdogTick);
    connect(&m_watchdog, &QTimer::timeout, this, &RunLink::tick);
    m_retryTimer.setSingleShot(true);
    connect(&m_retryTimer, &QTimer::timeout, this, [this] {
        m_connection.open();
        m_listener.retrying();
    });
}

void RunLink::startWatchdog() {
    m_quietTicks = 0;
    m_watchdog.start();
}

void RunLink::stop() {
    m_watchdog.stop();
    m_retryTimer.stop();
}

/// Ticks are counted, not time, so that a suspend of this computer is not blamed on the agent.
void RunLink::tick() {
    if (const auto allowed = m_listener.allowedSilence();
        allowed && ++m_quietTicks * watchdogTick > *allowed) {
        m_listener.silent();
    }
}

bool RunLink::retryAfter(const Failure& failure) {
    m_lost = true;
    m_attachId = 0;
    m_replay.reset();
    m_watchdog.stop();
    m_failure = failure;
    // A link that breaks while it is being made can look like almost any refusal.
    if (m_connection.state() == Connection::State::Closed ||
        (m_connection.failure() && m_connection.wasDeclined()) ||
        failure.kind == Failure::Kind::Usage || failure.id == "host-key-revoked") {
        return false;
    }
    const auto longest = failure.id == "login-failed" ? 60s : 5s; // servers ban frequent failures
    const auto wait =
        std::min<std::chrono::milliseconds>(100ms * (1 << std::min(m_tries++, 10)), longest);
    logInfo(runLog, "The link is lost (" + failure.id + "). Next try in " + exactTime(wait));
    m_retryTimer.start(wait);
    return true;
}

bool RunLink::canAttach() const {
    return m_lost && m_attachId == 0 && !m_retryTimer.isActive() &&
           m_connection.state() == Connection::State::Ready;
}

void RunLink::attach(const RunTicket& ticket, std::int64_t cursor) {
    m_attachId = m_connection.send(Attach{ticket.uuid, ticket.folder, cursor, m_reader});
    startWatchdog();
}

void RunLink::noteAttached() {
    m_attachId = 0;
    m_tries = 0;
    m_lost = false;
    m_failure.reset();
}

std::vector<Update> RunLink::collectReplay(const Update& update, std::int64_t cursor) {
    if (update.from != (m_replay->empty() ? 0 : m_replay->back().to) ||
        m_replay->size() > maxNotes) {
        throw protocolError(
            "The agent sent an update that does not continue from the previous one.");
    }
    m_replay->push_back(update);
    resetWatchdog();
    if (update.to < cursor) { // the agent keeps the update, and this only asks for more
        m_connection.send(Heartbeat{update.to});
        return {};
    }
    return *std::exchange(m_replay, std::nullopt);
}

} // namespace latlab
