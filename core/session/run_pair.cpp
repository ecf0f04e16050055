#include "core/session/run_pair.h"

#include "agent/common/catalog/pair_settings.h"
#include "core/session/pairing.h"
#include "core/store/target_store.h"
#include "core/util/background.h"

#include <QRandomGenerator>
#include <QTimer>

namespace latlab {

RunPair::RunPair(Connection& target, DatabaseThread& database, Start start,
                 std::function<void(const AgentMessage&)> deliver)
    : m_start(std::move(start)), m_deliver(std::move(deliver)),
      m_peerLeads(peerTimes(m_start.plan.settings)), m_target{&target},
      m_token(static_cast<std::int64_t>(QRandomGenerator::system()->generate64() >> 11U)) {
    database.ask(
        this,
        [own = target.target(), name = m_start.plan.settings.get(key::peer)](TargetStore store) {
            return peerOf(own, name, store.targets());
        },
        [this](const Target& peer) { reachPeer(peer); },
        [this](const Failure& failure) {
            noteEnding(nullptr, {RunState::Failed, failure});
        });
}

Run::Peer RunPair::peer() const {
    return {m_peerConnection->target().name, m_peerConnection->facts()};
}

void RunPair::reachPeer(const Target& peer) {
    if (m_ending || m_closed) {
        return;
    }
    m_peerConnection = std::make_unique<Connection>(peer);
    m_peer.connection = m_peerConnection.get();
    m_target.connection->askFor(*m_peer.connection);
    connect(m_peer.connection, &Connection::changed, this, &RunPair::followPeer);
    connect(m_peer.connection, &Connection::received, this,
            [this](const AgentMessage& message) { hearFrom(m_peer, message); });
    m_peer.connection->open();
}

void RunPair::followPeer() {
    if (const auto& failure = m_peer.connection->failure(); failure && !m_peer.isOver) {
        m_peer.isOver = true;
        noteEnding(&m_peer, {RunState::Interrupted, m_begun ? *failure : outsideRun(*failure)});
    } else if (m_peer.connection->state() == Connection::State::Ready && !m_address) {
        m_address.emplace();
        inBackground(
            this,
            [settings = m_start.plan.settings, target = m_target.connection->target(),
             peer = m_peer.connection->target()] { return meetingAddress(settings, target, peer); },
            [this](const std::string& address) {
                m_address = address;
                startEnd(m_target);
            },
            [this](const Failure& failure) {
                noteEnding(nullptr, {RunState::Failed, failure});
            });
    }
}

void RunPair::startEnd(End& end) {
    if (m_ending || m_closed) {
        return;
    }
    const Settings& settings = m_start.plan.settings;
    const bool isPeer = &end == &m_peer;
    const std::int64_t port =
        isPeer ? m_target.setup->effective.valueOr(key::port, 0) : settings.get(key::port);
    const Pairing pairing{
        isPeer, m_token,
        isPeer || settings.get(key::listen).empty() ? *m_address : settings.get(key::listen),
        static_cast<int>(std::clamp<std::int64_t>(port, 0, 65535)),
        isPeer && isOneMachine(m_target.connection->facts(), m_peer.connection->facts())};
    end.startRequest =
        end.connection->send(Start{planOfEnd(m_start.plan, isPeer), m_start.ticket, pairing});
}

void RunPair::hear(const AgentMessage& message) {
    hearFrom(m_target, message);
}

void RunPair::hearFrom(End& end, const AgentMessage& message) {
    const auto* reply = std::get_if<Reply>(&message);
    const auto* lost = std::get_if<RunLost>(&message);
    if (reply != nullptr && end.isBusy() && !end.setup && reply->id == end.startRequest) {
        takeStartReply(end, *reply);
    } else if (reply != nullptr && &end == &m_target) {
        m_deliver(message);
    } else if (lost != nullptr && lost->uuid.empty() && end.isBusy()) {
        end.isOver = true;
        noteEnding(&end, {RunState::Interrupted, supervisorDied(*lost)});
    } else if (const auto* update = std::get_if<Update>(&message);
               update != nullptr && end.isBusy() && end.setup) {
        takeUpdate(end, *update);
    }
}

void RunPair::takeStartReply(End& end, const Reply& reply) {
    if (!reply.setup) {
        end.isOver = true;
        return noteEnding(&end, {RunState::Failed, reply.failure.value_or(protocolError(
                                                       "The agent did not describe the run."))});
    }
    end.setup = reply.setup;
    end.sinceStart.start();
    if (m_ending) {
        return wrapUp();
    }
    if (&end == &m_target) {
        return startEnd(m_peer);
    }
    m_begun = true;
    m_deliver(
        Reply{.id = startId,
              .setup = jointSetup(m_start.plan.settings, *m_address, *m_target.setup, *m_peer.setup,
                                  m_target.connection->facts(), m_peer.connection->facts())});
    for (Update& update : std::exchange(m_early, {})) {
        pass(std::move(update));
    }
}

void RunPair::takeUpdate(End& end, Update update) {
    end.connection->send(Heartbeat{update.to}); // safe: the run cannot be detached
    const auto ending = std::exchange(update.ending, std::nullopt);
    if (&end == &m_peer) { // its kernel's messages would look like the target's
        std::erase_if(update.events,
                      [](const Event& event) { return event.kind == Event::Kind::Kernel; });
        update.readings.clear();
    }
    if (&end != &lead()) {
        std::ranges::copy(update.events, std::back_inserter(m_aside.events));
        std::ranges::copy(update.readings, std::back_inserter(m_aside.readings));
        std::ranges::copy(update.warnings, std::back_inserter(m_aside.warnings));
        m_aside.metrics = update.metrics;
    } else if (m_begun) {
        pass(std::move(update));
    } else {
        m_early.push_back(std::move(update));
    }
    if (ending) {
        end.isOver = true;
        noteEnding(&end, *ending);
    }
}

void RunPair::pass(Update update) {
    m_last = update;
    const std::int64_t aheadNs =
        other().sinceStart.nsecsElapsed() - lead().sinceStart.nsecsElapsed();
    foldIn(update, std::exchange(m_aside, {.metrics = m_aside.metrics}), aheadNs);
    m_deliver(update);
}

void RunPair::stop() {
    if (m_begun) { // the lead knows best whether it had finished already
        lead().toldToStop = true;
        lead().connection->send(Stop{});
    } else {
        QTimer::singleShot(0, this, [this] { noteEnding(nullptr, {RunState::Stopped}); });
    }
}

void RunPair::close() {
    m_closed = true;
    m_target.isOver = m_peer.isOver = true;
    if (m_peerConnection) {
        m_peerConnection->close();
    }
}

/// The first failure counts, or else the first ending.
void RunPair::noteEnding(const End* end, Ending ending) {
    if (ending.failure && end == &m_peer) {
        ending.failure = onPeer(*ending.failure, m_peer.connection->target());
    }
    if (!m_ending || (!m_ending->failure && ending.failure)) {
        m_ending = std::move(ending);
    }
    wrapUp();
}

/// The lead stops first, so that the other's stopping is never measured.
void RunPair::wrapUp() {
    for (End* end : {&lead(), &other()}) {
        if (end->isBusy()) {
            if (end->setup && !std::exchange(end->toldToStop, true)) {
                end->connection->send(Stop{});
            }
            return;
        }
    }
    if (m_closed) {
        return;
    }
    close();
    if (!m_begun) {
        return m_deliver(Reply{startId, m_ending->failure.value_or(targetFailure(
                                            "cancelled", "Stopped before the run began.", ""))});
    }
    Update last{.from = m_last.to,
                .to = m_last.to + 1,
                .startNs = m_last.endNs,
                .endNs = m_last.endNs,
                .metrics = m_last.metrics,
                .ending = m_ending};
    last.slices.resize(lead().setup->series.size());
    pass(std::move(last));
}

} // namespace latlab
