// Which CPUs there are, and which of them the calling thread runs on.
#pragma once

#include "agent/protocol/units.h"

#include <optional>

namespace latlab::agent {

/// Zero stands for the calling thread.
CpuList affinity(int tid = 0);
bool setAffinity(const CpuList& cpus, int tid = 0);
/// Like setAffinity for the calling thread, but it joins the shield if the CPUs are inside.
void moveTo(const CpuList& cpus);

/// Every online CPU that our cpuset permits. That includes isolated CPUs, which an inherited
/// affinity leaves out.
CpuList usableCpus();

/// Those, and the shielded ones if we may join them.
CpuList measurableCpus();

/// The usable CPUs on which ordinary programs run: not those in isolcpus or nohz_full, nor those
/// that the first process has been kept off. If that leaves none, it is all usable ones.
CpuList housekeepingCpus();

/// The CPUs in a "cpus" setting, or all measurable ones if it is empty. Throws for any other.
CpuList chosenCpus(std::string_view setting);

/// Moves the calling thread off the measured CPUs if any others are left, to housekeeping ones
/// first.
void keepOff(const CpuList& measured);

/// An SMI stops every CPU, so one CPU's count will do. Only Intel's have the register.
std::optional<std::int64_t> smisSoFar(int cpu);

} // namespace latlab::agent
