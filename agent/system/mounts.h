// The kernel's own file systems, on a target that has not mounted them.
#pragma once

#include <string>
#include <vector>

namespace latlab::agent {

struct Mount {
    std::string folder;
    std::string type;
    std::vector<std::string> options;
};
std::vector<Mount> allMounts();

/// Makes proc, sysfs, tracefs and debugfs usable by their usual paths, if the agent may mount them.
/// No other program sees these mounts, and they end with the agent. Call it first of all.
void mountWhatIsMissing();

/// The usual paths of the file systems that are mounted only for the agent.
std::vector<std::string> privateMounts();

/// The path by which the agent reaches a file.
std::string throughPrivateMount(const std::string& path);

/// Closing such a descriptor would take a mount away.
bool holdsPrivateMount(int descriptor);

} // namespace latlab::agent
