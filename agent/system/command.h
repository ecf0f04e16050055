// Runs a command of the user's, and everything that it starts, under a leader process.
#pragma once

#include <functional>
#include <string>

namespace latlab::agent {

/// The body of the leader. It adopts the command's orphans, and relays a bounded part of its output
/// in lines. On SIGTERM, or when the leader's parent dies, it ends all the command's processes.
/// It calls `meanwhile` a few times a second, and returns the shell's status from waitpid.
int keepCommand(const std::string& command, int toSupervisor,
                const std::function<void()>& meanwhile);

} // namespace latlab::agent
