// Finds a thread's loop in its first stints: where it waits for work, and its period.
#pragma once

#include "agent/jobs/stint.h"
#include <optional>

namespace latlab::agent {

struct LoopShape {
    Wait wait{};
    ReleasedBy releasedBy = ReleasedBy::Thread;
    Occupant releaser{};
    std::int64_t periodNs = 0;   ///< Zero if it has none.
    bool isOnGrid = false;       ///< Its timer is due at multiples of the period.
    std::int64_t sleepNs = 0;    ///< Set if it always sleeps for this long, and so drifts.
    std::size_t releases = 0;    ///< In the stints.
    std::size_t firstSteady = 0; ///< The position of the first stint that belongs to the loop.
};

/// Nothing unless the thread has been released at least twice in the same wait.
std::optional<LoopShape> findLoop(std::span<const Stint> stints);

} // namespace latlab::agent
