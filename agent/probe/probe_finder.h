// Finds the probes that programs have open, among the descriptors in /proc.
#pragma once

#include "agent/protocol/descriptor.h"

#include <cstdint>
#include <string>
#include <vector>

namespace latlab::agent {

struct FoundProbe {
    std::string name;
    int pid = 0;
    std::string path;       ///< Of the descriptor.
    std::uint64_t file = 0; ///< Its inode, which a forked child shares.

    /// Whether that process still has it.
    [[nodiscard]] bool isHeld() const;
    /// For reading. Nothing unless it is memory that cannot shrink, and so is safe to map.
    [[nodiscard]] Descriptor open() const;
};

/// Those of the processes that this user may look into, each once, by process id.
std::vector<FoundProbe> findProbes();

} // namespace latlab::agent
