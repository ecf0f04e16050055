// Where a target stands, in a few words, for a list of many.
#pragma once

#include "core/lab/fleet.h"
#include "core/lab/history.h"

namespace latlab {

struct Standing {
    enum class Tone { Quiet, Busy, Good, Caution, Undecided, Bad };

    std::string text;
    Tone tone = Tone::Quiet;
    std::string detail{};
};

/// There is no history for a target that was never measured.
Standing standingOf(const Connection& connection, const Fleet& fleet, const History* history);

/// What the checklist found at a run's start, as "1 fail, 4 warn".
Standing findingsOf(const Run& run);

} // namespace latlab
