#include "core/pendulum/demonstration.h"

#include "agent/common/catalog/availability.h"
#include "core/model/practice_spec.h"
#include "core/pendulum/playback.h"
#include "core/util/lists.h"

namespace latlab {

RunRequest sceneRequest(Scene scene, TypedSettings typed) {
    typed["scene"] = nameIn(sceneNames, scene);
    typed["twin"] = scene == Scene::Kernels ? "off" : "on";
    RunRequest request = makeRunRequest("pendulum", typed, {}, "", "");
    request.deadline = Nanoseconds(stallLimitOf(request.plan.settings));
    return request;
}

std::optional<Failure> whyNoDemonstration(Scene scene, const Connections& targets) {
    const auto isPractice = [&](std::size_t i) {
        return knownPracticeAt(targets[i]->target().address).has_value();
    };
    if (scene == Scene::Kernels && (targets.size() != 2 || targets[0] == targets[1])) {
        return unavailable(
            "This scene needs two targets, such as one with PREEMPT_RT and one without.",
            "Add a second target, or use two practice boards.");
    }
    if (scene == Scene::Kernels && isPractice(0) != isPractice(1)) {
        return unavailable("A practice board and a real target would get different disturbances.",
                           "Choose two real targets, or use two practice boards.");
    }
    const RunPlan plan = sceneRequest(scene, {}).plan;
    for (const auto& target : targets) {
        if (auto reason = whyUnavailable(plan.test, target->facts(), plan.settings)) {
            return reason;
        }
    }
    return std::nullopt;
}

std::vector<Target> practiceBoardsFor(Scene scene) {
    const Target realTime = PracticeSpec{.counted = false}.target();
    return scene == Scene::Kernels
               ? std::vector{realTime, knownPracticeAt("practice/full/two-cpus")->target()}
               : std::vector{realTime};
}

Demonstration::Demonstration(TargetAccess& access, DatabaseThread& database, Scene scene,
                             Connections targets, const TypedSettings& typed)
    : m_database(database), m_request(sceneRequest(scene, typed)), m_scene(scene),
      m_targets(std::move(targets)) {
    if (const auto reason = whyNoDemonstration(scene, m_targets)) {
        throw Failure(*reason);
    }
    m_claim =
        access.claim(transformed(m_targets, [](const auto& one) { return one->target().name; }),
                     TargetAccess::Use::Foreground, [this] { stop(); });
    for (const auto& target : m_targets) {
        target->open();
        connect(target.get(), &Connection::changed, this, &Demonstration::startIfReady,
                Qt::QueuedConnection);
    }
    QMetaObject::invokeMethod(this, &Demonstration::startIfReady, Qt::QueuedConnection);
}

/// A board that is still booting would give the other one more time, and more disturbance.
void Demonstration::startIfReady() {
    if (hasEnded() || !m_controllers.empty()) {
        return;
    }
    emit changed();
    for (const auto& target : m_targets) {
        if (target->state() == Connection::State::Failed ||
            target->state() == Connection::State::Closed) {
            m_connectionFailure = target->failure();
            return end();
        }
    }
    if (std::ranges::count(m_targets, Connection::State::Connecting, &Connection::state) > 0) {
        return;
    }
    for (const auto& target : m_targets) {
        const RunController* controller =
            m_controllers
                .emplace_back(std::make_unique<RunController>(*target, m_database, m_request))
                .get();
        connect(controller, &RunController::changed, this, &Demonstration::changed);
        connect(
            controller, &RunController::loadRefused, this,
            [this](const std::string& /*load*/, const Failure& failure) { emit refused(failure); });
        connect(controller, &RunController::ended, this, [this] {
            stop(); // one half of a comparison shows nothing
            if (std::ranges::all_of(m_controllers, [](const auto& one) {
                    return one->phase() == RunController::Phase::Ended;
                })) {
                end();
            }
        });
    }
    emit started();
}

void Demonstration::end() {
    if (std::exchange(m_claim, nullptr)) {
        emit ended();
    }
}

std::optional<Failure> Demonstration::failure() const {
    for (const auto& controller : m_controllers) {
        if (controller->failure()) {
            return controller->failure();
        }
    }
    return m_connectionFailure;
}

void Demonstration::stop() {
    if (m_controllers.empty() && !hasEnded()) {
        for (const auto& target : m_targets) {
            if (target->state() == Connection::State::Connecting) {
                target->close();
            }
        }
        end();
    }
    for (const auto& controller : m_controllers) {
        if (controller->phase() != RunController::Phase::Ended) {
            controller->stop();
        }
    }
}

void Demonstration::setSwitch(std::size_t pendulum, bool isOn) {
    m_controllers.front()->steer(Adjust{pendulum, sceneSwitch(m_scene, isOn)});
}

void Demonstration::nudge() {
    m_nudgedRight = !m_nudgedRight;
    for (std::size_t i = 0; i < 2; ++i) {
        m_controllers[i % m_controllers.size()]->steer(
            Nudge{i / m_controllers.size(), m_nudgedRight});
    }
}

void Demonstration::stallOnce() {
    RunController& controller = *m_controllers.front();
    controller.switchLoad(topplingStall(stallLimitOf(controller.request().plan.settings)), true);
}

LoadPlan topplingStall(std::int64_t limitNs) {
    return parseLoad("stall:count=1,delay=0,length=" +
                     exactTime(Nanoseconds(topplingStallNs(limitNs))));
}

} // namespace latlab
