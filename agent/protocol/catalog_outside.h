// The tests in which the agent is not alone: a user's program times itself, or two machines take
// part.
#pragma once

#include "agent/protocol/parameters.h"

#include <array>

namespace latlab {

Activity probeTest();
Activity externalTest();
Activity streamTest();

inline constexpr std::size_t maxProbes = 16;
/// The names in the setting "probes".
std::vector<std::string> probeNames(const Settings& settings);

/// Whether the test takes a second machine, the peer.
inline bool isPaired(const Settings& settings) {
    return settings.has("peer");
}
/// Whether it is the peer's clock that gives the samples.
inline bool peerTimes(const Settings& settings) {
    return settings.valueOr<std::string>("direction", "out") == "out";
}
inline std::string linkOf(const Settings& settings) {
    return settings.valueOr<std::string>("link", "udp");
}

/// The warning of a run in which something never came, or came too late to be timed.
inline constexpr const char* unansweredWarning = "unanswered";

/// The input and the output in a setting such as "17,27". Throws if it is not that.
std::array<unsigned, 2> gpioLines(const Settings& settings, const std::string& name);

/// A tick of the 8 kHz clock of telephone audio.
inline constexpr std::int64_t rtpTickNs = 125'000;

} // namespace latlab
