// All descendants of the calling process. A caller that adopts orphans finds them all, even those
// that become daemons.
#pragma once

#include <cstdint>
#include <sys/types.h>
#include <vector>

namespace latlab::agent {

void adoptOrphans();

struct Descendant {
    pid_t pid = 0;
    pid_t parent = 0;
    std::int64_t cpuNs = 0; ///< Its own, and that of the children that it has waited for.
};

/// Leaves out the children in `spared`, and all their descendants.
std::vector<Descendant> descendants(const std::vector<pid_t>& spared = {});

/// Kills and reaps them until none is left, or for half a second at most. Returns those that it
/// has no right to kill.
std::vector<pid_t> endDescendants(const std::vector<pid_t>& spared = {});

} // namespace latlab::agent
