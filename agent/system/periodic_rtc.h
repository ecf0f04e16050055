// /dev/rtc0, set to interrupt periodically.
//
// Switching the interrupt off, as the last close does, spins in the kernel until its timer's
// callback has returned. PREEMPT_RT runs that callback at priority 1, so a real-time thread that it
// has just woken would spin forever and hang the board. The device is therefore opened at normal
// priority, and a guard holds it and switches it off, whichever process ends first.
#pragma once

#include "agent/system/process.h"

#include <cstdint>

namespace latlab::agent {

class PeriodicRtc {
public:
    explicit PeriodicRtc(std::int64_t hertz);
    PeriodicRtc(const PeriodicRtc&) = delete;
    PeriodicRtc& operator=(const PeriodicRtc&) = delete;
    ~PeriodicRtc();

    [[nodiscard]] int descriptor() const { return m_device.get(); }
    [[nodiscard]] pid_t guard() const { return m_guard.pid; }

    [[nodiscard]] bool switchOn() const;
    /// Returns the interrupts since the last call, or zero if the device fails.
    [[nodiscard]] std::int64_t await() const;

private:
    void switchOff() const;

    Descriptor m_device;
    Guard m_guard;
};

} // namespace latlab::agent
