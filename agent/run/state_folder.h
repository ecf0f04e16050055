// The agent's private folder on the target, with the "busy" lock, a socket and the journal.
#pragma once

#include "agent/protocol/descriptor.h"

#include <chrono>
#include <optional>
#include <string>

namespace latlab::agent {

/// The right to measure on this target. It lasts until every copy of it is closed.
struct BusyLock {
    Descriptor inFolder;
    /// An abstract socket's name, which other users' agents see too. Nothing can connect to it.
    Descriptor onMachine;

    void release() {
        onMachine.close();
        inFolder.close();
    }
};

struct RunSlot {
    BusyLock lock;
    Descriptor listener; ///< For the supervisor.
    Descriptor client;   ///< Already connected to the listener.
};

/// $LATLAB_STATE_DIR sets a folder that stands apart from all others.
Descriptor openStateFolder();

/// A file in the state folder. If there is no text, errno says why.
std::optional<std::string> readState(const Descriptor& folder, const std::string& name);
/// Replaces one in a single step. If it cannot, errno says why.
bool writeState(const Descriptor& folder, const std::string& name, const std::string& text);

/// Both throw "busy" if another run holds the lock.
BusyLock claimBusyLock(std::chrono::nanoseconds patience);
RunSlot claimRunSlot(std::chrono::nanoseconds patience);

} // namespace latlab::agent
