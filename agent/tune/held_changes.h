// Keeps active temporary changes from being undone during a detached run. Afterwards each lasts
// only if its own connection is still there.
#pragma once

#include "agent/system/process.h"

namespace latlab::agent {

class HeldChanges {
public:
    explicit HeldChanges(bool needed);
    HeldChanges(const HeldChanges&) = delete;
    HeldChanges& operator=(const HeldChanges&) = delete;
    ~HeldChanges() { release(); }

    /// The child that releases them if this process is killed, or zero.
    [[nodiscard]] pid_t guard() const { return m_guard.pid; }
    void release() noexcept;

private:
    std::string m_run = ownIdentity();
    Guard m_guard;
};

} // namespace latlab::agent
