// What the audience reads in each scene.
#pragma once

#include "agent/common/catalog/pendulum_scene.h"
#include "core/model/run.h"

namespace latlab {

struct SceneText {
    Scene scene;
    const char* title;
    const char* caption; ///< One line, which holds in both positions of the switch.
    const char* switchLabel;
    const char* tunedWords; ///< They follow "no falls".
};

/// The scenes that a presenter steps through, in order.
std::span<const SceneText> presentedScenes();
/// Without a scene, this is the text of the priority scene.
const SceneText& textOfScene(Scene scene);

/// How one pendulum is set up at some moment.
struct PendulumLabel {
    bool isOn = false; ///< The scene's switch.
    std::string title{};
    std::string detail{};
};
/// `effective` has the settings that the kernel granted to that pendulum.
PendulumLabel labelOfPendulum(Scene scene, const Settings& effective, const Facts& facts);

} // namespace latlab
