// Where x86's timer interrupt began and ended, in a trace that has only its timers. The agent
// leaves those two events out, because each would add to every sample.
#pragma once

#include "agent/common/wire/spike.h"
#include <string_view>

namespace latlab {

/// The timer with which the agent takes the stack of a sample that is late.
inline constexpr std::string_view alarmFunction = "perf_swevent_hrtimer";

/// The timers that every cycle has are part of their interrupt. Any other is worth naming.
bool isRoutineTimer(const std::string& function);

/// Puts an interrupt's entry and exit around the timers that fired in an interrupt that has none.
Spike withTimerInterrupts(Spike spike);

} // namespace latlab
