// The settings and loads of the side-by-side demonstration, fitted to a target.
#pragma once

#include "core/lab/connection.h"
#include "core/lab/run_request.h"
#include "core/pendulum/show.h"

namespace latlab {

/// A tuned pendulum and its untuned twin, with the pole's stall limit as the deadline.
RunRequest demonstrationRequest(const Connection& connection, TypedSettings typed,
                                const std::vector<std::string>& loads);

/// The load of this name, on the pendulums' CPUs.
LoadPlan demonstrationLoad(const RunPlan& plan, const std::string& name);

/// That a pendulum which used to fall has stood since it got its priority; otherwise empty.
std::string cureSentence(const PendulumShow& show);

/// What to make of the last moments, or what to try next.
std::string demonstrationHint(const PendulumShow& show, bool loaded);

/// One stall at the top priority that is well over the limit, as far as a stall may go.
LoadPlan topplingStall(std::int64_t limitNs);

} // namespace latlab
