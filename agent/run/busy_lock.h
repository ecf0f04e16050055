// The right to measure on this target. It lasts until every copy of it is closed.
#pragma once

#include "agent/protocol/descriptor.h"

#include <chrono>
#include <string>
#include <vector>

namespace latlab::agent {

class BusyLock {
public:
    /// Holds nothing, for a run that shares the target with its other end.
    BusyLock() = default;
    /// Throws "busy", with what its holder has said of itself.
    explicit BusyLock(std::chrono::nanoseconds patience);

    /// `doing` follows the user's name, as in "is running the timer test", and every user can read
    /// it. Only this one gets the `detail` after it, and the `fix`.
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
