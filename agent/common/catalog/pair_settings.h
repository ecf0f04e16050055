// What the settings of a test between two machines mean.
#pragma once

#include "agent/common/catalog/settings.h"

namespace latlab {

/// Whether the samples are timed on the peer's clock.
inline bool peerTimes(const Settings& settings) {
    return settings.valueOr(key::direction, "out") == "out";
}

inline std::string linkOf(const Settings& settings) {
    return settings.valueOr(key::link, "udp");
}

/// The warning for a run in which a message never arrived, or arrived too late to be timed.
inline constexpr const char* unansweredWarning = "unanswered";

} // namespace latlab
