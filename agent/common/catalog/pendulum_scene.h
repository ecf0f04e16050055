// The scenes of the pendulum test. In each, one setting decides whether the pole stands.
#pragma once

#include "agent/common/catalog/catalog.h"
#include "agent/common/util/enum_names.h"

#include <array>

namespace latlab {

enum class Scene { None, Priority, Memory, Affinity, Inversion, Kernels };
inline constexpr std::array sceneNames{"none",     "priority",  "memory",
                                       "affinity", "inversion", "kernels"};

inline Scene sceneOf(const Settings& settings) {
    return enumNamed<Scene>(sceneNames, settings.valueOr(key::scene, "")).value_or(Scene::None);
}

/// The scene's switch in one of its two positions. Without a scene there are three switches.
inline Settings sceneSwitch(Scene scene, bool isOn) {
    Settings settings;
    if (scene == Scene::None || scene == Scene::Priority) {
        settings.set(key::policy, isOn ? "fifo" : "other");
    }
    if (scene == Scene::None || scene == Scene::Memory) {
        settings.set(key::mlockall, isOn);
    }
    if (scene == Scene::None || scene == Scene::Affinity) {
        settings.set(key::pinned, isOn);
    }
    if (scene == Scene::Inversion) {
        settings.set(key::inherit, isOn);
    }
    return settings;
}

/// A pole nearly always falls after a stall of this length, unless the safety limit cuts it short.
inline std::int64_t topplingStallNs(std::int64_t limitNs) {
    return std::min(3 * limitNs, maxBurstNs);
}

} // namespace latlab
