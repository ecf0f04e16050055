// "latlab-agent console": runs the lab's command behind the frames of a serial console.
#pragma once

#include <cstdint>

namespace latlab::agent {

/// The terminal must be raw already. Returns when the command has ended, when the lab says so, or
/// when the lab has not answered for the time-out.
void relayConsole(std::int64_t bytesPerSecond, std::int64_t timeoutNs);

} // namespace latlab::agent
