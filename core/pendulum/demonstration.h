// The settings and loads of the side-by-side demonstration, fitted to a target.
#pragma once

#include "core/model/run_request.h"
#include "core/pendulum/playback.h"
#include "core/session/connection.h"

namespace latlab {

/// A tuned pendulum and its untuned twin, with the pole's stall limit as the deadline.
RunRequest demonstrationRequest(const Connection& connection, TypedSettings typed,
                                const std::vector<std::string>& loads);

/// The load of this name, on the pendulums' CPUs.
LoadPlan demonstrationLoad(const RunPlan& plan, const std::string& name);

/// Says that a pendulum which used to fall has stood since it got its priority; otherwise empty.
std::string cureSentence(const PendulumPlayback& playback);

/// A hint that explains what just happened, or suggests what to try next.
std::string demonstrationHint(const PendulumPlayback& playback, bool loaded);

/// One stall at the top priority that is well over the limit, up to the longest allowed stall.
LoadPlan topplingStall(std::int64_t limitNs);

} // namespace latlab
