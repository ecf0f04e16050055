// The facts that are found out by trying, not by reading.
#pragma once

#include "agent/common/wire/snapshot.h"

namespace latlab::agent {

void timeTheClock(Facts& facts);
void tryRealTimePriority(int priority, Facts& facts);
void tryLockingMemory(Facts& facts);

} // namespace latlab::agent
