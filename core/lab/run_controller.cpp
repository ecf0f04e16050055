#include "core/lab/run_controller.h"

#include "agent/protocol/text.h"
#include "agent/protocol/wire.h"
#include "core/checks/target_facts.h"

#include <QDateTime>
#include <QUuid>

namespace latlab {

using namespace std::chrono_literals;

namespace {

constexpr auto watchdogTick = 500ms;
/// Each try waits 10 s for the database's lock.
constexpr int maxBusyTries = 6;

} // namespace

RunController::RunController(Connection& connection, Library& library, RunRequest request)
    : m_connection(connection), m_library(library), m_request(std::move(request)) {
    connect(&connection, &Connection::changed, this, &RunController::followConnection);
    connect(&connection, &Connection::received, this, &RunController::receive);
    m_flushTimer.setInterval(500ms); // what a crash can lose, with the slice under way
    connect(&m_flushTimer, &QTimer::timeout, this, &RunController::flush);
    m_watchdog.setInterval(watchdogTick);
    connect(&m_watchdog, &QTimer::timeout, this, &RunController::checkOnAgent);
    // Learn of an unusable database before the target is disturbed.
    m_library.ask(
        this, [](Store& store) { store.requireWritable(); },
        [this] {
            if (m_phase == Phase::Preparing) {
                m_connection.open();
                enter(Phase::Connecting);
                followConnection();
            }
        },
        [this](const Failure& failure) { breakOff(RunState::Failed, failure); });
}

/// Ticks are counted, not time, so that our own suspension is not blamed on the agent.
void RunController::checkOnAgent() {
    if (++m_quietTicks * watchdogTick > m_connection.target().patience * 3 && !m_storing) {
        breakOff(RunState::Failed, protocolError("The agent is there, but no longer reports."));
        m_connection.close();
    }
}

void RunController::enter(Phase phase) {
    m_phase = phase;
    if (phase >= Phase::Saving) {
        m_watchdog.stop();
        m_flushTimer.stop();
        m_traffic.clear();
    }
    emit changed();
    if (phase == Phase::Ended) {
        emit ended();
    }
}

void RunController::stop() {
    if (m_phase <= Phase::Connecting) {
        const bool connecting = m_phase == Phase::Connecting;
        enter(Phase::Ended);
        if (connecting) {
            m_connection.close();
        }
    } else if (m_phase <= Phase::Measuring && !m_sinceStop.isValid()) {
        m_sinceStop.start();
        m_connection.send(Stop{});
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
    } else if (m_phase <= Phase::Measuring) {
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
    if (m_phase == Phase::Measuring) {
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
    if (m_phase == Phase::Preparing || state == Connection::State::Connecting) {
        return;
    }
    if (state != Connection::State::Ready) {
        breakOff(RunState::Interrupted, m_connection.failure().value_or(brokenFailure(
                                            "disconnected", "The target was disconnected.", "")));
    } else if (m_phase == Phase::Connecting) {
        try {
            sendStart();
        } catch (const Failure& failure) {
            breakOff(RunState::Failed, failure);
        }
    }
}

void RunController::sendStart() {
    RunPlan plan = m_request.plan;
    for (LoadPlan& load : plan.loads) {
        if (load.name == "network") {
            m_trafficAsked.push_back(std::exchange(load, routed(load, m_connection.target())));
        }
    }
    m_survey.emplace(m_connection, m_library, m_request.plan);
    m_startRequestId = m_connection.send(Start{plan});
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
        } else if (const auto* update = std::get_if<Update>(&message); update != nullptr && m_run) {
            takeUpdate(*update);
        } else if (const auto* lost = std::get_if<RunLost>(&message)) {
            breakOff(
                RunState::Interrupted,
                brokenFailure("agent-died", "The agent's supervisor " + lost->reason + ".",
                              "Look in the target's kernel log (dmesg) for a lack of memory."));
        }
    } catch (const Failure& failure) {
        breakOff(RunState::Failed, failure);
        m_connection.close(); // which ends the run on the target
    }
}

void RunController::takeReply(const Reply& reply) {
    if (reply.id == m_startRequestId && !m_run) {
        if (reply.setup) {
            begin(*reply.setup);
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

void RunController::begin(const RunSetup& setup) {
    m_run = std::make_shared<Run>();
    Run& run = *m_run;
    run.uuid = QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
    run.name = m_request.name;
    run.startedAt = QDateTime::currentDateTimeUtc().toString(Qt::ISODateWithMs).toStdString();
    run.target = m_connection.target().name;
    run.facts = m_connection.facts();
    run.origin = isEmulated(run.facts) ? "emulated" : "measured";
    run.plan = m_request.plan;
    run.deadline = m_request.deadline;
    run.inForce = setup.inForce;
    run.warnings = setup.warnings;
    std::ranges::copy(warningsAbout(run.facts), std::back_inserter(run.warnings));
    for (const SeriesInfo& info : setup.series) {
        // A recording does not know the periods of its tasks.
        run.series.emplace_back(Series{info}).tally.doubts.flags =
            run.plan.test == "wakeup" ? Doubts::MissedPeriods : 0U;
    }
    m_storing = true;
    m_library.ask(
        this, [run](Store& store) { return store.createRun(run); },
        [this](std::int64_t id) {
            m_run->id = id;
            m_survey->record(m_run);
            m_storing = false;
            flush();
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

void RunController::loseStorage(const Failure& failure) {
    m_storageFailure = failure;
    m_storing = false;
    m_connection.send(Heartbeat{m_run->cursor});
    if (!m_sinceStop.isValid()) {
        stop();
    }
    flush();
}

/// One write at a time, so that each knows the outcome of the last.
void RunController::flush() {
    if (m_storing) {
        return;
    }
    if (m_unstored.empty() || m_storageFailure) {
        if (m_phase == Phase::Saving) {
            save();
        }
        return;
    }
    m_storing = true;
    const auto stored = [this, count = std::ssize(m_unstored)](std::int64_t cursor) {
        m_unstored.erase(m_unstored.begin(), m_unstored.begin() + count);
        m_busyTries = 0;
        goOn(cursor);
    };
    const auto failed = [this](const Failure& failure) {
        if (failure.id == "database-busy" && ++m_busyTries < maxBusyTries) {
            goOn(m_run->cursor); // the updates are safe with us until the next try
        } else {
            loseStorage(failure);
        }
    };
    m_library.ask(
        this,
        [id = m_run->id, updates = m_unstored](Store& store) { return store.append(id, updates); },
        stored, failed);
}

void RunController::goOn(std::int64_t cursor) {
    m_connection.send(Heartbeat{cursor});
    m_storing = false;
    if (m_phase == Phase::Saving) {
        flush();
    }
}

void RunController::save() {
    if (m_storageFailure) {
        m_run->state = RunState::Failed;
        m_run->failure = m_failure = m_storageFailure;
    }
    m_storing = true;
    if (m_run->id > 0 && !m_unstored.empty()) { // the trouble may have passed
        m_unstored.back().ending.reset();
        m_library.ask(
            this,
            [id = m_run->id, updates = m_unstored](Store& store) { store.append(id, updates); },
            [] {}, [](const Failure& /*alreadyReported*/) {});
    }
    m_library.ask(
        this,
        [id = m_run->id, state = m_run->state, failure = m_run->failure](Store& store) {
            store.closeRun(id, state, failure);
        },
        [this] { m_survey->conclude(m_run, [this] { enter(Phase::Ended); }); },
        [this](const Failure& failure) {
            if (!m_failure) {
                m_failure = failure;
            }
            enter(Phase::Ended);
        });
}

} // namespace latlab
