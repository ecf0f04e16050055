// Turns the kernel's time stamps of packets into times on the monotonic clock.
#pragma once

#include <cstdint>
#include <ctime>

namespace latlab::agent {

class StampClock {
public:
    std::int64_t monotonicNs(const timespec& wallTime);

private:
    std::int64_t m_wallAheadNs = 0;
};

} // namespace latlab::agent
