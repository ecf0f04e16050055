#include "core/pendulum/scene_text.h"

#include "core/model/target_facts.h"

namespace latlab {
namespace {

constexpr std::array<SceneText, 5> sceneTexts{{
    {Scene::Priority, "Priority", "Many busy processes compete with the controllers for the CPU.",
     "Real-time priority", "with a real-time priority"},
    {Scene::Memory, "Memory", "Every few seconds, each controller writes to a large new buffer.",
     "Lock and prefault", "with locked memory"},
    {Scene::Affinity, "Affinity", "A task that outranks the controllers works on one CPU.",
     "Pin to a free CPU", "on a free CPU"},
    {Scene::Inversion, "Inversion", "A logger holds the mutex, and a medium task preempts it.",
     "Priority inheritance", "with priority inheritance"},
    {Scene::Kernels, "Two targets", "The same tuned controller runs on two kernels.", "", ""},
}};

} // namespace

std::span<const SceneText> presentedScenes() {
    return sceneTexts;
}

const SceneText& textOfScene(Scene scene) {
    const auto* found = std::ranges::find(sceneTexts, scene, &SceneText::scene);
    return found == sceneTexts.end() ? sceneTexts.front() : *found;
}

PendulumLabel labelOfPendulum(Scene scene, const Settings& effective, const Facts& facts) {
    const std::string policy = effective.valueOr(key::policy, "other");
    const bool isRealTime = policy != "other";
    const bool isLocked = effective.valueOr(key::mlockall, false);
    const bool isPinned = effective.valueOr(key::pinned, false);
    const bool inherits = effective.valueOr(key::inherit, false);
    const std::string cpus = effective.valueOr(key::cpus, "");
    const std::string place =
        cpus.empty() ? ""
                     : (cpus.find_first_of(",-") == std::string::npos ? "CPU " : "CPUs ") + cpus;
    const std::string scheduling = policy == "deadline" ? "SCHED_DEADLINE"
                                   : !isRealTime
                                       ? "SCHED_OTHER"
                                       : (policy == "rr" ? "SCHED_RR " : "SCHED_FIFO ") +
                                             std::to_string(effective.valueOr(key::priority, 80));
    switch (scene) {
    case Scene::Priority:
        return {isRealTime, isRealTime ? "Real-time priority" : "Normal thread", scheduling};
    case Scene::Memory:
        return {isLocked, isLocked ? "Memory locked" : "Memory not locked",
                isLocked ? "all its pages are in RAM" : "each page causes a fault"};
    case Scene::Affinity:
        return {isPinned, isPinned ? "On a free CPU" : "On the busy CPU",
                place.empty() ? "" : "confined to " + place};
    case Scene::Inversion:
        return {inherits, inherits ? "Priority inheritance" : "Plain mutex",
                inherits ? "PTHREAD_PRIO_INHERIT" : "PTHREAD_PRIO_NONE"};
    case Scene::Kernels:
        return {true, facts.empty() ? "Not connected" : shortKernelType(facts),
                fact(facts, "kernel_release")};
    case Scene::None:
        break;
    }
    return {isRealTime,
            isRealTime && isLocked && isPinned   ? "Tuned"
            : isRealTime || isLocked || isPinned ? "Partly tuned"
                                                 : "Not tuned",
            scheduling + (isLocked ? ", locked memory, " : ", unlocked, ") + place};
}

} // namespace latlab
