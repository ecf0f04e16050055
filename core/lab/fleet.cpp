#include "core/lab/fleet.h"

#include "core/analysis/verdict.h"

namespace latlab {

Fleet::Fleet(TargetBook& targets, Library& library) : m_targets(targets), m_library(library) {
    const auto forgetReplaced = [this] {
        std::erase_if(m_watches, [this](const auto& watch) {
            return watch->controller->phase() == RunController::Phase::Ended &&
                   std::ranges::count(m_targets.all(), watch->connection) == 0;
        });
    };
    connect(&targets, &TargetBook::changed, this, forgetReplaced, Qt::QueuedConnection);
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

bool Fleet::anyMeasuring() const {
    return std::ranges::any_of(
        m_watches, [this](const auto& watch) { return isMeasuring(*watch->connection); });
}

void Fleet::start(const std::shared_ptr<Connection>& connection, RunRequest request) {
    if (isMeasuring(*connection) || m_lent.contains(connection->target().name)) {
        throw usageFailure("busy",
                           displayName(connection->target().name) + " is measuring already.",
                           "Stop that run first.");
    }
    const auto watch = std::make_shared<Watch>(connection);
    watch->hadMissed = false;
    watch->controller.emplace(*connection, m_library, std::move(request));
    adopt(watch);
}

void Fleet::adopt(const std::shared_ptr<Watch>& watch) {
    std::erase_if(m_watches, [&](const auto& old) { return old->connection == watch->connection; });
    m_watches.push_back(watch);
    const RunController* controller = &*watch->controller;
    connect(controller, &RunController::changed, this, [this, own = watch.get()] { follow(*own); });
    connect(controller, &RunController::ended, this, [this] {
        lookForWaiting();
        emit changed();
    });
    emit changed();
}

void Fleet::follow(Watch& watch) {
    const RunController& controller = *watch.controller;
    if (const auto run = controller.run(); run && !watch.hadMissed.value_or(false)) {
        const bool isNews = watch.hadMissed.has_value(); // not what was stored before
        watch.hadMissed = run->deadline && verdictOf(*run) == Verdict::Missed;
        if (isNews && *watch.hadMissed) {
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
        serveWishes();
        if (!same) {
            emit changed();
        }
    };
    m_library.ask(
        this, [](Store& store) { return store.waitingRuns(); }, take,
        [](const Failure& /*theTargetBookReportsIt*/) {});
}

void Fleet::serveWishes() {
    for (const Run& run : std::vector(m_waiting)) {
        if (!m_wishes.contains(run.id) || goingOn(run.target) || m_lent.contains(run.target)) {
            continue;
        }
        const Wish wish = m_wishes.extract(run.id).mapped();
        std::erase_if(m_waiting, [&](const Run& other) { return other.id == run.id; });
        if (wish == Wish::GiveUp) {
            m_library.ask(
                this, [id = run.id](Store& store) { store.giveUpRun(id); },
                [this] { emit changed(); },
                [this](const Failure& failure) { emit failed(failure); });
            continue;
        }
        const auto watch = std::make_shared<Watch>(m_targets.admit(run.detached->target));
        watch->controller.emplace(*watch->connection, m_library, run.id);
        if (wish == Wish::Stop) {
            watch->controller->stop();
        }
        adopt(watch);
    }
}

void Fleet::wishFor(const std::string& target, Wish wish) {
    for (const Run& run : m_waiting) {
        if (run.target == target) {
            m_wishes[run.id] = wish;
        }
    }
    serveWishes();
}

void Fleet::pickUp(const std::string& target) {
    wishFor(target, Wish::Follow);
}

void Fleet::stop(const std::string& target) {
    if (const auto controller = goingOn(target)) {
        controller->stop();
    }
    wishFor(target, Wish::Stop);
}

void Fleet::giveUp(const std::string& target) {
    if (const auto controller = goingOn(target); controller && controller->isReconnecting()) {
        if (controller->run()) {
            m_wishes[controller->run()->id] = Wish::GiveUp;
        }
        controller->leave();
    }
    wishFor(target, Wish::GiveUp);
}

void Fleet::setLent(std::set<std::string> targets) {
    if (!std::exchange(m_lent, std::move(targets)).empty() && m_lent.empty()) {
        lookForWaiting();
    }
}

void Fleet::leaveAll() {
    m_wishes.clear();
    for (const auto& watch : std::vector(m_watches)) {
        RunController& controller = *watch->controller;
        const bool hasBegun = controller.phase() > RunController::Phase::Connecting ||
                              controller.request().plan.test.empty();
        controller.isDetached() && hasBegun ? controller.leave() : controller.stop();
    }
}

} // namespace latlab
