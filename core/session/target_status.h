// A target's status in a few words, for a list of targets.
#pragma once

#include "core/model/history.h"
#include "core/session/fleet.h"

namespace latlab {

struct TargetStatus {
    enum class Tone { Quiet, Busy, Good, Caution, Undecided, Bad };

    std::string text;
    Tone tone = Tone::Quiet;
    std::string detail{};
};

/// There is no history for a target that was never measured.
TargetStatus statusOfTarget(const Connection& connection, const Fleet& fleet,
                            const History* history);

/// What the checklist found at a run's start, as "1 fail, 4 warn".
TargetStatus findingsOf(const Run& run);

} // namespace latlab
