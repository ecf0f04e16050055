// Runs a command of the user's, and everything that it starts, under a leader process.
#pragma once

#include <functional>
#include <string>

namespace latlab::agent {

/// Replaces the calling process with a shell that runs the command in the home folder.
[[noreturn]] void executeShell(const std::string& command);

/// The body of the leader. `execute` turns its child into the command. The leader adopts the
/// command's orphans, and relays a bounded part of its output in lines. On SIGTERM, or when the
/// leader's parent dies, it ends all the command's processes. It calls `meanwhile` a few times a
/// second, and returns the shell's status from waitpid.
int keepCommand(const std::function<void()>& execute, int toSupervisor,
                const std::function<void()>& meanwhile);

} // namespace latlab::agent
