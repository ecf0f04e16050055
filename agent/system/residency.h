// Keeps a worker's memory in RAM and its CPUs awake. What cannot be had becomes a warning.
#pragma once

#include "agent/protocol/descriptor.h"
#include "agent/protocol/failure.h"

#include <cstdint>
#include <vector>

namespace latlab::agent {

/// Call once all threads exist, so that the limit is met here and not by a thread's creation.
bool lockMemory(std::vector<Warning>& warnings);
/// The same, with zero or an errno value for an answer.
int lockAllMemory();

/// The calling thread's page faults so far.
std::int64_t threadFaults();

/// What can be used without swapping, within the limit of our cgroup.
std::int64_t availableMemoryBytes();
std::int64_t totalMemoryBytes();

/// Forbids deep idle states for as long as the returned descriptor is open.
Descriptor holdDmaLatency(std::vector<Warning>& warnings);

} // namespace latlab::agent
