// The cpuset hierarchy (cgroup version 1 or 2), and moving threads into and out of the shield.
#pragma once

#include "agent/common/util/units.h"

#include <optional>

namespace latlab::agent {

struct Cpusets {
    int version = 0;
    std::string mount;
    std::string prefix; ///< Of the control files: a version 1 mount may leave "cpuset." out.

    static std::optional<Cpusets> mounted();

    [[nodiscard]] std::string shield() const;
    /// Where the other threads are while there is a shield. Version 2 leaves them in place.
    [[nodiscard]] std::string outside() const;
    [[nodiscard]] std::string control(const std::string& group, const char* name) const;
    [[nodiscard]] std::string threadsFile(const std::string& group) const;

    /// Empty if there is no shield.
    [[nodiscard]] CpuList shieldedCpus() const;
    /// The folder of a thread's group.
    [[nodiscard]] std::string groupOf(int pid, int tid) const;
    /// Under version 2 the whole process moves back, once none of its threads is shielded.
    void returnHome(int pid, int tid, const std::string& group) const;
};

/// The shielded CPUs, if we have the right to join them.
CpuList openShieldedCpus();

/// Sets a thread's affinity, taking it into the shield if all the CPUs are there and out of it
/// otherwise. Returns zero or an errno value.
int placeThread(int pid, int tid, const CpuList& cpus);

} // namespace latlab::agent
