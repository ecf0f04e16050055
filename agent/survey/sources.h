// Reads the files and devices of a snapshot.
#pragma once

#include "agent/common/wire/snapshot.h"

namespace latlab::agent {

/// Stores the file's text, or the reason why an existing file could not be read.
void noteFile(const std::string& path, Snapshot& snapshot);

/// Reads the files that are sampled at both ends of the window.
void readCounters(Snapshot& snapshot);
void readIrqAffinities(Snapshot& snapshot);
/// Reads all other files. The snapshot's facts must already be filled in.
void readSettings(Snapshot& snapshot);
/// Reads what limits the user's program: its resource limits, its capabilities and its cgroups.
void readProgramLimits(int pid, Snapshot& snapshot);

/// Finds the loop's devices: those that are named, or else those that the watched program uses.
std::vector<LoopDevice> findLoopDevices(const std::vector<std::string>& names, int pid);
/// Reads the files of the known causes. The snapshot's devices must already be filled in.
void readDeviceSettings(Snapshot& snapshot);

} // namespace latlab::agent
