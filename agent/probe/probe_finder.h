// Finds the probes that programs have open, among the descriptors in /proc.
#pragma once

#include "agent/common/util/descriptor.h"

#include <cstdint>
#include <string>
#include <vector>

namespace latlab::agent {

inline constexpr std::size_t maxProbes = 16;

struct FoundProbe {
    std::string name;
    int pid = 0;
    std::string path;       ///< The descriptor's path in /proc.
    std::uint64_t file = 0; ///< Its inode, which a forked child shares.

    /// Whether the process still has the probe open.
    [[nodiscard]] bool isHeld() const;
    /// Opens it for reading, but only if it is memory that cannot shrink and so is safe to map.
    [[nodiscard]] Descriptor open() const;
};

/// The probes of all processes that this user may inspect, each once, ordered by process id.
std::vector<FoundProbe> findProbes();

} // namespace latlab::agent
