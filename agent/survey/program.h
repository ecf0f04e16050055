// What limits the user's program: its resource limits, its capabilities and its cgroups.
#pragma once

#include "agent/protocol/snapshot.h"

namespace latlab::agent {

void readProgramLimits(int pid, Snapshot& snapshot);

} // namespace latlab::agent
