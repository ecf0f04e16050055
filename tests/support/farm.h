// Boards on loopback: each a real SSH server with its own state folder, and known to the lab.
#pragma once

#include "tests/support/fault_proxy.h"
#include "tests/support/ssh_server.h"

namespace latlab::test {

/// Saved in the database as "board", and reached through a proxy.
struct RemoteBoard {
    explicit RemoteBoard(const Scratch& scratch, Nanoseconds timeout = std::chrono::seconds(3));

    SshServer server;
    FaultProxy proxy{server.port()};
    Target target;
};

/// Saves so many as "board-01" and on, and the preset "Gentle", which needs no real-time priority.
std::list<SshServer> saveFarm(const Scratch& scratch, int count);

/// Saves a target that takes connections, and then never answers.
std::unique_ptr<FaultProxy> saveDeadBoard(const std::string& name);

} // namespace latlab::test
