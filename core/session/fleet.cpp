#include "core/session/fleet.h"

#include "core/analysis/verdict.h"
#include "core/store/detached_run_store.h"

namespace latlab {

Fleet::Fleet(TargetList& targets, DatabaseThread& database)
    : m_targets(targets), m_database(database) {
    const auto forgetReplaced = [this] {
        std::erase_if(m_watches, [this](const auto& watch) {
            return watch->controller->phase() == RunController::Phase::Ended &&
                   std::ranges::count(m_targets.all(), watch->connection) == 0;
        });
    };
    connect(&targets, &TargetList::changed, this, forgetReplaced, Qt::QueuedConnection);
    connect(&targets.access(), &TargetAccess::released, this, &Fleet::lookForWaiting);
    m_turnTimer.setSingleShot(true);
    connect(&m_turnTimer, &QTimer::timeout, this, &Fleet::startNext);
    lookForWaiting();
}

std::shared_ptr<RunController> Fleet::on(const Connection& connection) const {
    for (const auto& watch : m_watches) {
        if (watch->connection.get() == &connection) {
            return {watch, &*watch->controller}; // which keeps the connection too
        }
    }
    return nullptr;
}

std::shared_ptr<RunController> Fleet::goingOn(const std::string& target) const {
    for (const auto& watch : m_watches) {
        if (watch->connection->target().name == target && isMeasuring(*watch->connection)) {
            return on(*watch->connection);
        }
    }
    return nullptr;
}

bool Fleet::isMeasuring(const Connection& connection) const {
    const auto controller = on(connection);
    return controller && controller->phase() != RunController::Phase::Ended;
}

std::shared_ptr<Fleet::Watch> Fleet::claim(const std::shared_ptr<Connection>& connection) {
    auto watch = std::make_shared<Watch>(connection);
    const auto stopOrDetach = [this, own = watch.get()] {
        m_pendingActions.clear();
        RunController& controller = *own->controller;
        const bool hasBegun = controller.phase() > RunController::Phase::Connecting ||
                              controller.request().plan.test.empty();
        controller.isDetached() && hasBegun ? controller.detach() : controller.stop();
    };
    watch->claim = m_targets.access().claim({connection->target().name},
                                            TargetAccess::Use::Background, stopOrDetach);
    return watch;
}

void Fleet::start(const std::shared_ptr<Connection>& connection, const RunRequest& request) {
    const auto watch = claim(connection);
    watch->hadMissed = false;
    watch->controller.emplace(*connection, m_database, request);
    adopt(watch);
}

void Fleet::startInTurn(const std::shared_ptr<Connection>& connection, const RunRequest& request) {
    const std::string name = connection->target().name;
    m_queue.push_back({connection, request,
                       m_targets.access().claim({name}, TargetAccess::Use::Background,
                                                [this, name] { dequeue(name); })});
    if (!m_turnTimer.isActive()) {
        startNext();
    }
}

void Fleet::startNext() {
    if (!m_queue.empty()) {
        QueuedStart next = std::move(m_queue.front());
        m_queue.pop_front();
        next.claim.reset();
        start(next.connection, next.request);
        m_turnTimer.start(200);
    }
}

void Fleet::dequeue(const std::string& target) {
    m_queue.remove_if(
        [&](const QueuedStart& one) { return one.connection->target().name == target; });
}

void Fleet::adopt(const std::shared_ptr<Watch>& watch) {
    std::erase_if(m_watches, [&](const auto& old) { return old->connection == watch->connection; });
    m_watches.push_back(watch);
    const RunController* controller = &*watch->controller;
    connect(controller, &RunController::changed, this, [this, own = watch.get()] { follow(*own); });
    connect(controller, &RunController::ended, this, [this, own = watch.get()] {
        own->claim.reset();
        emit changed();
    });
    emit changed();
}

void Fleet::follow(Watch& watch) {
    const RunController& controller = *watch.controller;
    if (const auto run = controller.run(); run && !watch.hadMissed.value_or(false)) {
        const bool isNew = watch.hadMissed.has_value(); // do not report a miss stored earlier
        watch.hadMissed = verdictOf(*run) == Verdict::Missed;
        if (isNew && *watch.hadMissed) {
            emit missed(*run);
        }
    }
    if (std::exchange(watch.wasReconnecting, controller.isReconnecting()) !=
        controller.isReconnecting()) {
        emit changed();
    }
}

const Run* Fleet::waitingOn(const std::string& target) const {
    const auto found = std::ranges::find(m_waiting, target, &Run::target);
    return found == m_waiting.end() ? nullptr : &*found;
}

void Fleet::lookForWaiting() {
    const auto take = [this](std::vector<Run> runs) {
        const bool same = std::ranges::equal(runs, m_waiting, {}, &Run::id, &Run::id);
        m_waiting = std::move(runs);
        servePendingActions();
        if (!same) {
            emit changed();
        }
    };
    m_database.ask(
        this, [](DetachedRunStore store) { return store.waitingRuns(); }, take,
        [](const Failure& /*theTargetBookReportsIt*/) {});
}

void Fleet::servePendingActions() {
    for (const Run& run : std::vector(m_waiting)) {
        if (!m_pendingActions.contains(run.id) || m_targets.access().isInUse(run.target)) {
            continue;
        }
        const PendingAction pendingAction = m_pendingActions.extract(run.id).mapped();
        std::erase_if(m_waiting, [&](const Run& other) { return other.id == run.id; });
        if (pendingAction == PendingAction::GiveUp) {
            m_database.ask(
                this, [id = run.id](DetachedRunStore store) { store.giveUpRun(id); },
                [this] { emit changed(); },
                [this](const Failure& failure) { emit failed(failure); });
            continue;
        }
        const auto watch = claim(m_targets.admit(run.detached->target));
        watch->controller.emplace(*watch->connection, m_database, run.id);
        if (pendingAction == PendingAction::Stop) {
            watch->controller->stop();
        }
        adopt(watch);
    }
}

void Fleet::requestAction(const std::string& target, PendingAction pendingAction) {
    for (const Run& run : m_waiting) {
        if (run.target == target) {
            m_pendingActions[run.id] = pendingAction;
        }
    }
    servePendingActions();
}

void Fleet::pickUp(const std::string& target) {
    requestAction(target, PendingAction::Follow);
}

void Fleet::stop(const std::string& target) {
    dequeue(target);
    if (const auto controller = goingOn(target)) {
        controller->stop();
    }
    requestAction(target, PendingAction::Stop);
}

void Fleet::giveUp(const std::string& target) {
    if (const auto controller = goingOn(target); controller && controller->isReconnecting()) {
        if (controller->run()) {
            m_pendingActions[controller->run()->id] = PendingAction::GiveUp;
        }
        controller->detach();
    }
    requestAction(target, PendingAction::GiveUp);
}

} // namespace latlab
