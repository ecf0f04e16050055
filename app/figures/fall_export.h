// A fall for a slide: an animation in slow motion, or a strip of its frames.
#pragma once

#include "core/pendulum/playback.h"

#include <QString>
#include <functional>

namespace latlab::app {

/// The format is gif for the animation, and png, svg or pdf for the strip. The returned function
/// produces the file's bytes on any thread.
std::function<std::string()> prepareFallExport(const PendulumPlayback& playback, const Fall& fall,
                                               const QString& format, bool dark);

} // namespace latlab::app
