// Which CPUs there are, and which of them the calling thread runs on.
#pragma once

#include "agent/common/util/units.h"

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

CpuList onlineCpus();

/// The usable CPUs, plus the shielded ones if we may join them.
CpuList measurableCpus();

/// The usable CPUs on which normal programs run: not those in isolcpus or nohz_full, nor those
/// outside the affinity of process 1. If that leaves none, returns all usable CPUs.
CpuList housekeepingCpus();

/// The CPUs in a "cpus" setting (empty means all measurable). Throws if one is not measurable.
CpuList chosenCpus(std::string_view setting);

/// Moves the calling thread off the measured CPUs if any others are left, to housekeeping ones
/// first.
void keepOff(const CpuList& measured);

/// An SMI stops every CPU, so one CPU's count is enough. Only Intel CPUs have the register.
std::optional<std::int64_t> smisSoFar(int cpu);

} // namespace latlab::agent
