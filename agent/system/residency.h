// Keeps a worker's memory in RAM and its CPUs awake. Anything that is refused becomes a warning.
#pragma once

#include "agent/common/util/descriptor.h"
#include "agent/common/util/failure.h"

#include <cstdint>
#include <vector>

namespace latlab::agent {

/// Call it once all threads exist, so that the limit fails this call and not a thread's creation.
bool lockMemory(std::vector<Warning>& warnings);
/// The same, but returns zero or an errno value.
int lockAllMemory();

std::int64_t threadFaults();

/// What can be used without swapping, within the limit of our cgroup.
std::int64_t availableMemoryBytes();
std::int64_t totalMemoryBytes();

/// Forbids deep idle states for as long as the returned descriptor is open.
Descriptor holdDmaLatency(std::vector<Warning>& warnings);

} // namespace latlab::agent
