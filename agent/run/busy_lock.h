// The lock that allows one run at a time on this target. It is held until every copy is closed.
#pragma once

#include "agent/common/util/descriptor.h"

#include <chrono>
#include <string>
#include <vector>

namespace latlab::agent {

class BusyLock {
public:
    /// Holds nothing, for a run that shares the target with its other end.
    BusyLock() = default;
    /// Throws the failure "busy", with the description that the lock's holder gave.
    explicit BusyLock(std::chrono::nanoseconds timeout);

    /// `doing` follows the user's name, as in "is running the timer test", and every user can read
    /// it. Only the same user can read the `detail` after it, and the `fix`.
    void describe(const std::string& doing, const std::string& detail, const std::string& fix);

    [[nodiscard]] std::vector<int> descriptors() const {
        return {m_inFolder.get(), m_onMachine.get()};
    }
    void release();

private:
    Descriptor m_inFolder;
    /// Abstract sockets, whose names other users' agents see too. Nothing can connect to them.
    Descriptor m_onMachine;
    Descriptor m_notice;
};

} // namespace latlab::agent
