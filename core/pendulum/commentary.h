// What to tell the audience about a scene as it runs.
#pragma once

#include "core/pendulum/playback.h"

namespace latlab {

/// Says that a pendulum which used to fall has stood since its switch went on; otherwise empty.
std::string cureSentence(const PendulumPlayback& playback);

/// Explains what just happened, or suggests what to try next. It may be empty.
std::string sceneHint(const PendulumPlayback& playback);

/// For a scene that has ended. `second` is the other target's, if there is one.
std::string sceneSummary(const PendulumPlayback& first, const PendulumPlayback* second);
/// The failure in the words of the page, which says "period".
Failure failureOnStage(Failure failure);

} // namespace latlab
