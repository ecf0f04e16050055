// The frames that lead up to a fall. They travel, and are stored, as text in the fall's event.
#pragma once

#include "agent/common/wire/messages.h"

namespace latlab {

/// Only this many of a pendulum's falls have their frames.
inline constexpr std::int64_t maxReplayedFalls = 300;

/// A replay begins two of the pole's time constants before the stall.
std::int64_t replayStartNs(const Event& fall, const CartPole& pole);

/// Takes one pendulum's frames in order. Where there are too many, it drops those that lie closest
/// to their neighbours, so the two ends of each stall stay.
void addReplay(Event& fall, std::size_t series, std::vector<PoleFrame> frames);
/// Empty if the event has no frames of that pendulum, or damaged ones.
std::vector<PoleFrame> replayOf(const Event& fall, std::size_t series);

} // namespace latlab
